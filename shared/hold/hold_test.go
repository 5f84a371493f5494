package hold

import (
	"strings"
	"testing"
	"time"
)

func TestHowLongACommandIsWaitedFor(t *testing.T) {
	const ran = 50 * time.Second
	for _, kind := range []struct {
		afterOne, afterThree time.Duration
		scripts              string
	}{
		{Longest, Longest, `go test -race ./...
			cd a && npm ci 2>&1 | tail -5
			cargo bench || exit 1
			go test -json ./... >out
			gh run watch 7
			gh pr checks --watch
			sleep 120; gh pr view
			for p in a b; do make test; done
			git push
			ssh -p 2 box 'cd a && make'
			omx goal complete 2
			omx goal start 1; go test ./...
			go test | cat
			kubectl -n shop wait --for=condition=ready pod/db
			aws ec2 wait instance-running
			timeout 600 ./migrate
			npm run dev & sleep 60; curl localhost`},
		{0, ran, `./migrate
			make && ./app
			until gh pr checks; do sleep 30; done
			ssh box ./migrate
			curl -s localhost/job | bash
			$COMMAND
			go test 'unclosed`},
		{0, 0, `npm run dev
			npm run build && npm start
			npx jest --watch
			python -m http.server
			go run ./cmd/server
			tail -f log | grep error
			docker compose up
			vite & wait
			sleep infinity
			watch gh run list
			python3
			cat
			ssh box
			echo name; read -r name
			pytest --pdb`},
	} {
		for script := range strings.Lines(kind.scripts) {
			for polls, want := range []time.Duration{0, kind.afterOne, kind.afterOne, kind.afterThree} {
				if got := For(Wait{Script: script, Polls: polls, Ran: ran}); got != want {
					t.Errorf("%s after %d polls: got %v, want %v", strings.TrimSpace(script), polls, got, want)
				}
			}
		}
	}
}

func TestWhatACommandPrintedCounts(t *testing.T) {
	for _, c := range []struct {
		wait Wait
		want time.Duration
	}{
		{Wait{Script: "./app", Output: "step 1 of 9\n"}, Longest},
		{Wait{Script: "./app", Output: "Listening on :8080\n"}, 0},
		{Wait{Script: "timeout 900 ./app", Output: "Listening on :8080\n"}, 0},
		{Wait{Script: "go test", Output: "Listening on :8080\n"}, Longest},
		{Wait{Script: "npm test", Output: "Waiting for file changes...\n"}, 0},
		{Wait{Script: "pytest", TTY: true, Output: "a.py ..  [ 40%]"}, Longest},
		{Wait{Script: "pytest", TTY: true, Output: "-> x = 1\r\n(Pdb) "}, 0},
		{Wait{Script: "./app", TTY: true, Output: "Go on? [y/N]"}, 0},
	} {
		c.wait.Polls, c.wait.Ran = 3, time.Hour
		if got := For(c.wait); got != c.want {
			t.Errorf("%+v: got %v, want %v", c.wait, got, c.want)
		}
	}
	if got := For(Wait{Script: "git push", TTY: true, Polls: 1}); got != 0 {
		t.Errorf("a command that may yet ask for a password is held for %v", got)
	}
}
