package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

// `make bench` sets these.
const (
	binVar  = "OMX_BENCH_BIN"  // the folder of our binaries
	peerVar = "OMX_BENCH_PEER" // the folder of upstream's npm package
)

// rowsVar is a regular expression that picks operations by the names of their rows.
const rowsVar = "OMX_BENCH_ROWS"

// A figure is the median of up to maxRuns, after one that is not counted. Slow
// operations get fewer, and upstream is given up on after peerLimit.
const (
	maxRuns   = 25
	runBudget = 600 * time.Millisecond
	peerLimit = 30 * time.Second
)

// suite is one product's operations on inputs of three sizes.
type suite struct {
	name       string
	binary     string // empty for omx's own commands
	serverArgs []string
	peerServer string // upstream's script, if it has this server
	unit       string
	sizes      [3]int
	prepare    func(b *testing.B, env *testenv.Env, size int)
	operations []operation
}

// operation is a tool, a command, or both. In its texts, {n} is a new number for
// each run and {dir} the project.
type operation struct {
	tool    string
	input   string // the tool's arguments, which the command gets as --input
	command string // the words after "omx"
	stdin   string // a file in the project, for the command to read
	peer    bool   // upstream has the tool too
	fails   bool   // the command exits non-zero by design
	before  string // omx commands to run, untimed, before each run; {id} is an id that they print
	after   string // and those to run after it
}

// BenchmarkToolkit prints one table for each product. Pick one with -bench Toolkit/memory.
func BenchmarkToolkit(b *testing.B) {
	if os.Getenv(binVar) == "" {
		b.Skip("run make bench")
	}
	rows := regexp.MustCompile(os.Getenv(rowsVar))
	for _, s := range suites() {
		s.operations = slices.DeleteFunc(s.operations, func(op operation) bool { return !rows.MatchString(op.name()) })
		if len(s.operations) == 0 {
			continue
		}
		b.Run(s.name, func(b *testing.B) {
			out := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
			fmt.Fprintf(out, "\n| %s, in ms\t| %s\t| binary\t| omx\t| MCP\t| upstream's omx\t| upstream's MCP\t|\n", s.name, s.unit)
			for _, size := range s.sizes {
				for _, row := range s.measure(b, size) {
					fmt.Fprintf(out, "| %s\t|\n", strings.Join(row, "\t| "))
				}
			}
			out.Flush()
		})
	}
}

func (s suite) measure(b *testing.B, size int) (rows [][]string) {
	ours, theirs := s.newRig(b, size), s.newRig(b, 0)
	if s.peerServer != "" {
		theirs = s.newRig(b, size)
	}
	defer ours.close()
	defer theirs.close()
	for i, op := range s.operations {
		var direct, viaOmx, overMCP, peerOmx, peerMCP time.Duration
		if op.command != "" {
			if s.binary != "" {
				direct = ours.timeCommand(op, s.binary, binaryArgs(op.words()))
			}
			viaOmx = ours.timeCommand(op, "omx", op.words())
		}
		if op.tool != "" {
			overMCP = ours.timeTool(op, s.binary, s.serverArgs...)
		}
		if peer := os.Getenv(peerVar); op.peer && peer != "" {
			peerMCP = theirs.timeTool(op, "node", filepath.Join(peer, "dist/mcp", s.peerServer))
			if i == 0 || size == s.sizes[0] { // it costs Node's start-up more than its MCP call
				words := op.words()
				if words[0] != "state" { // upstream's other commands are named as their tools
					words[1] = op.tool
				}
				peerOmx = theirs.timeCommand(op, "node", append([]string{filepath.Join(peer, "dist/cli/omx.js")}, words...))
			}
		}
		rows = append(rows, []string{
			op.name(), fmt.Sprint(size), millis(direct), millis(viaOmx), millis(overMCP), ratio(peerOmx, viaOmx), ratio(peerMCP, overMCP),
		})
	}
	return rows
}

func (op operation) name() string {
	if op.tool != "" {
		return op.tool
	}
	words := strings.Fields(op.command)
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, "{=") }), " ")
}

func (op operation) words() []string {
	if op.input == "" {
		return strings.Fields(op.command)
	}
	return append(strings.Fields(op.command), "--input", op.input)
}

