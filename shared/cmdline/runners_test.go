package cmdline

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/shared/testenv"
)

// In these scripts, "» " marks each place where the wrapper goes.
const mark = "» "

func wantWrapped(t *testing.T, marked string) {
	t.Helper()
	script := strings.NewReplacer(mark+"env HOME", "HOME", mark+"env A=1 TMPDIR", "A=1 TMPDIR", mark+"env PATH", "PATH", mark, "").Replace(marked)
	if got := Wrap(script, Runners(script, Project{}), mark); got != marked {
		t.Errorf("got  %s\nwant %s", got, marked)
	}
}

func TestRunnersAreTaken(t *testing.T) {
	for command := range strings.Lines(`go test -v ./...
		go test -run json ./encoding/json
		/usr/local/go/bin/go vet ./...
		go test $(go list ./... | grep -v e2e) "$FLAGS"
		go mod tidy
		cargo +nightly clippy --all-targets -- -D warnings
		cargo nextest run
		python3.12 -m pytest -x tests/test_*.py --durations=5
		uv run --extra dev python -m unittest
		python manage.py test shop
		python tests/test_cart.py
		ruff check --output-format concise
		tox -e py312
		pip install -r requirements.txt
		npm test -- --watchAll=false
		npm -w web run test:server
		npm ci
		pnpm --filter web build
		pnpm -r typecheck
		pnpm vitest run --reporter=verbose
		yarn workspace web test
		bun --filter web build
		bun run --cwd web lint
		npx -y tsc@5 --noEmit
		npx turbo run build test --filter=web
		nx run-many -t lint,test
		nx test web
		make
		make -j 4 -C sub CC=clang clean test-unit
		cmake --build out
		./gradlew :app:testDebugUnitTest --tests ShopTest
		mvn -q -Dtest=JsonTest verify
		bundle exec rspec
		bundle exec rake
		ruby -Itest test/cart_test.rb
		bin/rails test test/models
		bin/rails db:test:prepare
		bin/rubocop -f github
		bin/ci
		script/test
		pdm run test
		hatch run pytest
		python run_tests.py -m slow
		node node_modules/vitest/vitest.mjs run
		pnpm build:ui
		yarn
		just pre-commit
		cmake --build out --target shop
		gh api repos/a/b/actions/jobs/7/logs
		bash scripts/run-tests.sh
		mise run test:e2e cart
		mise exec node@22 -- npm test
		just test
		task lint
		env -u CI GOCACHE=/tmp/c go test
		timeout -s KILL 60 go test
		zsh -lc 'cd a && go vet && go test'
		find . -name go.mod -execdir go test ./... ';'
		docker compose run --rm web bin/rails test
		gh run view 7 --log-failed
		gh run watch 7
		gh pr checks --watch`) {
		wantWrapped(t, mark+strings.TrimSpace(command))
	}
}

func TestOtherCommandsAreLeftAlone(t *testing.T) {
	for command := range strings.Lines(`go run .
		go
		go test -json ./...
		go test -list .
		go test -bench=. ./...
		go test -fuzz FuzzA
		go build -h
		gofmt a.go
		cargo build --message-format=json-render-diagnostics
		cargo test -- --list
		cargo watch -x test
		golangci-lint run --output.json.path stdout
		pytest --pdb
		pytest --collect-only
		mypy --output=json .
		ruff check -
		python app.py
		python /tmp/test.py
		python scripts/check_prices.py
		npm run dev
		npm run test:ui
		pdm run python app.py
		test -f a
		cmake --build out --target run
		npm run test:watch
		npm test -- --watch
		npx vitest
		npx tsc -w
		npx eslint -f json .
		npx cypress open
		turbo run build dev
		make run
		make test deploy
		make -n test
		cmake --build out --target serve
		./gradlew build -t
		./gradlew bootRun
		mvn spring-boot:run
		dotnet watch test
		bin/rails server
		bin/rails routes
		mise tasks
		mise run deploy
		just --list
		git status
		git diff --check
		rg test
		cat build
		gh run view 7 --log --json jobs
		gh pr view
		watch go test
		sudo make install
		ssh box make test
		omx goal complete 2
		command go test
		docker run -it box pytest
		sh -c 'go test | tail'
		omx sparkshell -- go test
		omx-sparkshell go test
		omx-sparkshell --shell 'go test'`) {
		wantWrapped(t, strings.TrimSpace(command))
	}
}

