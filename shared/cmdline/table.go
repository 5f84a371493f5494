package cmdline

// Uses that many programs share.
var (
	tests    = []use{{kind: Test}}
	builds   = []use{{kind: Build}}
	lints    = []use{{kind: Lint}}
	reads    = []use{{kind: Read, answer: Text}}
	endless  = []use{{endless: true}}
	launches = []use{{launch: plain}}

	// ownCommands end by themselves. A goal's checks are tests, but print a digest already.
	ownCommands = use{when: "goal+complete goal+verify goal+add goal+start goal+status state memory notepad project-memory", ends: true}

	plain       = &launcher{}
	unwrappable = &launcher{unwrappable: true}
	sparkshell  = &launcher{options: "--shell -shell", unwrappable: true}
	npx         = &launcher{options: "-c --call"}
	container   = &launcher{skip: 1, elsewhere: true}

	namedTask     = &taskRunner{}
	packageScript = &taskRunner{file: PackageJSON}
	scriptOrTool  = &taskRunner{file: PackageJSON, orTool: true}
)

const (
	containerValues = "-e --env --env-file -v --volume --mount -w --workdir -u --user -p --publish --name --network " +
		"--entrypoint --platform -f --file --profile --project-name --context --add-host --memory --cpus"
	packageQueries = "ls list view info why outdated config root bin prefix whoami search pack version"
)

