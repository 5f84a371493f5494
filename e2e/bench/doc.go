// Package bench times every tool and nearly every command through the interfaces that
// users call, at three sizes of input, beside upstream. Run it with `make bench`.
package bench
