package reported

import (
	"path/filepath"
	"slices"
	"sort"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/store"
)

const dayMs = 24 * 60 * 60 * 1000

// Log is a workspace's fetches and readings. Months that lie wholly before the
// recent days are in its archive. Of the rest, it reads only new files after
// the first Update, and caches finished days of fetches.
//
// Update must not run at the same time as any other method.
type Log struct {
	workspace string
	freshness int64 // of a fetch, in milliseconds
	archive   archive
	recent    days
}

// NewLog returns the Log of a workspace. It is empty until the first Update.
func NewLog(workspace string) *Log { return &Log{workspace: workspace} }

// Update reads what is new, up to now, and returns the services whose rows
// have changed. The problems name every file that is left out, new or not.
func (l *Log) Update(cat *config.Catalog, now time.Time) (changed map[string]bool, problems []error) {
	l.freshness, changed = cat.Freshness(cat.Feeds.Interval).Milliseconds(), map[string]bool{}
	var all folders
	var strays []error
	all.fetches, problems = store.Days(FetchesDir(l.workspace))
	all.readings, strays = store.Days(ReadingsDir(l.workspace))
	begun, _ := all.cut(now.Add(time.Nanosecond))
	old, recent := begun.cut(monthOf(now.AddDate(0, 0, -RecentDays)))

	cache := filepath.Join(l.workspace, ".cache", "reported")
	l.archive.update(old, cat, l.freshness, cache, changed)
	return changed, slices.Concat(problems, strays, l.archive.problems, l.recent.update(recent, now.UnixMilli(), cache, changed))
}

// folders are some days of the two tables, oldest first.
type folders struct{ fetches, readings []store.Day }

// cut parts the days that start before t from the rest.
func (f folders) cut(t time.Time) (before, after folders) {
	count := func(days []store.Day) int {
		return sort.Search(len(days), func(i int) bool { return !days[i].Start.Before(t) })
	}
	m, n := count(f.fetches), count(f.readings)
	return folders{f.fetches[:m], f.readings[:n]}, folders{f.fetches[m:], f.readings[n:]}
}

// start is that of the first day. There must be one.
func (f folders) start() time.Time {
	return slices.MinFunc(slices.Concat(f.fetches, f.readings), func(a, b store.Day) int { return a.Start.Compare(b.Start) }).Start
}

func monthOf(t time.Time) time.Time {
	year, month, _ := t.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}