// binaryArgs drops the word that only tells omx which binary to start.
func binaryArgs(words []string) []string {
	if slices.Contains([]string{"notepad", "project-memory", "goal"}, words[0]) {
		return words
	}
	return words[1:]
}

// rig is a prepared project, and a server that stays warm between operations.
type rig struct {
	b      *testing.B
	env    *testenv.Env
	server *mcptest.Client
	runs   int
	id     string
}

func (s suite) newRig(b *testing.B, size int) *rig {
	env := testenv.New(b, os.Getenv(binVar))
	env.Link("node")
	env.Vars = append(env.Vars, "OMX_SPARKSHELL_SUMMARY=local", "OMX_NATIVE_AUTO_FETCH=0", "OMX_AUTO_UPDATE=0", "npm_config_offline=true")
	if size > 0 {
		s.prepare(b, env, size)
	}
	return &rig{b: b, env: env}
}

func (r *rig) close() {
	if r.server != nil {
		_ = r.server.Cmd.Process.Kill()
		r.server.Close()
		r.server = nil
	}
}

func (r *rig) fill(text string) string {
	return strings.NewReplacer("{n}", fmt.Sprint(r.runs), "{dir}", r.env.Project, "{id}", r.id).Replace(text)
}

func (r *rig) timeCommand(op operation, program string, args []string) time.Duration {
	return r.median(op, program == "node", func() error {
		filled := make([]string, len(args))
		for i, arg := range args {
			filled[i] = r.fill(arg)
		}
		cmd := r.env.Command(program, filled...)
		if op.stdin != "" {
			file, err := os.Open(r.env.Path(op.stdin))
			if err != nil {
				return err
			}
			defer file.Close()
			cmd.Stdin = file
		}
		if output, err := cmd.CombinedOutput(); (err != nil) != op.fails {
			return fmt.Errorf("%w: %.300s", err, output)
		}
		return nil
	})
}

func (r *rig) timeTool(op operation, program string, args ...string) time.Duration {
	if r.server == nil {
		r.server = mcptest.Start(r.b, r.env.Command(program, args...))
	}
	server := r.server
	return r.median(op, program == "node", func() error {
		defer time.AfterFunc(peerLimit, func() { _ = server.Cmd.Process.Kill() }).Stop()
		reply, err := server.Try(op.tool, r.fill(op.input))
		if err != nil {
			r.close()
		} else if reply.IsError {
			err = fmt.Errorf("%.300s", reply.Text)
		}
		return err
	})
}

// failed stands for an operation that gave an error or ran out of time.
const failed time.Duration = -1

func (r *rig) median(op operation, isPeer bool, run func() error) time.Duration {
	var times []time.Duration
	for began := time.Now(); len(times) < 2 || (len(times) <= maxRuns && time.Since(began) < runBudget); {
		r.runs++
		r.untimed(op.before)
		start := time.Now()
		if err := run(); err != nil {
			if !isPeer {
				r.b.Errorf("%s: %v", op.name(), err)
			}
			return failed
		}
		times = append(times, time.Since(start))
		if isPeer && times[0] > 5*time.Second {
			return times[0]
		}
		r.untimed(op.after)
	}
	slices.Sort(times[1:])
	return times[1:][(len(times)-1)/2]
}

var idPattern = regexp.MustCompile(`"id": ?"([^"]+)"`)

func (r *rig) untimed(commands string) {
	for command := range strings.FieldsFuncSeq(commands, func(c rune) bool { return c == ';' }) {
		if match := idPattern.FindStringSubmatch(r.env.Run("omx", strings.Fields(r.fill(command))...)); match != nil {
			r.id = match[1]
		}
	}
}

func millis(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case d == 0:
		return ""
	case d == failed:
		return "failed"
	case ms < 10:
		return fmt.Sprintf("%.1f", ms)
	default:
		return fmt.Sprintf("%.0f", ms)
	}
}

// ratio shows upstream's time, and how many times ours that is.
func ratio(theirs, ours time.Duration) string {
	if theirs <= 0 || ours <= 0 {
		return millis(theirs)
	}
	return fmt.Sprintf("%s (%.1f×)", millis(theirs), float64(theirs)/float64(ours))
}
