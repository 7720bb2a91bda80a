package reported

import (
	"slices"
	"sort"
	"sync"
	"time"

	"plumbline/internal/store"
)

// slackMs is how far a fetch may be from where its Run puts it.
const slackMs = 500

// Run is Count fetches, about Step apart. Times are Unix milliseconds.
type Run struct {
	First, Last int64
	Count, Step int32
}

// at is the time of the run's nth fetch.
func (r Run) at(n int) int64 {
	if n == int(r.Count)-1 {
		return r.Last
	}
	return r.First + int64(n)*int64(r.Step)
}

// extend adds the later fetches that keep to the run's step, and returns how many did.
// The second of a run may correct the step.
func (r *Run) extend(times []int64) int {
	step := int64(r.Step)
	if gap := times[0] - r.Last; r.Count == 1 && max(gap-step, step-gap) >= slackMs {
		step = min(gap, dayMs)
	}
	slack := min(slackMs, step/2) // so that they are in order
	n := store.OnBeat(times, r.First+int64(r.Count)*step-slack, step, 2*slack)
	if n > 0 {
		r.Last, r.Count, r.Step = times[n-1], r.Count+int32(n), int32(step)
	}
	return n
}

// Runs is a series of fetches, oldest first.
type Runs []Run

// First is the time of the first fetch from from up to to, if there was one.
func (rs Runs) First(from, to time.Time) (time.Time, bool) {
	i := sort.Search(len(rs), func(i int) bool { return rs[i].Last >= from.UnixMilli() })
	if i == len(rs) {
		return time.Time{}, false
	}
	n := sort.Search(int(rs[i].Count), func(n int) bool { return rs[i].at(n) >= from.UnixMilli() })
	first := store.FromMillis(rs[i].at(n))
	return first, first.Before(to)
}

// fetchRun is fetches of a feed's current address that had one result.
type fetchRun struct {
	Run
	result
}

// series is one feed's fetches on one day.
type series []fetchRun

// roomySeries holds empty ones that have grown before.
var roomySeries = sync.Pool{New: func() any { return new(series) }}

// trimmed returns a copy with no room to spare, and ends the life of s.
func (s *series) trimmed() *series {
	defer roomySeries.Put(s)
	runs := slices.Clone(*s)
	*s = (*s)[:0]
	return &runs
}

// add takes in fetches, and fails at the first that does not come after all those before.
func (s *series) add(res result, times []int64) (inOrder bool) {
	for len(times) > 0 {
		next := fetchRun{Run{First: times[0], Last: times[0], Count: 1}, res}
		if len(*s) > 0 {
			last := &(*s)[len(*s)-1]
			if next.First <= last.Last {
				return false
			}
			if last.result == res {
				if n := last.extend(times); n > 0 {
					times = times[n:]
					continue
				}
			}
			next.Step = int32(last.Last-last.First) / max(last.Count-1, 1) // the best guess
		}
		*s, times = append(*s, next), times[1:]
	}
	return true
}
