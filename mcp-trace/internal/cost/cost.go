package cost

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
)

// By says what the rows are.
type By string

// The kinds of row.
const (
	Day     By = "day"
	Week    By = "week"
	Month   By = "month"
	Model   By = "model"
	Project By = "project"
	Session By = "session"
)

// NoSession is the row of our own model calls that no Codex session made.
const NoSession = "(no session)"

// Cost is the answer.
type Cost struct {
	Total    Sum     `json:"total"`
	By       By      `json:"by"`
	Rows     []Row   `json:"rows"`
	OwnCalls []Row   `json:"ownCalls,omitempty"` // by explore and sparkshell; they are in the total
	Unpriced []Row   `json:"unpriced,omitempty"` // by model
	Limits   []Limit `json:"rateLimits,omitempty"`
	Prices   Prices  `json:"prices"`
	TimeZone string  `json:"timeZone"`
	history.Sources
}

// Row is the sum for one day, model or the like. A week's key is the date of its Monday.
type Row struct {
	Key string `json:"key"`
	Sum
}

// Prices says where the dollars come from.
type Prices struct {
	Basis  string   `json:"basis"`
	Date   string   `json:"date"`
	Source string   `json:"source"`
	Own    []string `json:"fromConfig,omitempty"`
}

// Limit is one window of a ChatGPT plan's allowance, as Codex last saw it.
type Limit struct {
	Name        string    `json:"name"`
	Plan        string    `json:"plan,omitempty"`
	Minutes     int64     `json:"windowMinutes"`
	UsedPercent float64   `json:"usedPercent"`
	Resets      time.Time `json:"resetsAt,omitzero"`
	Seen        time.Time `json:"seenAt"`
}

type sums map[string]*Sum

func (s sums) of(key string) *Sum {
	if s[key] == nil {
		s[key] = new(Sum)
	}
	return s[key]
}

// rows returns the sums in the order of their keys.
func (s sums) rows() (rows []Row) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		rows = append(rows, Row{key, *s[key]})
	}
	return rows
}

// Cost groups the requests: periods oldest first, and anything else costliest first.
func (b *Bill) Cost(by By) *Cost {
	var projects map[string]string
	if by == Project {
		projects = b.Projects()
	}
	zone, _ := time.Now().Zone()
	cost := &Cost{By: by, Limits: b.limits(), TimeZone: zone, Prices: Prices{"API price", price.Date, price.Source, b.prices.Own}}
	rows, own, unpriced, keyOf := sums{}, sums{}, sums{}, by.keyFunc()
	var row *Sum
	var rowKey string
	for c := range b.charges(projects) {
		if key := keyOf(c); row == nil || key != rowKey {
			row, rowKey = rows.of(key), key
		}
		row.add(c)
		cost.Total.add(c)
		if c.tool != "" {
			own.of(c.tool).add(c)
		}
		if !c.priced {
			unpriced.of(c.Model).add(c)
		}
	}
	if cost.Total.Requests == 0 {
		cost.Total.USD = new(price.Dollars)
	}
	cost.Rows, cost.OwnCalls, cost.Unpriced, cost.Sources = rows.rows(), own.rows(), unpriced.rows(), b.Sources()
	if by == Model || by == Project || by == Session {
		slices.SortStableFunc(cost.Rows, func(a, b Row) int {
			return cmp.Or(cmp.Compare(b.Dollars(), a.Dollars()), cmp.Compare(b.Tokens, a.Tokens))
		})
	}
	return cost
}

func (by By) keyFunc() func(*charge) string {
	switch by {
	case Model:
		return func(c *charge) string { return c.Model }
	case Project:
		return func(c *charge) string { return c.project }
	case Session:
		return func(c *charge) string { return cmp.Or(c.session, NoSession) }
	}
	// Most requests share their day with the one before.
	var from, to int64
	var key string
	return func(c *charge) string {
		if c.Millis < from || c.Millis >= to {
			at := time.UnixMilli(c.Millis)
			start := history.DayOf(at)
			from, to, key = start.UnixMilli(), history.DayOf(start.Add(36*time.Hour)).UnixMilli(), by.period(at)
		}
		return key
	}
}

func (by By) period(at time.Time) string {
	switch by {
	case Week:
		return history.WeekOf(at).Format(time.DateOnly)
	case Month:
		return at.Format("2006-01")
	}
	return at.Format(time.DateOnly)
}

func (b *Bill) limits() (limits []Limit) {
	for _, allowance := range b.Allowances() {
		for _, window := range allowance.Windows {
			limits = append(limits, Limit{
				allowance.ID, allowance.Plan, window.Minutes, window.UsedPercent, window.Resets.Local(), allowance.Seen.Local(),
			})
		}
	}
	return limits
}
