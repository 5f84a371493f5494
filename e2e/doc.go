// Package e2e tests the built binaries together, with real Codex and a scripted model.
package e2e