func TestTheWrapperGoesBeforeEachRunner(t *testing.T) {
	for _, marked := range []string{
		"» go test 2>&1", "» go test </dev/null", "GOCACHE=$PWD/c A='b c' » go test", "PATH=$PWD/bin:$PATH » go test",
		"cd 'a b' && » go vet && git diff || » go test; echo $?", "# don't\n» go test\n\n» go vet # 한글",
		"time » go test", "(cd a; » npm ci) 2>&1", "for p in a b; do » go test ./$p; done", "yes | » npm install",
		"if ! » go vet; then cat a; fi", "cat >a <<E\ngo test\nE\n» go test",
		`bash -lc 'git status && » go test'`, `sh -c "» go vet; ls"`,

		// These variables would reach the wrapper too.
		"» env HOME=/tmp/h go test", `» env A=1 TMPDIR="$PWD/t" go test`, "» env PATH=/usr/bin make",
		"TMPDIR=$PWD/t go test", "HOME=~/h go test", `A=/a HOME="$A" go test`, "export HOME=/tmp/h; go test",

		// Condensed text never reaches a program or a file.
		"go test | tail", "go test 2>&1 | tee log", "go test >out", "go test 2>/dev/null", "go test &>out", "go test >&2",
		"echo $(go test)", "diff <(go test) a", "{ go vet; go test; } | tail", "(go test) >out", "exec >out; go test",
		"f() { go test; }; f | tail", "go test &", `sh -c 'ls; go test' | tail`, `sh -c "ls; go test \"$A\""`,

		"make() { echo; }; make", "go test 'a", "go test\r\n",
	} {
		wantWrapped(t, marked)
	}
}

// With a wrapper that only runs its arguments, bash does the same as without it.
func TestWrappingKeepsTheMeaning(t *testing.T) {
	env := testenv.New(t)
	env.Write(env.Bin+"/make", "#!/bin/sh\necho \"$A $HOME $# $*\"\n[ \"$1\" != lint ]\n")
	bash := testenv.Require(t, "bash")
	run := func(script string) string {
		cmd := exec.Command(bash, "-c", script+"; echo $?")
		cmd.Env, cmd.Dir = env.Vars, env.Project
		output, _ := cmd.CombinedOutput()
		return string(output)
	}
	fronts := rapid.SampledFrom([]string{"", "A=1 ", `A="a b" HOME=/h `, `HOME="$PWD/a b" `, "A=$PWD ", "! ", "2>&1 ", "env A=2 ", "\\\n"})
	commands := rapid.SampledFrom([]string{"make", "make lint", "make 'test' A=*", `"make" test 2>&1`, "(make)", "sh -c 'echo; make lint'"})
	joints := rapid.SampledFrom([]string{" && ", " || ", "; ", "\n", " # a'b\n"})
	rapid.Check(t, func(t *rapid.T) {
		script := fronts.Draw(t, "front") + commands.Draw(t, "first") + joints.Draw(t, "joint") + fronts.Draw(t, "front") + commands.Draw(t, "second")
		wrapped := Wrap(script, Runners(script, Project{}), "env -- ")
		if wrapped != script && run(wrapped) != run(script) {
			t.Fatalf("%s\nprints %q, but\n%s\nprints %q", script, run(script), wrapped, run(wrapped))
		}
	})
}

func FuzzRunners(f *testing.F) {
	f.Add("cd a && A=1 npx npm run test:unit; sh -c 'ls; make'")
	f.Add("HOME=/h python3 -m pytest -x 2>&1 <<E && make\n$(make)\nE")
	f.Fuzz(func(t *testing.T, script string) {
		wrapped := Wrap(script, Runners(script, Project{}), "omx-sparkshell -- ")
		if again := Runners(wrapped, Project{}); len(again) > 0 {
			t.Errorf("%q would be wrapped again", wrapped)
		}
	})
}
