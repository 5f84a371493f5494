package runners

// A runner is one way to start tests, a build or a linter. Lists in a string are separated by spaces.
type runner struct {
	programs    string
	subcommands []string // nil if it has none
	doubtful    string   // its own options that watch, prompt, or print an answer or a machine's format
	accepts     func(dir string, args []string) bool
}

// Options that are doubtful with any runner.
const (
	doubtfulNames = "h help version usage list list-tests listtests showconfig show-config print-config explain " +
		"dry-run dryrun interactive ui open headed pdb trace debug inspect inspect-brk stdin tap teamcity porcelain xml"
	doubtfulParts  = "watch json format reporter sarif stdout"
	machineFormats = "json jsonl ndjson xml junit tap sarif checkstyle"
)

func launchers() []string {
	return []string{
		"python -m", "py -m", "uv run", "poetry run", "pipenv run", "pdm run", "hatch run",
		"pnpm exec", "npm exec", "yarn exec", "bundle exec",
	}
}

func table() []runner {
	const scriptOptions = "-w -f -R -i" // passed on to a tool that we cannot see
	return []runner{
		{programs: "go", subcommands: []string{"test", "build", "vet"}, doubtful: "-n -x -bench --bench -test.bench -fuzz --fuzz -gcflags"},
		{programs: "golangci-lint", subcommands: []string{"run"}},
		{programs: "staticcheck", doubtful: "-f -list-checks"},
		{programs: "cargo", subcommands: []string{"test", "build", "check", "clippy", "nextest run"}, doubtful: "--unit-graph --build-plan --bench"},

		{programs: "pytest py.test", doubtful: "-f -V --looponfail --co --collect-only --collectonly --fixtures --markers --setup-plan --durations"},
		{programs: "unittest"},
		{programs: "mypy", doubtful: "-O -V --output --install-types"},
		{programs: "ruff", subcommands: []string{"check"}, doubtful: "-w --diff --show-files --show-settings --statistics"},
		{programs: "pylint flake8", doubtful: "-f --list-msgs --generate-rcfile"},
		{programs: "pyright", doubtful: "-w"},

		{programs: "npm pnpm yarn bun", subcommands: []string{"run", "run-script"}, doubtful: scriptOptions, accepts: finiteScript},
		{programs: "npm pnpm yarn", doubtful: scriptOptions, accepts: finiteScript},
		{programs: "bun deno", subcommands: []string{"test"}},
		{programs: "deno", subcommands: []string{"lint", "check"}},
		{programs: "node", subcommands: []string{"--test"}},
		{programs: "jest", doubtful: "--init"},
		{programs: "vitest", subcommands: []string{"run", "--run"}, doubtful: "-w"},
		{programs: "mocha", doubtful: "-w -R"},
		{programs: "playwright", subcommands: []string{"test"}},
		{programs: "tsc vue-tsc", doubtful: "-w -v --init --all --listFiles --listFilesOnly --explainFiles --traceResolution"},
		{programs: "eslint", doubtful: "-f -v --init --env-info --inspect-config --mcp"},
		{programs: "biome", subcommands: []string{"check", "lint", "ci"}},
		{programs: "vite next", subcommands: []string{"build"}, doubtful: "-w"},

		{programs: "make gmake ninja", doubtful: "-n -p -q -t -v --just-print --recon --print-data-base --question", accepts: finiteTasks},
		{programs: "cmake", subcommands: []string{"--build"}, accepts: finiteCMakeTargets},
		{programs: "ctest", doubtful: "-N --show-only --print-labels"},
		{programs: "bazel bazelisk", subcommands: []string{"test", "build"}},
		{programs: "mvn mvnw", doubtful: "-v", accepts: finiteTasks},
		{programs: "gradle gradlew", doubtful: "-t -v -m --continuous --debug-jvm --scan", accepts: finiteTasks},
		{programs: "dotnet", subcommands: []string{"test", "build"}, doubtful: "-t -l --logger"},
		{programs: "swift", subcommands: []string{"test", "build"}, doubtful: "-l --show-bin-path"},
		{programs: "mix", subcommands: []string{"test", "compile"}, doubtful: "--listen-on-stdin"},
		{programs: "dart flutter", subcommands: []string{"test", "analyze"}, doubtful: "-r --machine --start-paused"},
		{programs: "rspec rubocop", doubtful: "-f -fj -v --init --lsp --server --show-cops"},
		{programs: "phpunit"},
		{programs: "shellcheck", doubtful: "-f -V"},
	}
}
