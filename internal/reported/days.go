package reported

import (
	"iter"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/parquet-go/bitpack/unsafecast"
	"golang.org/x/sync/errgroup"

	"plumbline/internal/store"
)

// days holds the rows of some folders.
type days struct {
	fetches  []*fetchDay // oldest first, as are readings
	readings []*readingDay
}

// update makes d hold the rows of f up to now, and notes the services that
// changed. It keeps finished days of fetches in the folder cache, unless that is empty.
func (d *days) update(f folders, now int64, cache string, changed map[string]bool) (problems []error) {
	var more []error
	// Fetches come first: a reading is stored before the fetch that names it.
	d.fetches, problems = follow(f.fetches, d.fetches, changed,
		func(day store.Day) *fetchDay { return &fetchDay{DayTail: store.DayTail{Day: day}} },
		func(day *fetchDay, changed map[string]bool) { day.update(now, cache, changed) })
	d.readings, more = follow(f.readings, d.readings, changed,
		func(day store.Day) *readingDay { return &readingDay{Day: day} }, (*readingDay).read)
	return append(problems, more...)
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

// follow updates each listed day in parallel, carrying on from the known ones, and notes the services that changed.
func follow[D tableDay](list []store.Day, known []D, changed map[string]bool,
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
	for _, day := range list {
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

// update is read, but for a finished day that is as it was, or is in the cache.
func (d *fetchDay) update(now int64, cache string, changed map[string]bool) {
	if d.Holds(now) || cache == "" {
		d.stamp = store.Stamp{}
		d.read(now, changed)
		return
	}
	stamp := store.StampOf([]string{d.Dir}, "")
	if stamp == d.stamp {
		return
	}
	d.stamp = stamp
	path := filepath.Join(cache, filepath.Base(d.Dir))
	var ids []string
	if d.services == nil {
		if blocks, ok := store.LoadSummary(path, stamp, &ids); ok {
			d.services = make(map[string]*series, len(ids)) // the first read, if one follows, starts afresh
			for i, id := range ids {
				d.services[id], changed[id] = new(series(unsafecast.Slice[fetchRun](blocks[i]))), true
			}
			return
		}
	}
	if d.read(now, changed); d.problems == nil {
		ids = slices.Collect(maps.Keys(d.services))
		blocks := make([][]byte, len(ids))
		for i, id := range ids {
			d.services[id] = d.services[id].trimmed()
			blocks[i] = unsafecast.Slice[byte](*d.services[id])
		}
		store.SaveSummary(path, stamp, ids, blocks...)
	}
}
