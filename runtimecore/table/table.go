// Package table holds a state machine's state as named tables of rows.
//
// A Set lives in memory, on top of an optional read-only Source. Only the rows
// that are asked for are loaded, and only those that changed are saved, so the
// cost of a command does not depend on the size of the state.
//
// Rows are values that survive a round trip through JSON. After changing one,
// Put it back. Nothing here is safe for concurrent use.
package table

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"omx/shared/jsondoc"
)

// Source gives the rows of an earlier state. A Source that cannot be read, or a
// row that cannot be decoded, shows as a panic with a SourceError, which the
// owner of the Source recovers from; state machines need no error paths for it.
type Source interface {
	// Get returns a row, or nil if there is none.
	Get(key string) []byte
	// Keys returns the keys that start with prefix.
	Keys(prefix string) []string
}

// SourceError says that a Source is damaged.
type SourceError struct{ Cause error }

// Row is a row as a Source stores it. Value is nil if the row was deleted.
type Row struct {
	Key   string
	Value []byte
}

// Set is all the tables of one state.
type Set struct {
	source Source
	tables map[string]changer // by key prefix
}

type changer interface {
	appendChanges(rows []Row) ([]Row, error)
}

// NewSet returns a Set on top of source, or an empty one if that is nil.
func NewSet(source Source) *Set {
	return &Set{source: source, tables: make(map[string]changer)}
}

// Changes returns the rows that were put or deleted, in the order of their keys.
// For a Set without a Source, that is the whole state.
func (s *Set) Changes() (rows []Row, err error) {
	for _, prefix := range slices.Sorted(maps.Keys(s.tables)) {
		rows, err = s.tables[prefix].appendChanges(rows)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// Map is a table of rows by key. Keep keys under 30 KB.
type Map[V any] struct {
	source  Source
	prefix  string
	changed map[string]*V // nil for a deleted row
}

// NewMap adds a table to set. Its name is a word that no other table there has.
func NewMap[V any](set *Set, name string) *Map[V] {
	m := &Map[V]{source: set.source, prefix: name + "/", changed: make(map[string]*V)}
	if set.tables[m.prefix] != nil {
		panic("table: two tables are named " + name)
	}
	set.tables[m.prefix] = m
	return m
}

// Get returns the row with a key, or the zero value and false.
func (m *Map[V]) Get(key string) (row V, found bool) {
	if current, ok := m.changed[key]; current != nil {
		return *current, true
	} else if ok || m.source == nil {
		return row, false
	}
	return m.load(key)
}

func (m *Map[V]) load(key string) (row V, found bool) {
	data := m.source.Get(m.prefix + key)
	if data == nil {
		return row, false
	}
	if err := jsondoc.Unmarshal(data, &row); err != nil {
		panic(SourceError{err})
	}
	return row, true
}

// Has reports whether there is a row with a key.
func (m *Map[V]) Has(key string) bool {
	_, found := m.Get(key)
	return found
}

// Put adds or replaces a row.
func (m *Map[V]) Put(key string, row V) { m.changed[key] = &row }

// Delete removes a row if it is there.
func (m *Map[V]) Delete(key string) {
	if m.source == nil {
		delete(m.changed, key)
	} else {
		m.changed[key] = nil
	}
}

// All yields every row, in the order of the keys.
func (m *Map[V]) All() iter.Seq2[string, V] { return m.Prefixed("") }

// Prefixed yields the rows whose keys start with prefix, in the order of the keys.
func (m *Map[V]) Prefixed(prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range m.keys(prefix) {
			if row, found := m.Get(key); found && !yield(key, row) {
				return
			}
		}
	}
}

func (m *Map[V]) keys(prefix string) []string {
	var keys []string
	if m.source != nil {
		for _, key := range m.source.Keys(m.prefix + prefix) {
			keys = append(keys, key[len(m.prefix):])
		}
	}
	for key := range m.changed {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// appendChanges encodes on all cores, since verifying a log encodes its whole state.
func (m *Map[V]) appendChanges(rows []Row) ([]Row, error) {
	const rowsPerTask = 4096
	first := len(rows)
	rows = slices.Grow(rows, len(m.changed))
	for _, key := range slices.Sorted(maps.Keys(m.changed)) {
		rows = append(rows, Row{Key: key})
	}
	var tasks errgroup.Group
	for part := range slices.Chunk(rows[first:], rowsPerTask) {
		tasks.Go(func() (err error) {
			for i, row := range part {
				part[i].Key = m.prefix + row.Key
				if value := m.changed[row.Key]; value != nil {
					part[i].Value, err = jsondoc.Marshal(value)
					if err != nil {
						return fmt.Errorf("encoding the row %s: %w", part[i].Key, err)
					}
				}
			}
			return nil
		})
	}
	return rows, tasks.Wait()
}

// Cell is a table with one row, such as a set of counters.
type Cell[V any] struct{ rows *Map[V] }

// NewCell adds a Cell to set, as NewMap does.
func NewCell[V any](set *Set, name string) Cell[V] { return Cell[V]{NewMap[V](set, name)} }

// Get returns the value, which is zero until it is put.
func (c Cell[V]) Get() V {
	value, _ := c.rows.Get("")
	return value
}

// Put replaces the value.
func (c Cell[V]) Put(value V) { c.rows.Put("", value) }
