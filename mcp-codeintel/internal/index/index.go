// Package index searches the symbols of a whole code base. It parses only the
// files whose bytes can match, and remembers a file only while it is unchanged.
package index

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/files"
	"omx/shared/outline"
)

// Index remembers the code base that was searched last. The zero value is ready.
type Index struct {
	// ReadAhead makes a search go on, once it has answered, to parse the files
	// that it passed over. That suits a server, which will be asked again.
	ReadAhead bool

	recent recent

	mu        sync.Mutex
	root      string
	entries   map[string]*entry
	stopAhead func()
}

// Result is the matches of a search, best first.
type Result struct {
	Backends    []string
	Exact       bool     // parsers read every match, and no file was left out
	Unread      []string // files and folders that were too large or could not be read
	Unexplained []string // as path:line, where the name may have a definition that no reader saw

	tree    files.Tree
	entries []*entry // beside tree.Files
	hits    []hit
}

type hit struct{ rank, file, record uint32 }

// Len is the number of matches.
func (r Result) Len() int { return len(r.hits) }

// Slice returns up to limit matches from offset on.
func (r Result) Slice(offset, limit int) []Symbol {
	hits := r.hits[min(max(offset, 0), len(r.hits)):]
	var all []Symbol
	for _, h := range hits[:min(limit, len(hits))] {
		all = append(all, r.entries[h.file].symbol(r.tree.Files[h.file], int(h.record)))
	}
	return all
}

// Search finds the symbols below root that match q.
func (x *Index) Search(ctx context.Context, w *workspace.Workspace, root string, q Query) (Result, error) {
	if q.Name == "" {
		return Result{}, fault.New(fault.InvalidInput, "the name to look for is empty")
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.stopAhead != nil {
		x.stopAhead()
		x.stopAhead = nil
	}
	tree, err := w.Files(ctx, root, func(path string) bool { return outline.Language(path) != "" })
	if err != nil {
		return Result{}, err
	}
	if x.root != root {
		x.root, x.entries = root, nil
	}
	result := Result{tree: tree, entries: x.current(tree)}
	unread, err := fill(ctx, tree, result.entries, func(string) bool { return true }, q.mayOccurIn)
	x.remember(tree, result.entries)
	if err != nil {
		return Result{}, err
	}
	result.Unread = slices.Concat(unread, tree.Unreadable)
	result.match(q)
	if err := result.findUnexplained(ctx, q); err != nil {
		return Result{}, err
	}
	if x.ReadAhead {
		x.readAhead(tree, slices.Clone(result.entries))
	}
	return result, nil
}

// current returns, beside each file, its entry if that still holds.
func (x *Index) current(tree files.Tree) []*entry {
	entries := make([]*entry, len(tree.Files))
	var running sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		running.Go(func() {
			for i := worker; i < len(entries); i += workers {
				e := x.entries[tree.Files[i]]
				if e == nil || !e.settled {
					continue
				}
				if stamp, _ := source.StampOf(filepath.Join(tree.Root, tree.Files[i])); stamp == e.stamp {
					entries[i] = e
				}
			}
		})
	}
	running.Wait()
	return entries
}

func (x *Index) remember(tree files.Tree, entries []*entry) {
	x.entries = make(map[string]*entry, len(entries))
	for i, e := range entries {
		if e != nil {
			x.entries[tree.Files[i]] = e
		}
	}
}

// fill parses the files that have no entry, if their path and content are wanted.
func fill(ctx context.Context, tree files.Tree, entries []*entry, wantPath func(string) bool, wantContent func([]byte) bool) ([]string, error) {
	missing := files.Tree{Root: tree.Root}
	var places []int
	for i, e := range entries {
		if e == nil && wantPath(tree.Files[i]) {
			missing.Files, places = append(missing.Files, tree.Files[i]), append(places, i)
		}
	}
	began := time.Now()
	return ReadAll(ctx, missing, wantContent, func(i int, content []byte) {
		file := source.New(filepath.Join(tree.Root, missing.Files[i]), content)
		if list, ok := symbols.OfMatching(file, wantContent); ok {
			entries[places[i]] = newEntry(file, list, began)
		}
	})
}

// readAhead works until the next search stops it, on the cheapest files first.
func (x *Index) readAhead(tree files.Tree, entries []*entry) {
	// A grammar cannot be stopped within a file, and the next search would wait for it.
	const maxTime, maxGrammarSize = 10 * time.Second, 128 << 10
	ctx, cancel := context.WithTimeout(context.Background(), maxTime)
	var running sync.WaitGroup
	running.Go(func() {
		isCheap := func(path string) bool { return symbols.BackendFor(outline.Language(path)) != symbols.TreeSitter }
		_, _ = fill(ctx, tree, entries, isCheap, func([]byte) bool { return true }) // the next search reports what is unread
		_, _ = fill(ctx, tree, entries, func(path string) bool { return !isCheap(path) }, func(text []byte) bool { return len(text) <= maxGrammarSize })
	})
	x.stopAhead = func() {
		cancel()
		running.Wait()
		x.remember(tree, entries)
	}
}

func (r *Result) match(q Query) {
	r.Exact = len(r.Unread) == 0
	for file, e := range r.entries {
		if e == nil || !strings.Contains(e.names, q.lowerName) {
			continue
		}
		before := len(r.hits)
		r.matchFile(q, file)
		if len(r.hits) > before {
			r.Exact = r.Exact && e.exact
			r.addBackend(e.backend)
		}
	}
	for i := 0; len(r.hits) == 0 && i < len(r.tree.Files); i++ { // "none" comes from every reader
		if language := outline.Language(r.tree.Files[i]); language != "" {
			backend := symbols.BackendFor(language)
			r.Exact = r.Exact && backend != symbols.Patterns
			r.addBackend(backend)
		}
	}
	slices.Sort(r.Backends)
	slices.SortFunc(r.hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.file, b.file), cmp.Compare(a.record, b.record))
	})
}

func (r *Result) addBackend(backend string) {
	if !slices.Contains(r.Backends, backend) {
		r.Backends = append(r.Backends, backend)
	}
}

func (r *Result) matchFile(q Query, file int) {
	e, path := r.entries[file], r.tree.Files[file]
	fullPath := filepath.Base(r.tree.Root) + "/" + path
	standing := Standing(path)
	i := -1
	for lowerName := range strings.SplitSeq(e.names, "\n") {
		i++
		if !strings.Contains(lowerName, q.lowerName) {
			continue
		}
		d := e.symbol(path, i).Definition
		closeness := q.closeness(d.Name, lowerName)
		switch {
		case q.Names(fullPath, d):
			closeness = 0
		case q.whole:
			continue
		case q.Container == "", isWithin(q.Container, fullPath, d.Container),
			strings.HasSuffix(strings.ToLower(d.Container), q.lowerContainer):
			closeness = max(closeness, 1)
		default:
			continue
		}
		r.hits = append(r.hits, hit{rank(closeness, standing, d), uint32(file), uint32(i)})
	}
}

// rank packs the reasons for an order into one number, the weightiest first.
func rank(closeness, standing int, d outline.Definition) uint32 {
	minor := 0
	if d.Kind == outline.Variable || d.Kind == outline.Property || d.Kind == outline.Impl {
		minor = 1
	}
	return uint32(closeness<<16 | standing<<12 | minor<<8 | min(len(d.Name), 255))
}