// programs is all that we know about programs, by toolchain.
var programs = []program{
	// Launchers.
	{names: "sh bash zsh dash ksh ash", values: "-o -O +o -eo -euo -euxo --rcfile", endless: "-i", bare: bareInteractive, uses: []use{
		{launch: &launcher{form: shellScript}, script: true},
	}},
	{names: "env", values: "-u --unset -C --chdir -S --split-string", uses: []use{
		{launch: &launcher{options: "-S --split-string"}, kind: Read, answer: Text},
	}},
	{names: "timeout gtimeout", values: "-s --signal -k --kill-after", uses: []use{{launch: &launcher{skip: 1}, ends: true}}},
	{names: "flock", values: "-w --timeout -E", uses: []use{{launch: &launcher{skip: 1}}}},
	{names: "time", values: "-f --format -o --output", uses: launches},
	{names: "nice ionice", values: "-n --adjustment -c", uses: launches},
	{names: "stdbuf", values: "-i -o -e", uses: launches},
	{names: "xargs", values: "-n -P -I -L -d -a -s -E --max-args --max-procs", uses: launches},
	{names: "xvfb-run xcrun caffeinate cross-env dotenv", values: "--sdk -s -e --server-args", uses: launches},
	{names: "sudo doas", values: "-u --user -g --group -C -D -p", uses: []use{{launch: unwrappable}}},
	{names: "exec builtin nohup setsid", values: "-a", uses: []use{{launch: unwrappable}}},
	{names: "command", uses: []use{{with: "-v -V", kind: Read, answer: Text}, {launch: unwrappable}}},
	{names: "eval", uses: []use{{launch: &launcher{form: joinedScript, unwrappable: true}}}},
	{names: "trap", uses: []use{{launch: &launcher{form: firstScript, unwrappable: true}, kind: Setup}}},
	{names: "watch", values: "-n --interval", uses: []use{{launch: &launcher{form: joinedScript}, endless: true}}},
	{names: "omx", values: "--shell --budget --summary", uses: []use{{when: "sparkshell", launch: sparkshell}, ownCommands}},
	{names: "omx-runtime", uses: []use{ownCommands}},
	{names: "omx-sparkshell", values: "--shell --budget --summary", uses: []use{{launch: sparkshell}}},
	{names: "direnv", uses: []use{{when: "exec", launch: &launcher{skip: 1}}}},
	{names: "asdf rbenv pyenv fnm", shellHook: true, uses: []use{{when: "exec", launch: plain}, {when: "install", kind: Install}}},
	{names: "devbox pixi conda mamba micromamba", shellHook: true, values: "-n --name -p --prefix -e --environment", uses: []use{
		{when: "run", launch: plain, tasks: namedTask}, {when: "install create", kind: Install},
	}},
	{names: "nix", uses: []use{
		{when: "develop shell", launch: &launcher{form: afterOption, options: "-c --command"}},
		{when: "build", kind: Build}, {when: "flake+check", kind: Test},
	}},

	// The shell's own commands, and everyday tools.
	{names: "cd pushd popd export set unset source . true : test [ shift umask ulimit mkdir rm rmdir cp mv ln touch chmod nvm", uses: []use{{kind: Setup}}},
	{names: "read", prompts: true, uses: []use{{kind: Setup}}},
	{names: "sleep", uses: []use{{when: "infinity", endless: true}, {kind: Sleep}}},
	{names: "exit return false break continue mktemp tee tar gzip unzip zip curl wget rsync scp base64 shasum sha256sum uname", uses: []use{{ends: true}}},
	{names: "tmux screen", endless: "-r", bare: bareInteractive, uses: []use{{when: "attach attach-session a", endless: true}}},
	{names: "rg grep egrep fgrep ag ack", stops: "-q -m -l --quiet --silent --max-count", uses: []use{{kind: Search, answer: Matches}}},
	{names: "find", uses: []use{{launch: &launcher{form: afterOption, options: "-exec -execdir -ok -okdir"}, kind: Search, answer: Paths}}},
	{names: "fd fdfind", uses: []use{{launch: &launcher{form: afterOption, options: "-x -X --exec --exec-batch"}, kind: Search, answer: Paths}}},
	{names: "diff", uses: []use{{kind: Read, answer: Diff}}},
	{names: "head", stops: stopsAlways, uses: reads},
	{names: "sed awk gawk", stops: stopsByScript, uses: reads},
	{names: "cat", bare: bareInteractive, uses: reads},
	{names: "zcat bat nl ls tree du df wc sort uniq cut tr jq yq seq echo printf printenv ps xxd hexdump od strings stat file man " +
		"pwd date which basename dirname realpath readlink", uses: reads},
	{names: "tail journalctl dmesg", endless: "-f -F -fn -fu --follow", uses: []use{{kind: Read, answer: Log}}},
	{names: "vi vim nvim nano emacs less more top htop gdb lldb irb pry ipython telnet", uses: endless},
	{names: "watchexec entr fswatch chokidar onchange reflex gow nodemon air bacon ptw guard foreman overmind ngrok http.server http-server serve live-server " +
		"uvicorn gunicorn hypercorn puma rackup redis-server mongod postgres nginx caddy jupyter streamlit " +
		"webpack-dev-server ts-node-dev tsc-watch", uses: endless},
	{names: "ssh", values: "-i -p -o -l -F -J -L -R -D", endless: "-t -tt -N", prompts: true, uses: []use{
		{launch: &launcher{form: joinedScript, skip: 1, unwrappable: true, elsewhere: true}},
	}},
	{names: "psql mysql sqlite3 redis-cli mongosh", bare: bareInteractive},

	{names: "git", family: GitFamily, values: "-C -c --git-dir --work-tree", uses: []use{
		{when: "grep", kind: Git, answer: Matches},
		{when: "log", kind: Git, answer: Commits},
		{when: "diff show", kind: Git, answer: Diff},
		{when: "ls-files", kind: Git, answer: Paths},
		{when: "status blame branch tag reflog shortlog ls-tree cat-file config rev-list rev-parse remote", kind: Git, answer: Text},
		{when: "add checkout reset restore stash commit", with: "-p --patch -i --interactive", kind: Git, endless: true},
		{when: "rebase", with: "-i --interactive", kind: Git, endless: true},
		{kind: Git},
	}},
	{names: "gh", values: "-R --repo", uses: []use{
		{when: "run+view", with: "--log --log-failed", kind: CILog},
		{when: "run+watch", kind: CILog},
		{when: "pr+checks", with: "--watch", kind: CILog},
		{when: "auth+login auth+refresh", kind: GitHub, endless: true},
		{kind: GitHub},
	}},
	{names: "docker podman", values: containerValues, endless: "-it -ti --follow", uses: []use{
		{when: "build buildx+build compose+build", kind: Build},
		{when: "pull compose+pull", kind: Install},
		{when: "run exec compose+run compose+exec", launch: container},
		{when: "logs compose+logs", with: "-f", kind: Read, answer: Log, endless: true},
		{when: "logs compose+logs", kind: Read, answer: Log},
		{when: "ps images inspect compose+ps", kind: Read, answer: Text},
		{when: "compose+up", with: "-d --detach --wait --abort-on-container-exit --exit-code-from", ends: true},
		{when: "stop rm compose+down compose+stop", ends: true},
		{when: "compose+up compose+watch attach", endless: true},
	}},
	{names: "docker-compose", values: containerValues, uses: []use{
		{when: "build", kind: Build}, {when: "run exec", launch: container}, {when: "up", with: "-d --detach", ends: true}, {when: "up", endless: true},
	}},
	{names: "kubectl", values: "-n --namespace --context", endless: "-it -w --watch --follow", uses: []use{
		{when: "logs", with: "-f", kind: Read, answer: Log, endless: true},
		{when: "logs", kind: Read, answer: Log},
		{when: "get describe", kind: Read, answer: Text},
		{when: "port-forward proxy", endless: true},
	}},
	{names: "apt apt-get apk dnf yum brew", uses: []use{{when: "install update upgrade add", kind: Install}}},

	// Task runners.
	{names: "make gmake", family: C, values: "-C -f --directory --file", verbatim: "-n -p -q -t -v --just-print --recon --print-data-base --question", uses: []use{
		{tasks: &taskRunner{file: Makefile, many: true, byDefault: Build}},
	}},
	{names: "mise", shellHook: true, values: "-C --cd -E --env -j --jobs", uses: []use{
		{when: "exec x", launch: &launcher{form: afterDashes, options: "-c --command"}},
		{when: "install i", kind: Install},
		{when: "ls list tasks config settings env which where registry", kind: Read, answer: Text},
		{when: "run r", tasks: &taskRunner{file: MiseConfig}},
		{tasks: &taskRunner{file: MiseConfig}},
	}},
	{names: "just", values: "-f --justfile -d --working-directory", verbatim: "-l -n -s --show --summary --dump --evaluate", uses: []use{
		{tasks: &taskRunner{file: Justfile}},
	}},
	{names: "task", values: "-d --dir -t --taskfile", endless: "-w", verbatim: "-l -a -n --list-all --summary --dry", uses: []use{
		{tasks: &taskRunner{file: Taskfile, many: true}},
	}},
	{names: "mage invoke poe xtask", uses: []use{{tasks: namedTask}}},
	{names: "pre-commit prek lefthook hk", uses: []use{{when: "run check fix", kind: Lint}, {when: "install install-hooks", kind: Install}}},
	{names: "bazel bazelisk buck2 pants", uses: []use{{when: "test coverage", kind: Test}, {when: "build", kind: Build}, {when: "lint check", kind: Lint}}},

	// Go.
	{names: "go", family: Go, values: "-C", verbatim: "-n -x -bench --bench -test.bench -gcflags", uses: []use{
		{when: "test", with: "-fuzztime --fuzztime", kind: Test},
		{when: "test", with: "-fuzz --fuzz", kind: Test, endless: true},
		{when: "test", kind: Test},
		{when: "build generate", kind: Build},
		{when: "vet fmt fix", kind: Lint},
		{when: "install get mod+download mod+tidy mod+vendor", kind: Install},
		{when: "doc list env version", kind: Read, answer: Text},
		{when: "tool", launch: plain},
		{when: "run", script: true},
	}},
	{names: "gotestsum ginkgo", family: Go, uses: []use{{when: "watch", endless: true}, {kind: Test}}},
	{names: "golangci-lint", family: Go, uses: []use{{when: "run fmt", kind: Lint}}},
	{names: "gofmt gofumpt goimports", family: Go, uses: []use{{with: "-w -l", kind: Lint}, {kind: Read, answer: Text}}},
	{names: "staticcheck govulncheck revive gosec", family: Go, verbatim: "-list-checks", uses: lints},

	// Rust.
	{names: "cargo cross", family: Rust, values: "-C -Z --config --color", verbatim: "--unit-graph --build-plan bench --bench", uses: []use{
		{when: "test t bench nextest+run nextest+r insta+test llvm-cov tarpaulin miri+test", kind: Test},
		{when: "build b doc package", kind: Build},
		{when: "check c clippy fmt fix deny audit machete", kind: Lint},
		{when: "install fetch update add binstall", kind: Install},
		{when: "tree metadata", kind: Read, answer: Text},
		{when: "watch", endless: true},
		{when: "xtask make hack", tasks: namedTask},
	}},
	{names: "rustc", family: Rust, verbatim: "-V -vV --print", uses: builds},
	{names: "rustfmt", family: Rust, uses: lints},
	{names: "rustup", family: Rust, uses: []use{{when: "run", launch: &launcher{skip: 1}}, {when: "install update toolchain+install component+add target+add", kind: Install}}},

	// Python.
	{names: "python py pypy", family: Python, values: "-W -X", endless: "-i", bare: bareInteractive, uses: []use{
		{launch: &launcher{form: pythonModule}, script: true},
	}},
	{names: "uv", family: Python, values: "--with --with-requirements --extra --group --project --directory --package --python -p --env-file --cache-dir --from", uses: []use{
		{when: "run tool+run", launch: plain},
		{when: "sync add lock pip+install pip+sync tool+install", kind: Install},
		{when: "build", kind: Build},
		{when: "pip+list pip+freeze tree", kind: Read, answer: Text},
	}},
	{names: "uvx", family: Python, values: "--with --from --python -p", uses: launches},
	{names: "poetry pipenv pdm hatch rye pipx", family: Python, values: "-C --directory", uses: []use{
		{when: "run", launch: plain, tasks: namedTask}, {when: "install sync add lock update", kind: Install}, {when: "test", kind: Test}, {when: "build", kind: Build},
	}},
	{names: "pip", family: Python, uses: []use{{when: "install", kind: Install}, {when: "list freeze show", kind: Read, answer: Text}}},
	{names: "coverage", family: Python, values: "--source --rcfile", uses: []use{{when: "run", launch: plain}}},
	{
		names: "pytest py.test", family: Python, endless: "-f --trace",
		verbatim: "-V --co --collect-only --collectonly --fixtures --markers --setup-plan", uses: tests,
	},
	{names: "unittest nose2 behave", family: Python, uses: tests},
	{names: "tox nox", family: Python, verbatim: "-l -a --listenvs --list-sessions", uses: []use{{when: "list l config c devenv exec"}, {kind: Test}}},
	{names: "manage.py django-admin django", family: Python, uses: []use{
		{when: "test", kind: Test}, {when: "check", kind: Lint}, {when: "runserver runserver_plus testserver shell dbshell", endless: true},
	}},
	{names: "mypy", family: Python, verbatim: "-V", endless: "--install-types", uses: lints},
	{names: "ruff ty pyrefly", family: Python, endless: "-w", verbatim: "--diff --show-files --show-settings --statistics", uses: []use{
		{when: "check format", kind: Lint}, {when: "server lsp", endless: true},
	}},
	{names: "pylint flake8 pyflakes black isort bandit compileall py_compile", family: Python, verbatim: "--diff --list-msgs --generate-rcfile", uses: lints},
	{names: "pyright basedpyright", family: Python, endless: "-w", verbatim: "--outputjson", uses: lints},
	{names: "mkdocs hugo jekyll mdbook flask", uses: []use{{when: "build", kind: Build}, {when: "serve server run watch", endless: true}}},
	{names: "sphinx-build", family: Python, uses: builds},

	// JavaScript.
	{names: "npx bunx pnpx", family: Node, values: "-p --package -c --call", uses: []use{{launch: npx}}},
	{names: "corepack c8 nyc", family: Node, uses: launches},
	{names: "concurrently", family: Node, values: "-n --names -c --prefix-colors -p --prefix -s --success", uses: []use{{launch: &launcher{form: eachScript}}}},
	{names: "npm-run-all run-s run-p", family: Node, uses: []use{{tasks: &taskRunner{file: PackageJSON, many: true}}}},
	{names: "npm", family: Node, values: "-w --workspace --prefix -C --cache --loglevel", uses: []use{
		{when: "exec x", launch: npx},
		{when: "install i ci add update rebuild", kind: Install},
		{when: packageQueries + " audit", kind: Read, answer: Text},
		{when: "run run-script", tasks: packageScript},
		{when: "t", kind: Test},
		{tasks: packageScript},
	}},
	{names: "bun", family: Node, values: "--filter -F --cwd --env-file --preload -e --eval", endless: "--hot", uses: []use{
		{when: "x", launch: plain},
		{when: "install i add update", kind: Install},
		{when: "run", tasks: scriptOrTool},
		{with: "--filter -F", tasks: packageScript},
		{when: "test", kind: Test},
		{when: "build", kind: Build},
		{tasks: scriptOrTool},
	}},
	{names: "pnpm yarn", family: Node, values: "--filter -F -C --dir --cwd --reporter", uses: []use{
		{when: "exec dlx", launch: plain},
		{when: "install i add update up upgrade dedupe rebuild", kind: Install},
		{when: packageQueries + " audit", kind: Read, answer: Text},
		{when: "workspace", tasks: &taskRunner{file: PackageJSON, orTool: true, skip: 1}},
		{when: "workspaces+foreach+run workspaces+run", tasks: &taskRunner{file: PackageJSON, everywhere: true}},
		{when: "run", tasks: scriptOrTool},
		{tasks: &taskRunner{file: PackageJSON, orTool: true, byDefault: Install}},
	}},
	{names: "turbo lerna", family: Node, values: "--filter -F --scope --concurrency", uses: []use{
		{when: "watch", endless: true},
		{when: "run", tasks: &taskRunner{file: PackageJSON, many: true, everywhere: true}},
		{tasks: &taskRunner{file: PackageJSON, many: true, everywhere: true}},
	}},
	{names: "nx moon", family: Node, uses: []use{
		{when: "run-many affected", tasks: &taskRunner{options: "-t --target --targets"}},
		{when: "run", tasks: namedTask},
		{tasks: namedTask},
	}},
	{names: "node tsx ts-node", family: Node, values: "-r --require --import --loader --env-file", endless: "-i", bare: bareInteractive, uses: []use{
		{with: "--test", kind: Test}, {with: "--check", kind: Lint}, {when: "watch", endless: true}, {with: "--run", tasks: packageScript}, {script: true},
	}},
	{names: "deno", family: Node, bare: bareInteractive, uses: []use{
		{when: "test", kind: Test}, {when: "lint check fmt", kind: Lint}, {when: "install", kind: Install},
		{when: "task", tasks: packageScript}, {when: "serve repl", endless: true},
	}},
	{names: "jest", family: Node, endless: "--init", uses: tests},
	// Without a terminal, Vitest runs once even without "run".
	{names: "vitest", family: Node, endless: "-w", bare: bareUnknown, uses: []use{{when: "watch dev", endless: true}, {when: "list bench init"}, {kind: Test}}},
	{names: "mocha ava tap jasmine", family: Node, endless: "-w", uses: tests},
	{names: "playwright", family: Node, endless: "--debug", uses: []use{
		{when: "test", kind: Test}, {when: "install", kind: Install}, {when: "codegen open show-report show-trace", endless: true},
	}},
	{names: "cypress", family: Node, uses: []use{{when: "run", kind: Test}, {when: "open", endless: true}}},
	{names: "ng karma", family: Node, uses: []use{
		{when: "build", kind: Build}, {when: "lint", kind: Lint},
		{when: "test start", with: "--watch=false --no-watch --single-run", kind: Test},
		{when: "test serve start", endless: true},
	}},
	{names: "react-scripts craco", family: Node, uses: []use{
		{when: "build", kind: Build},
		{when: "test", with: "--ci --watchAll=false --no-watchAll", kind: Test},
		{when: "test", inCI: true, kind: Test},
		{when: "test start", endless: true},
	}},
	{names: "tsc vue-tsc tsgo", family: Node, endless: "-w", verbatim: "-v --init --all --listFiles --listFilesOnly --explainFiles --traceResolution", uses: lints},
	{names: "eslint oxlint stylelint svelte-check knip", family: Node, endless: "--init --inspect-config --mcp", verbatim: "-v --env-info", uses: lints},
	{names: "prettier oxfmt", family: Node, uses: []use{{with: "--check -c --write -w -l --list-different", kind: Lint}, {kind: Read, answer: Text}}},
	{names: "biome", family: Node, uses: []use{{when: "check lint ci format", kind: Lint}}},
	{names: "vite next nuxt nuxi astro vitepress docusaurus gatsby remix storybook parcel nest wrangler expo", family: Node, endless: "-w", bare: bareInteractive, uses: []use{
		{when: "build generate", kind: Build}, {when: "lint check typecheck", kind: Lint}, {when: "dev develop start serve preview watch", endless: true},
	}},
	{names: "webpack rspack rollup esbuild tsup tsdown sass tailwindcss", family: Node, endless: "-w -cw -wc", uses: []use{{when: "serve server watch", endless: true}, {kind: Build}}},

	// Ruby.
	{names: "bundle bundler", family: Ruby, uses: []use{{when: "exec", launch: plain}, {when: "install update add", kind: Install}}},
	{names: "gem", family: Ruby, uses: []use{{when: "install", kind: Install}, {when: "build", kind: Build}}},
	{names: "ruby", family: Ruby, values: "-I -r", uses: []use{{with: "-c", kind: Lint}, {script: true}}},
	{names: "rake", family: Ruby, verbatim: "-T -D -P -n --tasks", uses: []use{{tasks: &taskRunner{many: true, byDefault: Test}}}},
	{names: "rails", family: Ruby, uses: []use{{when: "s c db dbconsole", endless: true}, {when: "generate g runner routes"}, {when: "t", kind: Test}, {tasks: namedTask}}},
	{names: "rspec cucumber", family: Ruby, verbatim: "-fj -v --init", uses: tests},
	{names: "rubocop standardrb brakeman erb_lint bundler-audit", family: Ruby, verbatim: "-fj -v --show-cops", uses: lints},

	// C and C++.
	{names: "ninja", family: C, values: "-C -f -j -k", verbatim: "-n -t", uses: builds},
	{names: "cmake", family: C, uses: []use{
		{with: "-E -P"},
		{with: "--build", tasks: &taskRunner{options: "--target -t", byDefault: Build, unnamed: Build}},
		{kind: Build},
	}},
	{names: "ctest", family: C, verbatim: "-N --show-only --print-labels", uses: tests},
	{names: "meson", family: C, uses: []use{{when: "test", kind: Test}, {when: "compile setup", kind: Build}}},
	{names: "gcc g++ cc c++ clang clang++", family: C, verbatim: "-E -M -MM -v -dM", uses: builds},
	{names: "clang-tidy cppcheck", family: C, uses: lints},
	{names: "zig", uses: []use{{when: "test", kind: Test}, {when: "build", tasks: &taskRunner{many: true, byDefault: Build}}}},

	// The JVM, .NET and Swift.
	{names: "mvn mvnw", family: JVM, values: "-f --file -pl --projects -P -T -s -rf", verbatim: "-v", uses: []use{{tasks: &taskRunner{many: true}}}},
	{names: "gradle gradlew", family: JVM, values: "-p --project-dir -x --tests --console", endless: "-t --debug-jvm", verbatim: "-v -m", uses: []use{
		{tasks: &taskRunner{many: true}},
	}},
	{names: "sbt lein", family: JVM, bare: bareInteractive, uses: []use{{tasks: &taskRunner{many: true}}}},
	{names: "javac kotlinc", family: JVM, uses: builds},
	{names: "java", family: JVM},
	{names: "dotnet", family: CSharp, verbatim: "-t", uses: []use{
		{when: "test", kind: Test}, {when: "build publish pack", kind: Build}, {when: "format", kind: Lint},
		{when: "restore", kind: Install}, {when: "watch", endless: true},
	}},
	{names: "msbuild", family: CSharp, uses: builds},
	{names: "swift", family: Swift, verbatim: "-l --show-bin-path", bare: bareInteractive, uses: []use{
		{when: "test+list"}, {when: "test", kind: Test}, {when: "build", kind: Build}, {when: "package+resolve", kind: Install},
	}},
	{names: "swiftc xcodebuild", family: Swift, verbatim: "-version -showBuildSettings -showdestinations -showsdks", uses: builds},
	{names: "swiftlint swiftformat", family: Swift, uses: lints},

	// Other toolchains.
	{names: "mix", endless: "--listen-on-stdin", uses: []use{{when: "deps.get", kind: Install}, {when: "credo dialyzer", kind: Lint}, {tasks: namedTask}}},
	{names: "dart flutter", endless: "--start-paused", verbatim: "--machine", uses: []use{
		{when: "test", kind: Test}, {when: "analyze format", kind: Lint}, {when: "build compile", kind: Build}, {when: "pub+get", kind: Install},
	}},
	{names: "cabal stack dune", endless: "-w --file-watch", uses: []use{{when: "test runtest", kind: Test}, {when: "build", kind: Build}}},
	{names: "php", endless: "-S -a", uses: []use{{with: "-l", kind: Lint}, {script: true}}},
	{names: "artisan", uses: []use{{when: "test", kind: Test}, {when: "serve tinker queue:work", endless: true}}},
	{names: "composer", uses: []use{{when: "install update require", kind: Install}, {when: "run run-script", tasks: namedTask}, {tasks: namedTask}}},
	{names: "phpunit pest bats busted prove", uses: tests},
	{names: "terraform tofu helm buf", uses: []use{{when: "validate lint fmt", kind: Lint}, {when: "test", kind: Test}, {when: "init", kind: Install}}},
	{names: "shellcheck actionlint hadolint yamllint markdownlint markdownlint-cli2 phpstan phpcs psalm pint tflint luacheck typos codespell", verbatim: "-V", uses: lints},
}
