// Package version names the release that a binary belongs to.
package version

// Version is set by the linker in a release build.
var Version = "0.1.0-dev"
