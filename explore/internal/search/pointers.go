package search

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"omx/shared/files"
)

// maxPointers is how many paths of a question count. A runaway recursion prints thousands.
const maxPointers = 400

// pointer is a place that the question spells out: a path, a module, or a frame of a stack trace.
type pointer struct {
	names []string // of the path, or of the module and what follows it
	kind  signal   // spelledPath, spelledModule or frame
	line  int      // 0 if none is given
	// For a frame:
	trace   int    // which of the question's traces, from 1
	outward bool   // the trace starts at the innermost call
	context string // the text that names the frame's function
}

// target is a pointer to one file.
type target struct {
	*pointer
	strength float64 // from 0 to 1
}

const (
	pathPattern = `((?:[\pL\pN_.@+-]*[/\\])*[\pL\pN_.@+-]*[\pL\pN_]\.[A-Za-z]\w*|(?:[\w.-]+/)+\w+)\b` +
		"(?:(?::|#L|\\(|[\"`]?,? (?:at |on )?line )(\\d+))?"
	modulePattern = `\w+(?:(?:\.|::)\w+)+`
	// Python prints the innermost call last. Go, JavaScript, Java, Rust and Ruby print it first.
	inwardPattern   = `^\s*File \S|^\S+\.py(:\d+:| in )`
	outwardPattern  = "^\\s*(at|from) \\S.*:\\d|^\\s+\\S+\\.go:\\d+( \\+0x\\w+)?\\s*$|:\\d+:in [`']|panicked at"
	newTracePattern = `Traceback|^goroutine \d|^Caused by|stack backtrace`
)

func pointersIn(question string) (found []pointer) {
	paths, modules := regexp.MustCompile(pathPattern), regexp.MustCompile(modulePattern)
	inward, outward, newTrace := regexp.MustCompile(inwardPattern), regexp.MustCompile(outwardPattern), regexp.MustCompile(newTracePattern)
	trace, previous := 1, ""
	seen := map[string]bool{}
	for text := range strings.Lines(question) {
		if newTrace.MatchString(text) {
			trace++
		}
		here := pointer{kind: spelledPath}
		if inward.MatchString(text) {
			here = pointer{kind: frame, trace: trace, context: text}
		} else if outward.MatchString(text) {
			here = pointer{kind: frame, trace: trace, outward: true, context: text}
			if !strings.Contains(text, "(") { // Go and Rust name the function on the line above
				here.context += previous
			}
		}
		for _, groups := range paths.FindAllStringSubmatch(text, -1) {
			p := here
			p.names = strings.FieldsFunc(groups[1], func(r rune) bool { return r == '/' || r == '\\' })
			p.names = slices.DeleteFunc(p.names, func(name string) bool { return name == "." || name == ".." })
			p.line, _ = strconv.Atoi(groups[2])
			p.context = strings.ReplaceAll(p.context, groups[1], "")
			if key := groups[0] + p.context; !seen[key] {
				seen[key] = true
				found = append(found, p)
			}
		}
		for _, module := range modules.FindAllString(text, -1) {
			if here.kind != frame && !seen[module+"::"] && !files.IsCode(module) {
				seen[module+"::"] = true
				found = append(found, pointer{names: strings.FieldsFunc(module, func(r rune) bool { return !isNameRune(r) }), kind: spelledModule})
			}
		}
		previous = text
	}
	return found[:min(len(found), maxPointers)]
}

// follow gives each file the pointers that lead to it.
func (s *searcher) follow(all []*candidate) {
	const doubtful = 0.25
	if len(s.query.pointers) == 0 {
		return
	}
	byName := map[string][]*candidate{}
	for _, c := range all {
		byName[path.Base(c.path)] = append(byName[path.Base(c.path)], c)
		if c.isCode {
			byName[moduleName(c.path)+"::"] = append(byName[moduleName(c.path)+"::"], c)
		}
	}
	// Walking each trace from its innermost call, a frame counts less than the one before.
	ordered := make([]*pointer, 0, len(s.query.pointers))
	for i := range s.query.pointers {
		if p := &s.query.pointers[i]; p.outward {
			ordered = append(ordered, p)
		} else {
			ordered = slices.Insert(ordered, 0, p)
		}
	}
	depths := map[int]float64{}
	for _, p := range ordered {
		matches := resolve(p, byName)
		if len(matches) == 0 {
			continue
		}
		strength := 1 / float64(len(matches))
		if p.mayMeanAnother(filepath.Base(s.tree.Root), matches[0].path) {
			strength *= doubtful
		}
		if p.kind == frame {
			strength /= 1 + depths[p.trace]
			if matches[0].role == files.Source {
				depths[p.trace]++
			}
		}
		for _, c := range matches {
			c.targets = append(c.targets, target{p, strength})
		}
	}
}

// mayMeanAnother holds if a file at the top has only its name in common with a longer
// path, which may as well lead into a library.
func (p *pointer) mayMeanAnother(rootName, file string) bool {
	return p.kind != spelledModule && !strings.Contains(file, "/") && len(p.names) > 1 && p.names[len(p.names)-2] != rootName
}

// resolve returns the files that fit a pointer best. A path may have been written on
// another machine, or only in part, so paths are compared from their ends.
func resolve(p *pointer, byName map[string][]*candidate) []*candidate {
	if p.kind == spelledModule {
		for end := len(p.names); end >= 2; end-- {
			if found := longestEnding(p.names[:end], byName[p.names[end-1]+"::"], modulePath); found != nil {
				return found
			}
		}
		return nil
	}
	name := p.names[len(p.names)-1]
	found := longestEnding(p.names, byName[name], filePath)
	if stem, isScript := strings.CutSuffix(name, ".js"); isScript && (found == nil || found[0].role == files.Generated) {
		if sources := byName[stem+".ts"]; sources != nil {
			p.line = 0 // it is one of the compiled file
			return sources
		}
	}
	return found
}

func filePath(c *candidate) []string { return strings.Split(c.path, "/") }

func modulePath(c *candidate) []string {
	names := slices.DeleteFunc(strings.Split(path.Dir(c.path), "/"), func(name string) bool { return name == "src" })
	if moduleName(c.path) == fileStem(c.path) {
		names = append(names, fileStem(c.path))
	}
	return names
}

func longestEnding(written []string, among []*candidate, namesOf func(*candidate) []string) (best []*candidate) {
	longest := 0
	for _, c := range among {
		names, shared := namesOf(c), 0
		for shared < min(len(names), len(written)) && names[len(names)-1-shared] == written[len(written)-1-shared] {
			shared++
		}
		isWhole := shared == len(names)
		if shared < 2 && shared < len(written) && !isWhole {
			continue // only the name is the same, as with a library's utils.py
		}
		fit := 2 * shared
		if isWhole {
			fit++
		}
		if fit > longest {
			best, longest = nil, fit
		}
		if fit == longest {
			best = append(best, c)
		}
	}
	return best
}
