// Package version names the release that a binary belongs to.
package version

// Version is set by the linker in a release build.
var Version = "0.1.0-dev"

// ReleaseURL is the address of the folder that holds this release's files. The linker
// sets it when a repository publishes a release; any other build has none.
var ReleaseURL string
