// Package eventlog keeps append-only, hash-chained streams of JSON Lines.
//
// A record is one line, with its keys in this order:
//
//	{"v":1,"seq":2,"time":"…","type":"…","prev":"…","sum":"…","hash":"…","salt":"…","data":{…}}
//
// sum is the SHA-256 of the salt's text followed by the data's. hash is the
// SHA-256 of the line up to the comma before "hash", and prev is the hash of the
// record before. The chain thus covers the data only through sum, and stays
// whole when a purge replaces salt and data with "purged":true.
//
// Records that stand or fall together form a group: each but the last has
// "more":true after its type. A group without its last record counts as torn.
package eventlog

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/jsondoc"
	"omx/shared/textfile"
)

const formatVersion = "1"

// Event is something to record.
type Event struct {
	Type string    // letters, digits and punctuation that JSON need not escape
	Time time.Time // now, if zero
	Data any       // encoded as JSON

	more bool
}

// Position is the end of a record, and the point from which a later read can go
// on. The zero value is the start of a stream.
type Position struct {
	Seq    int64  `json:"seq"`
	Hash   string `json:"hash"`
	Offset int64  `json:"offset"`
}

// Record is an event as it stands in a stream.
type Record struct {
	Position
	Time time.Time
	Type string
	Data jsontext.Value // nil if purged; clone it to keep it beyond the callback

	prev string
	more bool // the next record is of the same group
}

// Decode reads the record's data into value. A purged record has none, and leaves
// value as it is.
func (r Record) Decode(value any) error {
	if r.Data == nil {
		return nil
	}
	if err := jsondoc.Unmarshal(r.Data, value); err != nil {
		return fmt.Errorf("reading record %d (%s): %w", r.Seq, r.Type, err)
	}
	return nil
}

// encode returns the line that follows the record at after.
func encode(event Event, after Position) ([]byte, error) {
	data, err := jsondoc.Marshal(event.Data)
	if err != nil {
		return nil, fmt.Errorf("encoding a %s event: %w", event.Type, err)
	}
	if event.Time.IsZero() {
		event.Time = time.Now()
	}
	salt := rand.Text()
	line := fmt.Appendf(nil, `{"v":%s,"seq":%d,"time":"%s","type":%q`, formatVersion, after.Seq+1, FormatTime(event.Time), event.Type)
	if event.more {
		line = append(line, moreField...)
	}
	line = fmt.Appendf(line, `,"prev":"%s","sum":"%s"`, after.Hash, digest([]byte(salt), data))
	return fmt.Appendf(line, `,"hash":"%s","salt":"%s","data":%s}`+"\n", digest(line), salt, data), nil
}

var (
	errNotRecord = errors.New("it is not a record")
	errEdited    = errors.New("it was edited: its hash does not match")
	errNewer     = errors.New("it was written by a newer version; upgrade this program")
)

const (
	moreField = `,"more":true`
	purgedEnd = `,"purged":true}`
)

// decode checks one line by itself. The fixed key order lets it cut the line
// apart several times faster than a JSON decoder could.
func decode(line []byte) (Record, error) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(textfile.BOM)))
	fields := cutter{rest: line}
	if version := fields.next(`{"v":`, ','); !fields.failed && string(version) != formatVersion {
		if number, _ := strconv.Atoi(string(version)); number <= 0 {
			return Record{}, errNotRecord
		}
		return Record{}, errNewer
	}
	seq := fields.next(`"seq":`, ',')
	when := fields.next(`"time":"`, '"')
	kind := fields.next(`,"type":"`, '"')
	more := fields.skip(moreField)
	prev := fields.next(`,"prev":"`, '"')
	sum := fields.next(`,"sum":"`, '"')
	header := line[:len(line)-len(fields.rest)]
	hash := fields.next(`,"hash":"`, '"')

	var salt, data []byte
	if string(fields.rest) != purgedEnd {
		salt = fields.next(`,"salt":"`, '"')
		data = fields.last(`,"data":`, "}")
	}
	number, seqErr := strconv.ParseInt(string(seq), 10, 64)
	moment, timeErr := time.Parse(time.RFC3339, string(when))
	if fields.failed || seqErr != nil || timeErr != nil {
		return Record{}, errNotRecord
	}
	if headerHash := digest(header); !bytes.Equal(headerHash[:], hash) {
		return Record{}, errEdited
	}
	if data != nil {
		if dataHash := digest(salt, data); !bytes.Equal(dataHash[:], sum) {
			return Record{}, errEdited
		}
	}
	return Record{
		Position: Position{Seq: number, Hash: string(hash)},
		Time:     moment, Type: string(kind), Data: data, prev: string(prev), more: more,
	}, nil
}

// digest returns the SHA-256 of the parts, in hexadecimal.
func digest(parts ...[]byte) (text [2 * sha256.Size]byte) {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	var sum [sha256.Size]byte
	hex.Encode(text[:], hash.Sum(sum[:0]))
	return text
}

// cutter takes fields off the front of a line, and remembers any mismatch.
type cutter struct {
	rest   []byte
	failed bool
}

func (c *cutter) next(prefix string, end byte) []byte {
	rest, ok := bytes.CutPrefix(c.rest, []byte(prefix))
	length := bytes.IndexByte(rest, end)
	if !ok || length < 0 {
		c.failed = true
		return nil
	}
	c.rest = rest[length+1:]
	return rest[:length]
}

func (c *cutter) skip(optional string) (found bool) {
	c.rest, found = bytes.CutPrefix(c.rest, []byte(optional))
	return found
}

func (c *cutter) last(prefix, suffix string) []byte {
	rest, hasPrefix := bytes.CutPrefix(c.rest, []byte(prefix))
	rest, hasSuffix := bytes.CutSuffix(rest, []byte(suffix))
	c.failed = c.failed || !hasPrefix || !hasSuffix
	return rest
}
