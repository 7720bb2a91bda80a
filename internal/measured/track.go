package measured

import (
	"cmp"
	"slices"

	"plumbline/internal/store"
)

// key names a check.
type key struct{ Service, Check string }

func (k key) compare(l key) int {
	return cmp.Or(cmp.Compare(k.Service, l.Service), cmp.Compare(k.Check, l.Check))
}

// The timings of a row, as positions in an array.
const (
	totalMs = iota
	dnsMs
	connectMs
	tlsMs
	waitMs
	delayMs
	timings
)

// segment is some rows of one check, by column, that differ only in their times and timings.
// Which of them it has depends on the age of the day.
type segment struct {
	finding
	interval int32
	times    []int64
	timings  [timings][]int32
	certs    []int64
}

// track sums up what one region found of one check on one day.
type track struct {
	key
	runs   []run
	totals *histogram // unless archived
	last   int64      // the time of the latest row
	heard  int64      // the same, leaving out unknown ones
	detail *detail    // on recent days only

	unsorted []looseRow
	changed  bool
	next     *track // the track whose rows came after this one's, last time
}

// add takes in rows that come after all those before, and reports whether they did.
// If not, the track is spoilt.
func (t *track) add(s *segment) (inOrder bool) {
	step := int64(s.interval) * 1000
	var end int64 // of the run being extended
	if n := len(t.runs); n > 0 && t.runs[n-1].finding == s.finding && t.runs[n-1].interval == s.interval {
		end = int64(t.runs[n-1].end) * 1000
	}
	last := t.last
	for times := s.times; len(times) > 0; {
		at := times[0]
		switch {
		case at <= last:
			return false
		case at < end: // a second row in one round
		case at < end+step:
			end += step
		default:
			t.endRun(end)
			end = floor(at, step) + step
			t.runs = append(t.runs, run{start: uint32((end - step) / 1000), interval: s.interval, finding: s.finding})
		}
		n := store.OnBeat(times[1:], end, step, step)
		last, end, times = times[n], end+int64(n)*step, times[n+1:]
	}
	t.endRun(end)
	t.last, t.changed = last, true
	if s.outcome != unknown {
		t.heard = last
	}
	if s.outcome.passes() && t.totals != nil {
		t.totals.add(s.timings[totalMs])
	}
	if t.detail != nil {
		t.detail.add(s)
	}
	return true
}

func (t *track) endRun(end int64) {
	if end > 0 {
		t.runs[len(t.runs)-1].end = uint32(end / 1000)
	}
}

// looseRow is a row of a file that is in no useful order.
type looseRow struct {
	finding
	interval int32
	time     [1]int64
	timings  [timings]int32
	cert     [1]int64
}

// hold keeps row i of s until settle.
func (t *track) hold(s *segment, i int) {
	row := looseRow{finding: s.finding, interval: s.interval, time: [1]int64{s.times[i]}}
	for k, column := range s.timings {
		if column != nil {
			row.timings[k] = column[i]
		}
	}
	if s.certs != nil {
		row.cert[0] = s.certs[i]
	}
	t.unsorted = append(t.unsorted, row)
}

// settle adds the held rows in order, once each.
func (t *track) settle() {
	rows := t.unsorted
	t.unsorted = nil
	slices.SortFunc(rows, func(a, b looseRow) int {
		if a.time != b.time {
			return cmp.Compare(a.time[0], b.time[0])
		}
		return cmp.Or(cmp.Compare(a.outcome, b.outcome), cmp.Compare(a.interval, b.interval),
			cmp.Compare(a.cause, b.cause), cmp.Compare(a.status, b.status), slices.Compare(a.timings[:], b.timings[:]))
	})
	rows = slices.CompactFunc(rows, func(a, b looseRow) bool {
		return a.time == b.time && a.outcome == b.outcome && a.interval == b.interval
	})
	var s segment
	for i := range rows {
		row := &rows[i]
		s.finding, s.interval, s.times, s.certs = row.finding, row.interval, row.time[:], row.cert[:]
		for k := range s.timings {
			s.timings[k] = row.timings[k : k+1]
		}
		t.last = row.time[0] - 1 // rows that differ may share a time
		t.add(&s)
	}
}
