package measured

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"plumbline/internal/config"
	"plumbline/internal/store"
)

const longestInterval = int32(config.MaxInterval / time.Second)

// Log is a workspace's measurements, summed up a period at a time. Today and
// yesterday stay open, so that only their new files are read. Earlier periods
// are read whole when their files change, and cached in between.
//
// Update must not run at the same time as any other method.
type Log struct {
	workspace string
	cat       *config.Catalog
	intervals *intervals
	regions   []string  // the catalog's, then any others that have rows
	periods   []*period // oldest first
	visits    []Visits
}

// NewLog returns the Log of a workspace. It is empty until the first Update.
func NewLog(workspace string) *Log { return &Log{workspace: workspace} }

// Update reads what is new, up to now, and returns the services whose rows
// have changed. The problems name every file that is left out, new or not.
func (l *Log) Update(cat *config.Catalog, now time.Time) (changed map[string]bool, problems []error) {
	recount := cat != l.cat
	if recount {
		l.cat, l.intervals = cat, catalogIntervals(cat)
	}
	found, problems := l.listPeriods(dayNumber(now))

	changed = map[string]bool{}
	for _, old := range l.periods {
		if d := found[old.number]; d != nil && d.continues(old, l.intervals) {
			found[old.number] = old
			continue
		}
		recount = true
		for _, k := range old.keys {
			changed[k.Service] = true
		}
	}
	l.periods = slices.SortedFunc(maps.Values(found), func(a, b *period) int { return cmp.Compare(a.number, b.number) })

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range slices.Backward(l.periods) { // the recent ones take longest
		group.Go(func() error { d.update(l.workspace, l.intervals, now); return nil })
	}
	_ = group.Wait() // errors are in the periods

	for _, d := range l.periods {
		problems = append(problems, d.problems...)
		for _, k := range d.changed {
			changed[k.Service] = true
		}
		recount = recount || d.age == yesterday && len(d.changed) > 0
	}
	if recount {
		l.visits = l.countVisits(cat, dayNumber(now)-1)
	}
	return changed, problems
}

// listPeriods finds the regions, and returns their periods up to a day, unread.
func (l *Log) listPeriods(last int64) (periods map[int64]*period, problems []error) {
	root := filepath.Dir(Dir(l.workspace, ""))
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		problems = append(problems, err)
	}
	periods, l.regions = map[int64]*period{}, nil
	for _, e := range entries {
		path := filepath.Join(root, e.Name())
		region, ok := strings.CutPrefix(e.Name(), "region=")
		if !ok {
			if strings.HasPrefix(e.Name(), "day=") || filepath.Ext(path) == ".parquet" {
				problems = append(problems, fmt.Errorf("%s: not read; rows belong in region=ID/day=YYYY-MM-DD", path))
			}
			continue
		}
		if len(l.regions) == maxRegions {
			problems = append(problems, fmt.Errorf("%s: not read; the limit is %d regions", path, maxRegions))
			continue
		}
		l.regions = append(l.regions, region)
		list, strays := store.Days(path)
		problems = append(problems, strays...)
		for _, day := range list {
			if n := dayNumber(day.Start); n > 0 && n <= last {
				first, age := periodOf(day.Start, last)
				if periods[first] == nil {
					periods[first] = &period{number: first, age: age}
				}
				periods[first].folders = append(periods[first].folders, &folder{region: region, day: store.DayTail{Day: day}, age: age})
			}
		}
	}
	position := func(id string) uint {
		return uint(slices.IndexFunc(l.cat.Regions, func(r config.Region) bool { return r.ID == id }))
	}
	slices.SortStableFunc(l.regions, func(a, b string) int { return cmp.Compare(position(a), position(b)) })
	return periods, problems
}

// recentTrack returns a track of today or yesterday, or nil.
func (l *Log) recentTrack(number int64, region string, k key) *track {
	for _, d := range l.periods[max(len(l.periods)-2, 0):] {
		for _, f := range d.folders {
			if d.number == number && f.region == region {
				return f.tracks[k]
			}
		}
	}
	return nil
}

// intervals are the catalog's, in seconds, for rows that do not give their own.
type intervals struct {
	id      string // equal for equal contents
	byCheck map[key]int32
}

func catalogIntervals(cat *config.Catalog) *intervals {
	in := &intervals{byCheck: map[key]int32{}}
	sum := sha256.New()
	for _, svc := range cat.Services {
		for _, c := range svc.Checks {
			in.byCheck[key{svc.ID, c.ID}] = int32(c.Interval / time.Second)
			_, _ = fmt.Fprintln(sum, svc.ID, c.ID, c.Interval)
		}
	}
	in.id = string(sum.Sum(nil))
	return in
}

// of may return anything for a check that the catalog lacks, as it is never shown.
func (in *intervals) of(k key) int32 { return cmp.Or(in.byCheck[k], 60) }

func dayNumber(t time.Time) int64 { return t.Unix() / daySeconds }

func fromUnix(s int64) time.Time { return store.FromMillis(s * 1000) }
