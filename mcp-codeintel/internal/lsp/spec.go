package lsp

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/jsondoc"
	"omx/shared/outline"
)

// Spec says how to run one language server, and what it needs to be exact.
type Spec struct {
	Name       string   `toml:"-"`
	Command    []string `toml:"command"`
	Extensions []string `toml:"extensions"`
	LanguageID string   `toml:"language_id"`
	RootFiles  []string `toml:"root_files"` // the nearest folder with one of these is the server's root

	Install string   `toml:"-"`
	Version []string `toml:"-"` // the command that prints the version
	// LeavesTypesToChecker is set if the server's own diagnostics miss type errors.
	LeavesTypesToChecker bool `toml:"-"`

	// RenamesByAlias is set if a rename stops at a re-export, as "new as old".
	RenamesByAlias bool `toml:"-"`
	// RenamesIncludedOnly is set if a rename skips open files that the project's settings leave out.
	RenamesIncludedOnly bool `toml:"-"`
	// SkipsConditional is set if answers leave out what source.File.Conditional finds.
	SkipsConditional bool `toml:"-"`

	projectFolder string   // where a project keeps its own copy of the program
	minMajor      int      // of the program's npm package
	outermostRoot bool     // the farthest folder with a root file counts, not the nearest
	options       string   // initializationOptions
	watched       []string // names and extensions of the other files that it is told about
	restartOn     []string // names of the files that it reads only at its start
	disk          diskHabit
	pulls         bool     // answers textDocument/diagnostic, whatever it announces
	asksTSServer  bool     // has no complete diagnostics but tsserver's own
	holdsRequests bool     // answers only once it has loaded the project
	loadsOnDemand bool     // loads a new package only when asked about one of its files
	indexesLate   bool     // has indexed a file once it publishes diagnostics for that version
	readyLog      string   // has loaded the project once it logs this
	reportsStatus bool     // has loaded the project once experimental/serverStatus says so
	seesOneBuild  bool     // leaves out the Go files of other systems, tags and modules
	usesNode      bool     // finds packages in node_modules
	usesPython    bool     // finds packages through the project's interpreter
	guessesFlags  bool     // compiles a file that no project file describes with flags of our choice
	guessesByText bool     // finds a definition by its name where it has compiled nothing
	projectFiles  []string // where its compile commands may be, from the root
}

// diskHabit is how a server learns of edits on disk.
type diskHabit int

const (
	needsRestart diskHabit = iota // changed files are opened; new and deleted ones restart it
	needsOpening                  // changed files are opened
	takesOurWord                  // workspace/didChangeWatchedFiles takes effect before the next request
)

