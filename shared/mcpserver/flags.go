package mcpserver

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"

	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// flagsOf gives each parameter a flag, beside those that take all of them as JSON.
func flagsOf(params []param) []cli.Flag {
	var flags []cli.Flag
	for _, p := range params {
		name, usage := flagName(p.name), p.Description
		aliases := strings.Fields(p.short)
		if name != p.name {
			aliases = append(aliases, p.name)
		}
		if p.Enum != nil {
			usage = strings.TrimSpace(usage + " (" + strings.Join(p.Enum, ", ") + ")")
		}
		switch {
		case p.Type == "boolean":
			flags = append(flags, &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true})
		case p.repeats():
			flags = append(flags, &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, KeepSpace: true})
		default:
			flags = append(flags, &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage})
		}
	}
	return append(flags,
		&cli.StringFlag{Name: "input", Usage: "the arguments as a `JSON` object"},
		&cli.StringFlag{Name: "input-file", Usage: "the same from a `FILE`, or - for stdin"},
		&cli.BoolFlag{Name: "json", Usage: "print compact JSON at a terminal too", DisableDefaultText: true},
	)
}

// argsUsage names the parameters that may be given without their flags.
func argsUsage(params []param) string {
	var names []string
	for _, p := range params {
		if p.required {
			names = append(names, strings.ToUpper(p.name))
		} else if p.plain {
			names = append(names, "["+strings.ToUpper(p.name)+"]")
		}
	}
	return strings.Join(names, " ")
}

// argumentsOf gathers a command's arguments: the JSON input, then the flags, then
// plain words for the required parameters that are still missing, and a
// spare one for a parameter that is tagged plain.
func argumentsOf(c *cli.Context, params []param) (*jsondoc.Object, error) {
	arguments, err := inputOf(c)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "reading the input: %w", err)
	}
	words := c.Args().Slice()
	spare := len(words)
	for _, p := range params {
		if p.required && !c.IsSet(flagName(p.name)) && arguments.Get(p.name) == nil {
			spare--
		}
	}
	for _, p := range params {
		var err error
		switch flag := flagName(p.name); {
		case c.IsSet(flag) && p.Type == "boolean":
			arguments.Set(p.name, strconv.AppendBool(nil, c.Bool(flag)))
		case c.IsSet(flag) && p.repeats():
			list, _ := jsondoc.Marshal(c.StringSlice(flag)) // strings always encode
			arguments.Set(p.name, list)
		case c.IsSet(flag):
			err = p.setFromWord(arguments, c.String(flag))
		case (p.required || (p.plain && spare > 0)) && arguments.Get(p.name) == nil && len(words) > 0:
			err, words = p.setFromWord(arguments, words[0]), words[1:]
		}
		if err != nil {
			return nil, err
		}
	}
	if len(words) > 0 {
		return nil, fault.New(fault.InvalidInput, "unexpected argument %.80q; quote text that has spaces, or see --help", words[0])
	}
	// Parsing the whole holds the flags' values to the same limits as other input.
	arguments, err = jsondoc.Parse(arguments.Value())
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "reading the arguments: %w", err)
	}
	return arguments, nil
}

func inputOf(c *cli.Context) (*jsondoc.Object, error) {
	switch {
	case c.IsSet("input") && c.IsSet("input-file"):
		return nil, fault.New(fault.InvalidInput, "give --input or --input-file, not both")
	case c.IsSet("input"):
		return jsondoc.Parse([]byte(c.String("input")))
	case !c.IsSet("input-file"):
		return new(jsondoc.Object), nil
	}
	file := os.Stdin
	if path := c.String("input-file"); path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, maxMessage+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxMessage {
		return nil, fault.New(fault.TooLarge, "it is over the limit of %d bytes", maxMessage)
	}
	return jsondoc.Parse(data)
}

func (p param) repeats() bool { return p.Items != nil && p.Items.Type == "string" }

// setFromWord takes a string as it is, and any other type as JSON.
func (p param) setFromWord(arguments *jsondoc.Object, word string) error {
	value := jsontext.Value(strings.TrimSpace(word))
	switch {
	case p.Type == "string":
		arguments.SetText(p.name, word)
	case value.IsValid():
		arguments.Set(p.name, value)
	default:
		return fault.New(fault.InvalidInput, "--%s must be a JSON %s, not %.80q", flagName(p.name), p.Type, word)
	}
	return nil
}

// flagName spells "session_id" and "dryRun" as "session-id" and "dry-run".
func flagName(param string) string {
	var name strings.Builder
	for _, r := range param {
		if r == '_' || unicode.IsUpper(r) {
			name.WriteByte('-')
		}
		if r != '_' {
			name.WriteRune(unicode.ToLower(r))
		}
	}
	return name.String()
}
