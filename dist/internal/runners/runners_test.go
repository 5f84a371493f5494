package runners

import (
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestRecognises(t *testing.T) {
	env := testenv.New(t)
	env.Write("package.json", "\uFEFF"+`{"scripts": {"test": "jest", "test:unit": "jest --watchAll", "lint": "eslint --format json .",
		"build": "tsc && vite build", "build:css": "sass -w a b", "test:app": "react-scripts test"}}`)
	env.Write("src/a.js", "")
	cases := map[bool]string{
		true: `go test -v ./...
			go test -run json ./encoding/json
			/usr/local/go/bin/go vet ./...
			cargo +nightly clippy --all-targets -- -D warnings
			python3.12 -m pytest -x tests
			uv run python -m unittest
			npm test
			npm test -- --watchAll=false
			pnpm run build
			yarn typecheck
			npx vitest run
			npx tsc --noEmit
			make
			make -j 4 -C sub CC=clang clean test-unit
			cmake --build out
			ctest --output-on-failure
			./gradlew :app:test --tests ShopTest
			mvn -q -Dtest=JsonTest verify
			bundle exec rspec`,
		false: `go run .
			go
			go test -json ./...
			go test -list .
			go test -bench=. ./...
			go test -fuzz FuzzA
			go build -h
			cargo build --message-format=short
			cargo test -- --list
			cargo watch -x test
			golangci-lint run --output.json.path stdout
			pytest --pdb
			pytest --collect-only
			mypy --output=json .
			ruff check --output-format concise
			ruff check -
			python app.py
			npm install
			npm run dev
			npm run test:watch
			npm test -- --watch
			npm run test:unit
			npm run test:app
			npm run lint
			npm run build:css
			npx vitest
			npx tsc -w
			npx eslint -f json .
			make run
			make test deploy
			make -n test
			cmake --build out --target serve
			./gradlew build -t
			./gradlew bootRun
			mvn spring-boot:run
			dotnet watch test
			git status
			omx sparkshell -- go test
			omx-sparkshell go test`,
	}
	for want, commands := range cases {
		for command := range strings.Lines(commands) {
			if got := Recognises(env.Path("src"), strings.Fields(command)); got != want {
				t.Errorf("%s: got %v", strings.TrimSpace(command), got)
			}
		}
	}
}