func builtIn() []Spec {
	scripts := []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}
	scriptProjects := []string{"tsconfig.json", "jsconfig.json"}
	lockFiles := []string{"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"}
	return []Spec{{
		Name: "gopls", Command: []string{"gopls"}, Extensions: []string{".go"},
		Install: "go install golang.org/x/tools/gopls@latest", Version: []string{"gopls", "version"},
		options: `{"pullDiagnostics":true,"linksInHover":false,"diagnosticsTrigger":"Save"}`,
		watched: []string{"go.mod", "go.sum", "go.work", "modules.txt"},
		disk:    takesOurWord, pulls: true, holdsRequests: true, loadsOnDemand: true, seesOneBuild: true,
	}, {
		Name: "typescript", Command: []string{"tsc", "--lsp", "--stdio"}, Extensions: scripts,
		Install: "npm install -g typescript", Version: []string{"tsc", "--version"},
		projectFolder: child.NodeFolder, minMajor: 7, options: `{"disablePushDiagnostics":true}`,
		watched: []string{".json"}, restartOn: lockFiles,
		disk: takesOurWord, pulls: true, holdsRequests: true, usesNode: true, RenamesByAlias: true,
	}, {
		Name: "typescript-language-server", Command: []string{"typescript-language-server", "--stdio"}, Extensions: scripts,
		Install: "npm install -g typescript-language-server typescript@5", Version: []string{"typescript-language-server", "--version"},
		options:      `{"disableAutomaticTypingAcquisition":true,"tsserver":{"useSyntaxServer":"never"}}`,
		restartOn:    slices.Concat(lockFiles, scriptProjects, []string{"package.json"}),
		asksTSServer: true, holdsRequests: true, usesNode: true, RenamesByAlias: true,
	}, {
		Name: "pyright", Command: []string{"pyright-langserver", "--stdio"}, Extensions: []string{".py", ".pyi"},
		RootFiles: []string{"pyrightconfig.json", "pyproject.toml", "setup.py"},
		Install:   "npm install -g pyright", Version: []string{"pyright", "--version"},
		restartOn: []string{"pyrightconfig.json", "pyproject.toml", "uv.lock", "poetry.lock", "requirements.txt"},
		disk:      needsOpening, pulls: true, readyLog: "source file", usesPython: true, RenamesIncludedOnly: true, SkipsConditional: true,
	}, {
		Name: "rust-analyzer", Command: []string{"rust-analyzer"}, Extensions: []string{".rs"},
		RootFiles: []string{"Cargo.toml"}, outermostRoot: true, LeavesTypesToChecker: true,
		Install: "rustup component add rust-analyzer", Version: []string{"rust-analyzer", "--version"},
		options: `{"checkOnSave":false}`, restartOn: []string{"Cargo.toml"}, reportsStatus: true, SkipsConditional: true,
	}, {
		Name: "clangd", Command: []string{"clangd", "--log=error"},
		Extensions: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"},
		Install:    "apt install clangd, or brew install llvm", Version: []string{"clangd", "--version"},
		restartOn:    []string{"compile_commands.json", "compile_flags.txt", ".clangd"},
		projectFiles: []string{"compile_commands.json", "build/compile_commands.json"},
		disk:         needsOpening, indexesLate: true, guessesFlags: true, guessesByText: true, SkipsConditional: true,
	}}
}

// Serves reports whether the server is for a file of this name.
func (s *Spec) Serves(path string) bool {
	return slices.Contains(s.Extensions, strings.ToLower(filepath.Ext(path)))
}

func (s *Spec) follows(name string) bool {
	return s.Serves(name) || s.isComponent(name) || slices.Contains(s.restartOn, name) ||
		slices.Contains(s.watched, name) || slices.Contains(s.watched, filepath.Ext(name))
}

// Find returns the program that would serve the folder dir of the code base at top.
func (s *Spec) Find(dir, top string) (string, bool) {
	for _, folder := range []string{s.projectFolder, ""} {
		if path, ok := child.Find(s.Command[0], dir, top, folder); ok && (s.minMajor == 0 || majorVersion(path) >= s.minMajor) {
			return path, true
		}
	}
	return "", false
}

// majorVersion reads the version of the npm package that a program belongs to.
// Where that is hidden, as behind a version manager, a start has to show.
func majorVersion(program string) int {
	const unknown = 1 << 10
	resolved, _ := filepath.EvalSymlinks(program)
	var manifest struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	content, err := os.ReadFile(filepath.Join(resolved, "..", "..", "package.json"))
	if err != nil || jsondoc.Unmarshal(content, &manifest) != nil || manifest.Name != "typescript" {
		return unknown
	}
	major, _, _ := strings.Cut(manifest.Version, ".")
	number, _ := strconv.Atoi(major)
	return number
}

// rootFor returns the server's root for the folder dir of the code base at top.
func (s *Spec) rootFor(dir, top string) string {
	root, found := workspace.Nearest(dir, top, s.RootFiles...)
	for found && s.outermostRoot && root != top {
		outer, ok := workspace.Nearest(filepath.Dir(root), top, s.RootFiles...)
		if !ok {
			break
		}
		root = outer
	}
	return cmp.Or(root, top)
}

func (s *Spec) languageID(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	switch language := outline.Language(path); {
	case s.LanguageID != "":
		return s.LanguageID
	case extension == ".tsx":
		return "typescriptreact"
	case extension == ".jsx":
		return "javascriptreact"
	case language == "shell":
		return "shellscript"
	default:
		return cmp.Or(language, strings.TrimPrefix(extension, "."))
	}
}
