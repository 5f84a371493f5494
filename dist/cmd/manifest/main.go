//go:build release

// Command manifest writes a release's native-release-manifest.json.
// Its build tag keeps it out of the binaries that are installed.
package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/release"
	"omx/shared/cliapp"
)

func main() {
	os.Exit(cliapp.Run(&cli.App{
		Name:      "manifest",
		Usage:     "write " + release.ManifestName + " beside a checksum file",
		ArgsUsage: "SHA256SUMS VERSION DATE",
		Action: func(c *cli.Context) error {
			if c.NArg() != 3 {
				return cliapp.Usagef("give %s", c.App.ArgsUsage)
			}
			return release.WriteManifest(c.Args().Get(0), c.Args().Get(1), c.Args().Get(2))
		},
	}, os.Args))
}
