package measured

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"plumbline/internal/store"
)

// age decides how much is kept of a day's rows.
type age int

const (
	today     age = iota // with every timing, by the hour
	yesterday            // the same, and when each request left
	earlier              // with percentiles for the day
	archived             // outcomes only, and summed up with the rest of its month
)

func (a age) recent() bool { return a <= yesterday }

// timings is how many of a row's timings are read.
func (a age) timings() int { return [...]int{timings, timings, 1, 0}[a] }

// period is all regions' rows for one day, or for a month that lies wholly before the recent days.
type period struct {
	number  int64 // of its first day, since 1970
	age     age
	folders []*folder // by region, and then day
	stamp   store.Stamp
	*summary
	problems []error
	changed  []key // by the latest update
}

// periodOf returns the first day of the period that a day belongs to, as of the day numbered now.
func periodOf(day time.Time, now int64) (first int64, _ age) {
	month := day.AddDate(0, 0, 1-day.Day())
	if dayNumber(month.AddDate(0, 1, 0)) <= now-RecentDays {
		return dayNumber(month), archived
	}
	return dayNumber(day), min(age(now-dayNumber(day)), earlier)
}

// continues reports whether what was read of old can serve for p.
func (p *period) continues(old *period, in *intervals) bool {
	return p.age == old.age && old.fits(in) &&
		slices.EqualFunc(p.folders, old.folders, func(a, b *folder) bool { return a.day.Day == b.day.Day })
}

func (s *summary) fits(in *intervals) bool { return s.assumed == "" || s.assumed == in.id }

func (p *period) update(workspace string, in *intervals, now time.Time) {
	p.changed = nil
	if p.age.recent() {
		p.read(in, now)
		return
	}
	var dirs []string
	for _, f := range p.folders {
		dirs = append(dirs, f.day.Dir)
	}
	stamp := store.StampOf(dirs, strconv.Itoa(int(p.age)))
	if stamp == p.stamp {
		return
	}
	old := p.summary
	cache := func(day int64) string {
		return filepath.Join(workspace, ".cache", "measured", fromUnix(day*daySeconds).Format(time.DateOnly))
	}
	if cached := loadSummary(cache(p.number), stamp); cached != nil && cached.fits(in) {
		p.summary, p.problems = cached, nil
	} else {
		p.summary = nil
		p.read(in, now)
		for _, f := range p.folders {
			if f.forget(); p.age == archived {
				_ = os.Remove(cache(dayNumber(f.day.Start))) // if the day had one of its own
			}
		}
		if len(p.problems) == 0 {
			p.save(cache(p.number), stamp)
		}
	}
	if p.changed = p.keys; old != nil {
		p.changed = slices.Concat(p.keys, old.keys)
	}
	p.stamp = stamp
}

func (p *period) read(in *intervals, now time.Time) {
	p.problems = nil
	for _, f := range p.folders {
		f.intervals = in
		p.problems = append(p.problems, f.read(now.UnixMilli(), func(k key) { p.changed = append(p.changed, k) })...)
		for k, t := range f.tracks {
			if t.changed {
				p.changed, t.changed = append(p.changed, k), false
			}
		}
	}
	if p.summary == nil || len(p.changed) > 0 {
		p.summary = summarise(p.folders, p.number)
	}
}
