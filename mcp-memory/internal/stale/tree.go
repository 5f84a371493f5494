package stale

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"omx/mcp-memory/internal/checkout"
	"omx/shared/git"
	"omx/shared/gitignore"
	"omx/shared/safefile"
)

// tree is a project's files, now and in git's history.
type tree struct {
	root string
	checkout.Checkout
}

// has reports whether a reference is still in the file where it was, or is that file.
func (t tree) has(file string, ref reference) bool {
	const largestFile = 1 << 20
	if !filepath.IsLocal(file) {
		return false
	}
	if ref.isFile {
		return exists(filepath.Join(t.Top, file))
	}
	dir, err := safefile.Open(t.Top)
	if err != nil {
		return false
	}
	defer dir.Close()
	text, _ := dir.Read(file, largestFile)
	for {
		before, after, found := bytes.Cut(text, []byte(ref.name))
		last, _ := utf8.DecodeLastRune(before)
		next, _ := utf8.DecodeRune(after)
		if !found || (!consistsOf(string(last), "_") && !consistsOf(string(next), "_")) {
			return found
		}
		text = after
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// find returns a file for each reference that is in any of the commits or, if there are
// none, in the working tree.
func (t tree) find(mentions []mention, commits []string) (map[reference]string, error) {
	places := make(map[reference]string)
	var names, patterns []string
	for _, m := range mentions {
		if m.isFile {
			names = append(names, m.name)
		} else {
			patterns = append(patterns, "-e", m.name)
		}
	}
	where := commits
	if len(commits) == 0 {
		where = []string{"--untracked"}
	}
	if len(patterns) > 0 {
		options := []string{"grep", "-I", "-z", "--no-line-number", "--no-column", "--no-color", "-o", "-w", "-F"}
		matches, err := t.Git("", slices.Concat(options, patterns, where, []string{"--", ":(exclude,glob)**/.omx/**"})...)
		if err != nil {
			return nil, err
		}
		for match := range strings.Lines(matches) {
			file, word, _ := strings.Cut(strings.TrimSpace(match), "\x00")
			places[reference{name: word}] = file
		}
	}
	if len(names) == 0 {
		return places, nil
	}
	listed, err := t.list(names, commits)
	for _, name := range names {
		if i := slices.IndexFunc(listed, func(file string) bool { return strings.Contains("/"+file+"/", "/"+name+"/") }); i >= 0 {
			places[reference{name, true}] = listed[i]
		}
	}
	return places, err
}

// list returns the files whose paths have one of the names, since a note may leave out
// the folders above a file.
func (t tree) list(names, commits []string) ([]string, error) {
	pathspecs := []string{"--"}
	for _, name := range names {
		pathspecs = append(pathspecs, ":(glob)**/"+name, ":(glob)**/"+name+"/**")
	}
	if len(commits) > 0 {
		listed, err := t.Git("", slices.Concat([]string{"grep", "-l", "-z", "-e", ""}, commits, pathspecs)...)
		return git.SplitNul(strings.ReplaceAll(listed, ":", "/")), err // each has "COMMIT:" in front
	}
	listed, err := t.Git("", slices.Concat([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}, pathspecs)...)
	return slices.DeleteFunc(git.SplitNul(listed), func(file string) bool { return !exists(filepath.Join(t.Top, file)) }), err
}

// judge decides about references that are not in the project, and have never been seen there.
func (t tree) judge(mentions []mention) map[string]state {
	states := make(map[string]state)
	if len(mentions) == 0 {
		return states
	}
	var had map[reference]string
	history := t.history()
	if commits := commitsAround(history, mentions); len(commits) > 0 {
		var err error
		had, err = t.find(mentions, commits)
		if err != nil {
			return states
		}
	}
	for _, m := range mentions {
		switch {
		case had[m.reference] != "", m.isFile && isSourcePath(m.name) && !t.ignores(m.name):
			states[m.key] = gone
		case len(history) > 0 && history[0].time.After(m.written):
			states[m.key] = foreign
		default:
			states[m.key] = unseen
		}
	}
	return states
}

func (t tree) ignores(name string) bool {
	return t.Exists() && gitignore.Covers(t.Top, filepath.Join(t.root, name))
}

type commit struct {
	id   string
	time time.Time
}

// history returns the latest commits, newest first.
func (t tree) history() (commits []commit) {
	listed, _ := t.Git("", "rev-list", "--timestamp", "--max-count=500", "--first-parent", "HEAD", "--")
	for line := range strings.Lines(listed) {
		stamp, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64)
		commits = append(commits, commit{id, time.Unix(seconds, 0)})
	}
	return commits
}

// commitsAround returns HEAD, and the commits just before and after each note was written.
// For a note without a time, those are the oldest that were read.
func commitsAround(history []commit, mentions []mention) (ids []string) {
	const most, after = 12, 2
	if len(history) == 0 {
		return nil
	}
	ids = []string{history[0].id}
	for _, m := range mentions {
		before := slices.IndexFunc(history, func(c commit) bool { return c.time.Before(m.written.Truncate(time.Second)) })
		if before < 0 {
			before = len(history) - 1
		}
		for _, c := range history[max(before-after, 0) : before+1] {
			if len(ids) < most && !slices.Contains(ids, c.id) {
				ids = append(ids, c.id)
			}
		}
	}
	return ids
}
