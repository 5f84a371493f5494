package command

import (
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"omx/sparkshell/internal/savings"
)

// stats prints what digests have saved in this project.
func stats(c *cli.Context) error {
	report, err := savings.Read()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return unlessPipeClosed(writeJSON(os.Stdout, report))
	}
	_, err = io.WriteString(os.Stdout, report.Table())
	return unlessPipeClosed(err)
}

// meter counts what is printed on stdout.
type meter struct{ bytes int64 }

func (m *meter) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	m.bytes += int64(n)
	return n, err
}
