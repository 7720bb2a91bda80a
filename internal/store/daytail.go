package store

import (
	"math"
	"slices"
)

// DayTail follows one day's files as they stood at a moment: its reader leaves
// out later rows, by passing all times through Admit or AdmitInOrder. It starts again when the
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

// Admit reports whether a time is not later than now.
func (d *DayTail) Admit(at int64) bool {
	if at > d.now {
		d.withheld = min(d.withheld, at)
		return false
	}
	d.latest = max(d.latest, at)
	return true
}

// AdmitInOrder counts the times that are not later than now. The caller must
// check that those are in order; it fails if the rest are not, or the day does not hold them.
func (d *DayTail) AdmitInOrder(times []int64) (n int, ok bool) {
	last := times[len(times)-1]
	if ok = d.Holds(times[0]) && d.Holds(last); d.Admit(last) {
		return len(times), ok
	}
	n, _ = slices.BinarySearch(times, d.now+1)
	d.Admit(times[max(n-1, 0)])
	d.Admit(times[n])
	return n, ok && slices.IsSorted(times)
}

// Holds reports whether a time, in Unix milliseconds, falls within the day.
func (d *DayTail) Holds(at int64) bool {
	return uint64(at-d.Start.UnixMilli()) < uint64(dayLength.Milliseconds())
}
