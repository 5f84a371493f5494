// Package usage reads the token counts of Codex's logs, through a cache in the
// user's cache folder. The cache holds counts, ids and folder names, and no text
// of any session. It may be deleted at any time.
package usage

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"omx/shared/codex/rollout"
)

// Request is what one request used.
type Request struct {
	Millis int64
	Tariff
	Tokens rollout.Tokens
}

// Tariff is what sets a request's price.
type Tariff struct {
	Model string `json:"model"`
	Tier  string `json:"tier,omitempty"`
}

// Allowance is the rate limits as a request last saw them.
type Allowance struct {
	Seen time.Time
	rollout.Limits
}

// entry is what is known of one log.
type entry struct {
	Head      rollout.Head
	Size      int64
	Modified  int64 // in Unix nanoseconds; 0 until the log has been read to its end
	Damaged   int
	Allowance Allowance `json:",omitzero"`

	// Where reading goes on once the log has grown: after the record at Last, if that is unchanged.
	Meter    rollout.Meter `json:",omitzero"`
	Last     int64
	Checksum uint32

	Tariffs []Tariff
	Counts  []byte // countsPerRequest varints for each request
	Latest  int64  // the time of the last request, from which the next one's is counted
}

// The order is: milliseconds since the request before, tariff, input, cached, cache write, output, reasoning.
const countsPerRequest = 7

func (e *entry) isCurrent(info fs.FileInfo) bool {
	return e.Size == info.Size() && e.Modified == info.ModTime().UnixNano()
}

func (e *entry) addRequest(tokens rollout.Tokens) {
	tariff, millis := Tariff{e.Meter.Model, e.Meter.Tier}, max(0, e.Meter.Now.UnixMilli())
	index := slices.Index(e.Tariffs, tariff)
	if index < 0 {
		index, e.Tariffs = len(e.Tariffs), append(e.Tariffs, tariff)
	}
	for _, count := range [countsPerRequest]int64{
		millis - e.Latest, int64(index), tokens.Input, tokens.Cached, tokens.CacheWrite, tokens.Output, tokens.Reasoning,
	} {
		e.Counts = binary.AppendVarint(e.Counts, count)
	}
	e.Latest = millis
}

func (e *entry) requests() iter.Seq[Request] {
	return func(yield func(Request) bool) {
		var millis int64
		for rest := e.Counts; len(rest) > 0; {
			var counts [countsPerRequest]int64
			for i := range counts {
				var size int
				counts[i], size = binary.Varint(rest)
				rest = rest[size:]
			}
			millis += counts[0]
			tokens := rollout.Tokens{Input: counts[2], Cached: counts[3], CacheWrite: counts[4], Output: counts[5], Reasoning: counts[6]}
			tokens.Total = tokens.Input + tokens.Output
			if !yield(Request{millis, e.Tariffs[counts[1]], tokens}) {
				return
			}
		}
	}
}

// resume returns where to read on. It forgets what was read unless the log has only grown.
func (e *entry) resume(reader *rollout.Reader, path string, info fs.FileInfo) int64 {
	grown := info.Size() > e.Size || (info.Size() == e.Size && e.Modified == 0)
	if grown && e.Checksum != 0 {
		for record, err := range reader.Forward(path, e.Last) {
			if err == nil && checksumOf(record) == e.Checksum {
				return record.End
			}
			break
		}
	}
	if e.Checksum != 0 {
		*e = entry{} // its head too, which the next run reads again
	}
	return 0
}

// read takes records until they end or it has had limit bytes, and returns how many it had.
func (e *entry) read(records rollout.Records, info fs.FileInfo, limit int64) (size int64, _ error) {
	var usage rollout.Usage // the latest; its limits are decoded once, at the end
	var seen time.Time
	defer func() {
		e.noteLimits(usage, seen)
		e.Counts = slices.Clone(e.Counts) // without the spare room, since every log's stay in memory
	}()
	e.Size, e.Modified = info.Size(), 0
	for record, err := range records {
		if err != nil || size >= limit {
			return size, err
		}
		if record.Unfinished() {
			break
		}
		reading := e.Meter.Add(record)
		if reading.Spent.Total > 0 {
			e.addRequest(reading.Spent)
		}
		switch {
		case record.Kind == rollout.KindDamaged, record.Kind == rollout.KindUsage && !record.Valid():
			e.Damaged++
		case reading.Copied:
		case record.Kind == rollout.KindUsage && reading.Usage.HasLimits():
			usage, seen = reading.Usage, e.Meter.Now
		}
		e.Last, e.Checksum = record.Offset, checksumOf(record)
		size += record.End - record.Offset
	}
	e.Modified = info.ModTime().UnixNano()
	return size, nil
}

// checksumOf covers a record's start, which has its time.
func checksumOf(record *rollout.Record) uint32 {
	return crc32.ChecksumIEEE(record.Line[:min(len(record.Line), 64)]) + uint32(len(record.Line))
}

func (e *entry) noteLimits(usage rollout.Usage, seen time.Time) {
	if usage.HasLimits() {
		limits := usage.Limits()
		limits.ID, limits.Plan, limits.Reached = strings.Clone(limits.ID), strings.Clone(limits.Plan), strings.Clone(limits.Reached)
		e.Allowance = Allowance{seen, limits}
	}
}
