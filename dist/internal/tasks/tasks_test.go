package tasks

import (
	"strings"
	"testing"

	"omx/shared/cmdline"
	"omx/shared/testenv"
)

func TestATaskIsJudgedByWhatItRuns(t *testing.T) {
	env := testenv.New(t)
	env.Write("package.json", "\uFEFF"+`{"scripts": {
		"test": "npm run unit", "unit": "jest --watch", "test:e2e": "cypress open", "build:app": "webpack serve",
		"test:app": "react-scripts test", "test:ci": "CI=true react-scripts test", "test:all": "run-s 'unit*'", "build:css": "sass -w a b",
		"test:both": "concurrently 'tsc' 'nodemon a.js'", "lint:ci": "eslint --format json .",
		"precheck": "vite", "check": "tsc", "build:two": "tsc -w & sass a b & wait",
		"build": "tsc && vite build", "qa": "eslint . && vitest run", "lint": "npm run lint", "test:api": "node server.js & jest"}}`)
	env.Write("packages/web/package.json", `{"name": "@shop/site", "scripts": {"build": "tsup --watch", "lint": "eslint ."}}`)
	env.Write("packages/api/package.json", `{"name": "api", "scripts": {"build": "tsup"}}`)
	env.Write("Makefile", "JEST := npx jest\r\ntest: db-up ## run\r\n\t@go test \\\r\n\t./...\r\ndb-up:\r\n\tdocker compose up -d\r\n"+
		"check: lint\nlint:\n\t$(MAKE) again\nagain:\n\t$(JEST) --watch\n")
	env.Write("justfile", "test *args:\n    cargo test {{args}}\n\n@check:\n    cargo watch -x check\n")
	env.Write("Taskfile.yml", "tasks:\n  test:\n    cmds:\n      - task: again\n  lint:\n    cmds:\n      - go vet\n  again:\n    cmds:\n      - air\n")
	env.Write("mise.toml", "[tasks]\nlint = 'ruff check'\nagain = ['ptw']\n[tasks.test]\ndepends = ['again']\nrun = 'pytest'\n")
	env.Write("mise-tasks/test/web", "#!/usr/bin/env bash\nvitest --watch\n")
	env.Write("scripts/test.sh", "set -e\nexec npx jest --watchAll\n")
	env.Write("bin/ci", "#!/bin/sh\ngo vet && go test\n")
	for want, commands := range map[bool]string{
		true: `npm run build
			npm run qa
			npm run lint
			npm run test:api
			npm run test:ci
			env CI=1 npm run test:app
			cd packages/api && npm run build
			pnpm --filter api build
			pnpm -r lint
			make test
			just test
			task lint
			mise run lint
			bin/ci`,
		false: `npm test
			cd scripts; yarn test
			npm run test:e2e
			npm run build:app
			npm run build:css
			npm run test:app
			npm run test:all
			npm run test:both
			npm run lint:ci
			npm run check
			npm run build:two
			cd packages/web && npm run build
			npm --prefix packages/web run build
			npm run build -w packages/web
			pnpm --filter @shop/site... build
			bun --filter site build
			yarn workspace @shop/site build
			turbo run build
			make check
			just check
			task test
			mise run test
			mise run test:web
			./scripts/test.sh
			bash scripts/test.sh`,
	} {
		for command := range strings.Lines(commands) {
			if got := len(cmdline.Runners(command, Project(env.Project))) > 0; got != want {
				t.Errorf("%s: wrapped is %v", strings.TrimSpace(command), got)
			}
		}
	}
}
