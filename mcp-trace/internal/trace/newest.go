package trace

import (
	"fmt"
	"slices"

	"omx/mcp-trace/internal/activity"
	"omx/shared/fault"
)

// newest keeps the newest items that are older than a cursor, and counts them all.
type newest[T any] struct {
	limit  int
	before *activity.Key
	keyOf  func(*T) activity.Key

	items        []T
	floor        *activity.Key // anything older has lost already
	total, older int           // all items, and those before the cursor
}

// wants counts an item, and reports whether to add it.
func (n *newest[T]) wants(key activity.Key) bool {
	n.total++
	if n.before != nil && key.Compare(*n.before) >= 0 {
		return false
	}
	n.older++
	return n.floor == nil || key.Compare(*n.floor) > 0
}

func (n *newest[T]) add(item T) {
	n.items = append(n.items, item)
	if len(n.items) >= 2*n.limit+64 {
		n.floor = new(n.keyOf(&n.sorted()[0]))
	}
}

// sorted returns the items, oldest first.
func (n *newest[T]) sorted() []T {
	for i := 1; i < len(n.items); i++ {
		if n.keyOf(&n.items[i-1]).Compare(n.keyOf(&n.items[i])) > 0 {
			slices.SortFunc(n.items, func(a, b T) int { return n.keyOf(&a).Compare(n.keyOf(&b)) })
			break
		}
	}
	n.items = slices.Delete(n.items, 0, max(0, len(n.items)-n.limit))
	return n.items
}

const cursorLayout = "%x.%x.%x"

func formatCursor(key activity.Key) string {
	return fmt.Sprintf(cursorLayout, key.Millis, key.Source, key.Offset)
}

// parseCursor returns nil for an empty cursor.
func parseCursor(cursor string) (*activity.Key, error) {
	if cursor == "" {
		return nil, nil
	}
	var key activity.Key
	if _, err := fmt.Sscanf(cursor, cursorLayout, &key.Millis, &key.Source, &key.Offset); err != nil {
		return nil, fault.New(fault.InvalidInput, "cursor must be one that an earlier reply gave, not %.40q", cursor)
	}
	return &key, nil
}
