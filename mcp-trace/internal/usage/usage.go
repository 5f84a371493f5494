package usage

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"omx/mcp-trace/internal/history"
	"omx/shared/codex/rollout"
)

// Usage is the requests of the logs in a scope.
type Usage struct {
	*history.Selection
	// Partial is set if a limit on the work left some requests out.
	Partial bool

	cache   *cache
	entries map[string]*entry // by the log's name
	days    map[string]*day
}

// Read reads what the cache lacks of the logs in scope.
func Read(ctx context.Context, scope history.Scope) (*Usage, error) {
	home, files, err := history.Files(time.Time{})
	if err != nil {
		return nil, err
	}
	u := &Usage{Selection: history.NewSelection(scope), cache: openCache(home)}
	defer u.cache.save()
	u.Choose(ctx, u.heads(ctx, files, nil))
	u.cache.prune()
	if u.LacksSession() {
		return nil, u.NoSuchSession()
	}
	wanted := make([]rollout.File, len(u.Logs))
	for i, log := range u.Logs {
		wanted[i] = log.File
	}
	// The rate limits are the account's, so the newest log may have them, whatever its project.
	if len(files) > 0 && !slices.Contains(wanted, files[len(files)-1]) {
		wanted = append(wanted, files[len(files)-1])
	}
	u.count(ctx, wanted, math.MaxInt64)
	return u, ctx.Err()
}

// The limits of Glance's work. It misses a resumed session that is older than these days or logs.
const (
	glanceDays  = 60
	glanceFiles = 1500
	glanceBytes = 4 << 20
)

// Glance is a Read of the time since scope.Since that does only a little work. What
// it has read stays in the cache, so a later call gets further.
func Glance(ctx context.Context, scope history.Scope) (*Usage, error) {
	home, files, err := history.Files(scope.Since.AddDate(0, 0, -glanceDays))
	if err != nil {
		return nil, err
	}
	u := &Usage{Selection: history.NewSelection(scope), cache: openCache(home)}
	defer u.cache.save()
	written, days := make(map[string]bool), make(map[string]bool)
	for _, file := range files[max(0, len(files)-glanceFiles):] {
		if info, err := os.Stat(file.Path); err == nil && !info.ModTime().Before(scope.Since) {
			written[file.Name], days[dayName(file)] = true, true
		}
	}
	files = slices.DeleteFunc(files, func(file rollout.File) bool { return !days[dayName(file)] })
	u.Choose(ctx, u.heads(ctx, files, written))
	var wanted []rollout.File
	for _, log := range slices.Backward(u.Logs) {
		wanted = append(wanted, log.File)
	}
	u.count(ctx, wanted, glanceBytes)
	return u, ctx.Err()
}

// heads returns the logs of the files or, if only is set, of those that it names.
func (u *Usage) heads(ctx context.Context, files []rollout.File, only map[string]bool) []history.Log {
	entries, days := u.cache.entries(files)
	u.entries, u.days = make(map[string]*entry, len(files)), make(map[string]*day, len(files))
	var wanted, unread []int
	for i, file := range files {
		if only != nil && !only[file.Name] {
			continue
		}
		u.entries[file.Name], u.days[file.Name], wanted = entries[i], days[i], append(wanted, i)
		if entries[i].Head.Dir == "" {
			unread = append(unread, i)
		}
	}
	u.Each(ctx, len(unread), func(reader *rollout.Reader, n int) (err error) {
		i := unread[n]
		entries[i].Head, err = reader.ReadHead(files[i].Path)
		if entries[i].Head.Dir != "" {
			days[i].changed.Store(true)
		}
		return history.About(files[i], err)
	})
	logs := make([]history.Log, len(wanted))
	for n, i := range wanted {
		logs[n] = history.Log{File: files[i], Head: entries[i].Head}
	}
	return logs
}

// count brings the files' entries up to date, reading about limit bytes at most.
func (u *Usage) count(ctx context.Context, files []rollout.File, limit int64) {
	var left atomic.Int64
	var partial atomic.Bool
	left.Store(limit)
	u.Each(ctx, len(files), func(reader *rollout.Reader, i int) error {
		file, entry := files[i], u.entries[files[i].Name]
		info, err := os.Stat(file.Path)
		if err == nil && !entry.isCurrent(info) && !info.ModTime().Before(u.Since) {
			u.days[file.Name].changed.Store(true)
			var size int64
			size, err = entry.read(u.Watch(ctx, reader.Forward(file.Path, entry.resume(reader, file.Path, info))), info, left.Load())
			left.Add(-size)
			partial.CompareAndSwap(false, !entry.isCurrent(info))
		}
		u.NoteDamage(entry.Damaged)
		return history.About(file, err)
	})
	u.Partial = partial.Load()
}

// Requests gives a log's requests that lie in the scope's time.
func (u *Usage) Requests(log *history.Log) iter.Seq[Request] {
	return func(yield func(Request) bool) {
		for request := range u.entries[log.Name].requests() {
			if u.Covers(request.Millis) && !yield(request) {
				return
			}
		}
	}
}

// Allowances returns the latest of each rate limit, less those that fell out of use before the newest.
func (u *Usage) Allowances() []Allowance {
	const inUse = 7 * 24 * time.Hour
	latest := make(map[string]Allowance)
	var newest time.Time
	for _, entry := range u.entries {
		allowance := entry.Allowance
		allowance.ID = cmp.Or(allowance.ID, "codex") // older logs have only that one, and no name for it
		if allowance.Seen.After(latest[allowance.ID].Seen) {
			latest[allowance.ID] = allowance
		}
		if allowance.Seen.After(newest) {
			newest = allowance.Seen
		}
	}
	all := slices.SortedFunc(maps.Values(latest), func(a, b Allowance) int { return cmp.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(all, func(a Allowance) bool { return newest.Sub(a.Seen) > inUse })
}
