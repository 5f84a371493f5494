package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"omx/runtimecore/table"
	"omx/shared/eventlog"
	"omx/shared/jsondoc"
)

// The cache is brought up to date once the log is this far ahead of it. Saving
// costs two syncs, and replaying so few events costs less than one.
const (
	cacheEveryEvents = 32
	cacheEveryBytes  = 128 << 10
)

const (
	rowsBucket = "rows"
	metaBucket = "meta" // holds the cache's position, under the Machine's version
	cacheWait  = 2 * time.Second
)

var errBadCache = errors.New("the cache is damaged")

// cache is the state at one position, in a B-tree on disk. Whatever is wrong with
// it, the answer is to replay the log. It implements table.Source.
type cache struct {
	db   *bolt.DB
	tx   *bolt.Tx
	rows *bolt.Bucket
	at   eventlog.Position
}

func (s *Store[S]) cacheName() string { return s.options.Name + ".cache" }

// openDB does not wait for the file's lock, because bbolt would poll for it in
// steps of 50 ms.
func (s *Store[S]) openDB(readOnly bool) (*bolt.DB, error) {
	return bolt.Open(s.cacheName(), 0o600, &bolt.Options{
		ReadOnly: readOnly, Timeout: time.Nanosecond, OpenFile: s.dir.OpenFile,
	})
}

// openCache returns nil if there is no cache that can be used.
func (s *Store[S]) openCache() *cache {
	if s.options.NoCache {
		return nil
	}
	c := &cache{}
	err := guard(func() (err error) {
		for start := time.Now(); ; time.Sleep(time.Millisecond) {
			c.db, err = s.openDB(true)
			if !errors.Is(err, bolterrors.ErrTimeout) || time.Since(start) > cacheWait {
				break
			}
		}
		if err != nil {
			return err
		}
		c.tx, err = c.db.Begin(false)
		if err != nil {
			return err
		}
		meta := c.tx.Bucket([]byte(metaBucket))
		c.rows = c.tx.Bucket([]byte(rowsBucket))
		if meta == nil || c.rows == nil {
			return errBadCache
		}
		return jsondoc.Unmarshal(meta.Get([]byte(s.machine.Version)), &c.at)
	})
	if err != nil || c.at.Seq == 0 {
		c.close()
		return nil
	}
	return c
}

func (c *cache) close() {
	if c.tx != nil {
		_ = c.tx.Rollback()
	}
	if c.db != nil {
		c.db.Close()
	}
}

// Get implements table.Source.
func (c *cache) Get(key string) (value []byte) {
	mustRead(func() { value = bytes.Clone(c.rows.Get([]byte(key))) })
	return value
}

// Keys implements table.Source.
func (c *cache) Keys(prefix string) (keys []string) {
	mustRead(func() {
		cursor, start := c.rows.Cursor(), []byte(prefix)
		for key, _ := cursor.Seek(start); bytes.HasPrefix(key, start); key, _ = cursor.Next() {
			keys = append(keys, string(key))
		}
	})
	return keys
}

// holds reports whether the cache has exactly these rows, which are sorted.
func (c *cache) holds(rows []table.Row) bool {
	return nil == guard(func() error {
		cursor := c.rows.Cursor()
		key, value := cursor.First()
		for _, row := range rows {
			if string(key) != row.Key || !bytes.Equal(value, row.Value) {
				return errBadCache
			}
			key, value = cursor.Next()
		}
		if key != nil {
			return errBadCache
		}
		return nil
	})
}

// saveCache adds tx's changes to the cache that stands at base, or writes a new
// one if base is zero. The caller holds the log's lock. A failure costs only
// time: a busy cache is left for the next writer, and a damaged one is removed.
func (s *Store[S]) saveCache(tx *Tx[S], base eventlog.Position) {
	if s.options.NoCache {
		return
	}
	if base.Seq == 0 {
		if err := s.dir.Root().Remove(s.cacheName()); err != nil && !errors.Is(err, os.ErrNotExist) {
			return
		}
	} else if _, err := s.dir.Root().Stat(s.cacheName()); err != nil {
		return // deleted meanwhile, and the changes alone are not the state
	}
	err := guard(func() error {
		db, err := s.openDB(false)
		if err != nil {
			return err
		}
		defer db.Close()
		return db.Update(func(out *bolt.Tx) error { return writeChanges(out, tx) })
	})
	if err != nil && !errors.Is(err, bolterrors.ErrTimeout) {
		_ = s.dir.Root().Remove(s.cacheName())
	}
}

func writeChanges[S any](out *bolt.Tx, tx *Tx[S]) error {
	changes, changesErr := tx.tables.Changes()
	at, atErr := jsondoc.Marshal(tx.Head)
	meta, metaErr := out.CreateBucketIfNotExists([]byte(metaBucket))
	rows, rowsErr := out.CreateBucketIfNotExists([]byte(rowsBucket))
	err := errors.Join(changesErr, atErr, metaErr, rowsErr)
	if err != nil {
		return err
	}
	rows.FillPercent = 0.8 // a rebuild inserts in order, and would leave pages half empty
	for _, row := range changes {
		if row.Value == nil {
			err = rows.Delete([]byte(row.Key))
		} else {
			err = rows.Put([]byte(row.Key), row.Value)
		}
		if err != nil {
			return err
		}
	}
	return meta.Put([]byte(tx.machine.Version), at)
}

// guard turns the panics and memory faults with which bbolt meets a damaged file
// into an error.
func guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errBadCache, cause)
		}
	}()
	return use()
}

func mustRead(read func()) {
	if err := guard(func() error { read(); return nil }); err != nil {
		panic(table.SourceError{Cause: err})
	}
}

// catchSourceError gives errBadCache for the panic that package table describes.
func catchSourceError(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case table.SourceError:
			err = errBadCache
		default:
			panic(cause)
		}
	}()
	return work()
}
