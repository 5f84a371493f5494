// Package bench times every tool and command through each interface that users
// call, at three sizes of input, beside upstream. Run it with `make bench`.
package bench
