package store

import (
	"math"
	"slices"
)

// DayTail follows one day's files as they stood at a moment: its reader leaves
// out later rows, by passing all times through Admit. It starts again when the
// moment moves back past a row that was let in, or on past one that was not.
type DayTail struct {
	Day
	tail                  Tail
	now, latest, withheld int64 // what was read holds while latest <= now < withheld
}

// Read is Tail.Read as of now, in Unix milliseconds. Its first call restarts.
func (d *DayTail) Read(now int64, restart func(), read func(*Reader) error) (problems []error) {
	again := func() {
		d.latest, d.withheld = 0, math.MaxInt64
		restart()
	}
	if d.now = now; now < d.latest || now >= d.withheld {
		d.tail = Tail{}
		again()
	}
	return d.tail.Read([]string{d.Dir}, again, read)
}

// Admit counts how many of some times, which are in order, are not later than now.
func (d *DayTail) Admit(times []int64) int {
	n := len(times)
	if times[n-1] > d.now {
		n, _ = slices.BinarySearch(times, d.now+1)
		d.withheld = min(d.withheld, times[n])
	}
	if n > 0 {
		d.latest = max(d.latest, times[n-1])
	}
	return n
}

// Holds reports whether a time, in Unix milliseconds, falls within the day.
func (d *DayTail) Holds(at int64) bool {
	return uint64(at-d.Start.UnixMilli()) < uint64(dayLength.Milliseconds())
}
