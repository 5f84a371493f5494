package usage

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"omx/shared/codex/rollout"
	"omx/shared/safefile"
	"omx/shared/userdir"
)

// cacheVersion must change whenever an entry's fields or a Meter's counting do.
const cacheVersion = 1

// cache has one file for each day on which logs began, so that a new request rewrites little.
// It is only an aid: whatever cannot be read or written is worked out again.
type cache struct {
	folder string // empty if the user has none
	days   map[string]*day
}

type day struct {
	entries map[string]*entry // by the log's name
	changed atomic.Bool
}

func openCache(codexHome string) *cache {
	c := &cache{days: make(map[string]*day)}
	if folder, err := userdir.Cache("trace"); err == nil {
		c.folder = filepath.Join(folder, fmt.Sprintf("v%d-%08x", cacheVersion, crc32.ChecksumIEEE([]byte(codexHome))))
	}
	return c
}

func dayName(file rollout.File) string { return cmp.Or(file.Day(), "undated") }

// entries returns one for each file, with the day that stores it. A new one has no head.
// The days forget their other logs, so files must hold all of each day's.
func (c *cache) entries(files []rollout.File) ([]*entry, []*day) {
	entries, days := make([]*entry, len(files)), make([]*day, len(files))
	stored := make(map[string]map[string]*entry)
	for i, file := range files {
		name := dayName(file)
		if c.days[name] == nil {
			c.days[name], stored[name] = &day{entries: make(map[string]*entry)}, c.load(name)
		}
		entries[i], days[i] = stored[name][file.Name], c.days[name]
		if entries[i] == nil {
			entries[i] = new(entry)
		}
		days[i].entries[file.Name] = entries[i]
	}
	for name, day := range c.days {
		day.changed.Store(len(stored[name]) > len(day.entries))
	}
	return entries, days
}

// load reads a file, which is a checksum and then JSON.
func (c *cache) load(name string) (entries map[string]*entry) {
	if c.folder == "" {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(c.folder, name))
	if err != nil || len(data) < crc32.Size {
		return nil
	}
	sum, text := binary.BigEndian.Uint32(data), data[crc32.Size:]
	if sum != crc32.ChecksumIEEE(text) || json.Unmarshal(text, &entries) != nil {
		return nil
	}
	return entries
}

// save writes the days that have changed. It neither locks nor syncs: a torn file fails its checksum.
func (c *cache) save() {
	var folder *safefile.Dir
	for name, day := range c.days {
		if c.folder == "" || !day.changed.Load() {
			continue
		}
		if folder == nil {
			_ = safefile.MkdirAll(c.folder, 0o700) // or else Open fails
			opened, err := safefile.Open(c.folder)
			if err != nil {
				return
			}
			defer opened.Close()
			folder = opened
		}
		text, err := json.Marshal(day.entries)
		if err != nil {
			continue
		}
		if file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
			_, _ = file.Write(append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(text)), text...))
			file.Close()
		}
	}
}

// prune deletes the days whose logs are all gone.
func (c *cache) prune() {
	files, _ := os.ReadDir(c.folder) // there may be no cache yet
	for _, file := range files {
		if c.days[file.Name()] == nil {
			_ = os.Remove(filepath.Join(c.folder, file.Name()))
		}
	}
}
