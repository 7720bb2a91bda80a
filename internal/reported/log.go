package reported

import (
	"iter"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/parquet-go/bitpack/unsafecast"
	"golang.org/x/sync/errgroup"

	"plumbline/internal/config"
	"plumbline/internal/store"
)

const dayMs = 24 * 60 * 60 * 1000

// Log is a workspace's fetches and readings. After the first Update it reads
// only new files, and finished days of fetches are cached.
//
// Update must not run at the same time as any other method.
type Log struct {
	workspace string
	cat       *config.Catalog
	fetches   []*fetchDay // oldest first, as are readings
	readings  []*readingDay
}

// NewLog returns the Log of a workspace. It is empty until the first Update.
func NewLog(workspace string) *Log { return &Log{workspace: workspace} }

// Update reads what is new, up to now, and returns the services whose rows
// have changed. The problems name every file that is left out, new or not.
func (l *Log) Update(cat *config.Catalog, now time.Time) (changed map[string]bool, problems []error) {
	l.cat, changed = cat, map[string]bool{}
	// Fetches come first: a reading is stored before the fetch that names it.
	l.fetches, problems = follow(FetchesDir(l.workspace), l.fetches, now, changed,
		func(day store.Day) *fetchDay { return &fetchDay{DayTail: store.DayTail{Day: day}} },
		func(d *fetchDay, changed map[string]bool) { l.updateFetches(d, now, changed) })
	readings, more := follow(ReadingsDir(l.workspace), l.readings, now, changed,
		func(day store.Day) *readingDay { return &readingDay{Day: day} }, (*readingDay).read)
	l.readings = readings
	return changed, append(problems, more...)
}

// tableDay is a day of either table.
type tableDay interface {
	// outline gives the day, the services that have rows in it, and the files that were left out.
	outline() (store.Day, iter.Seq[string], []error)
}

func (d *fetchDay) outline() (store.Day, iter.Seq[string], []error) {
	return d.Day, maps.Keys(d.services), d.problems
}

func (d *readingDay) outline() (store.Day, iter.Seq[string], []error) {
	return d.Day, maps.Keys(d.services), d.problems
}

// follow updates, in parallel, each day that a table has up to now, and notes the services that changed.
func follow[D tableDay](table string, known []D, now time.Time, changed map[string]bool,
	start func(store.Day) D, update func(D, map[string]bool),
) (days []D, problems []error) {
	gone := map[string]D{}
	for _, d := range known {
		day, _, _ := d.outline()
		gone[day.Dir] = d
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	list, problems := store.Days(table)
	for _, day := range slices.DeleteFunc(list, func(d store.Day) bool { return d.Start.After(now) }) {
		d, ok := gone[day.Dir]
		if delete(gone, day.Dir); !ok {
			d = start(day)
		}
		days = append(days, d)
		group.Go(func() error {
			own := map[string]bool{}
			update(d, own)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(changed, own)
			return nil
		})
	}
	_ = group.Wait() // errors are in the days
	for _, d := range gone {
		_, services, _ := d.outline()
		for id := range services {
			changed[id] = true
		}
	}
	for _, d := range days {
		_, _, left := d.outline()
		problems = append(problems, left...)
	}
	return days, problems
}

func (l *Log) updateFetches(d *fetchDay, now time.Time, changed map[string]bool) {
	if now.UnixMilli() < d.Start.UnixMilli()+dayMs {
		d.stamp = store.Stamp{}
		d.read(now.UnixMilli(), changed)
		return
	}
	stamp := store.StampOf([]string{d.Dir}, "")
	if stamp == d.stamp {
		return
	}
	d.stamp = stamp
	path := filepath.Join(l.workspace, ".cache", "reported", filepath.Base(d.Dir))
	cached := map[string][]byte{}
	if d.services == nil && store.LoadSummary(path, stamp, &cached) {
		d.services = make(map[string]*series, len(cached)) // the first read, if one follows, starts afresh
		for id, runs := range cached {
			d.services[id], changed[id] = new(series(unsafecast.Slice[fetchRun](runs))), true
		}
		return
	}
	if d.read(now.UnixMilli(), changed); d.problems == nil {
		clear(cached)
		for id, s := range d.services {
			cached[id] = unsafecast.Slice[byte](*s)
		}
		store.SaveSummary(path, stamp, cached)
	}
}
