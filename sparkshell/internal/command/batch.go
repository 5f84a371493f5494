package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"

	"omx/shared/page"
	"omx/shared/sparkshell"
	"omx/sparkshell/internal/digest"
)

// unstoredID stands where a digest would name its stored output.
const unstoredID = "000000"

// batch reads recorded runs as JSON Lines, and says of each what would have been
// printed. It runs nothing and stores nothing.
func batch(c *cli.Context) error {
	settings, err := readSettings(c)
	if err != nil {
		return err
	}
	input := jsontext.NewDecoder(bufio.NewReader(os.Stdin), jsontext.AllowInvalidUTF8(true))
	show := showCommand(unstoredID)
	for number := 1; ; number++ {
		var run sparkshell.Run
		err := json.UnmarshalDecode(input, &run)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf(`run %d is not of the form {"command","exit_code","output"}: %w`, number, err)
		}
		if err := writeJSON(os.Stdout, settings.preview(run, show)); err != nil {
			return unlessPipeClosed(err)
		}
	}
}

func (s settings) preview(run sparkshell.Run, show string) sparkshell.Printed {
	size, lines := int64(len(run.Output)), strings.Count(strings.TrimSuffix(run.Output, "\n"), "\n")+1
	if s.passesUnread(size, lines) {
		return sparkshell.Printed{Whole: true}
	}
	reader := digest.NewReader(scriptArgv(run.Command))
	reader.Write(digest.Stdout, []byte(run.Output))
	report := reader.Finish(digest.Outcome{Known: true, ExitCode: run.ExitCode})
	text := report.Fit(s.budget, fullOutputNote(page.Count(lines, "line"), show)).Text
	if s.passesOnceRead(size, report, text) {
		return sparkshell.Printed{Whole: true}
	}
	return sparkshell.Printed{Text: text}
}
