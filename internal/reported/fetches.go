package reported

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"plumbline/internal/store"
)

var (
	outcomes = []Outcome{Read, Unreadable, Moved, Blocked, Stopped, Resumed}
	causes   = []Cause{
		"", CauseStatus, CauseChallenge, CauseEmpty, CauseHTML, CauseSyntax, CauseFormat, CauseLimit,
		"dns", "connection", "tls", "timeout", "local", "address", "robots", "rate-cap", "redirect",
	}
)

// result is what came of a fetch. It holds no pointer, so that it can be cached as it lies in memory.
type result struct {
	reading        int64
	status         int16 // zero if it was read
	outcome, cause uint8 // positions in outcomes and causes
}

// row returns a fetch that had this result.
func (r result) row(service string, role Role, at int64) Fetch {
	return Fetch{at, service, role, outcomes[r.outcome], causes[r.cause], int32(r.status), max(r.reading, 0)}
}

// fetchRun is fetches of a feed's current address that had one result.
type fetchRun struct {
	Run
	result
}

// slackMs is how far a fetch may be from where even spacing puts it.
const slackMs = 500

// series gathers one feed's fetches into runs.
type series struct {
	runs      []fetchRun
	low, high int64 // the spacings that fit every fetch of the last run, in units of 2^-32 ms
}

// add takes in fetches that are in order, and reports whether they come after all those before.
func (s *series) add(res result, times []int64) (inOrder bool) {
	if n := len(s.runs); n > 0 && len(times) > 0 {
		if last := &s.runs[n-1]; times[0] <= last.Last {
			return false
		} else if last.result == res {
			times = s.extend(&last.Run, times)
		}
	}
	for len(times) > 0 {
		s.runs = append(s.runs, fetchRun{Run{times[0], times[0], 1}, res})
		s.low, s.high = 0, math.MaxInt64
		times = s.extend(&s.runs[len(s.runs)-1].Run, times[1:])
	}
	return true
}

// extend adds fetches to the last run while even spacing can describe them all, and returns the rest.
func (s *series) extend(run *Run, times []int64) (rest []int64) {
	low, high, n := s.low, s.high, 0
	for first, count := run.First, uint32(run.Count); n < len(times); n++ {
		per := int64(math.MaxUint32 / (count + uint32(n)))
		spacing := (times[n] - first) * per
		if spacing < low || spacing > high {
			break
		}
		low, high = max(low, spacing-slackMs*per), min(high, spacing+slackMs*per)
	}
	if n > 0 {
		s.low, s.high, run.Last, run.Count = low, high, times[n-1], run.Count+int32(n)
	}
	return times[n:]
}

// fetchDay is one day of the fetches table.
type fetchDay struct {
	store.DayTail
	stamp    store.Stamp // once the day is over
	services map[string]*series
	problems []error

	// loose holds every row, once one has been out of order, as after the clock was set back.
	loose map[string][]fetchRun
}

// read takes in the files that are new, leaving out rows later than now.
func (d *fetchDay) read(now int64, changed map[string]bool) {
	restart := func() {
		for id := range d.services {
			changed[id] = true
		}
		d.services = map[string]*series{}
		clear(d.loose)
	}
	d.problems = d.Read(now, restart, func(r *store.Reader) error {
		return scanFetches(r, func(id string, role Role, res result, times []int64) error {
			changed[id] = true
			return d.add(id, role, res, times)
		})
	})
	for id, rows := range d.loose {
		slices.SortStableFunc(rows, func(a, b fetchRun) int { return cmp.Compare(a.First, b.First) })
		d.services[id] = new(series)
		for _, row := range rows {
			d.services[id].add(row.result, []int64{row.First}) // which drops repeats
		}
	}
}

func (d *fetchDay) add(id string, role Role, res result, times []int64) error {
	first := times[0]
	if !d.Holds(first) || !d.Holds(times[len(times)-1]) {
		return errors.New("a row's time is not in this folder's UTC day")
	}
	times = times[:d.Admit(times)]
	switch {
	case role != Current && new(res.row(id, role, first)).Concerns() != Current:
	case d.loose != nil:
		for _, at := range times {
			d.loose[id] = append(d.loose[id], fetchRun{Run{First: at}, res})
		}
	default:
		if d.services[id] == nil {
			d.services[id] = new(series)
		}
		if !d.services[id].add(res, times) {
			d.loose = map[string][]fetchRun{}
			return store.ErrRestart
		}
	}
	return nil
}

// scanFetches calls add with rows that differ only in their times, which are in order.
func scanFetches(r *store.Reader, add func(id string, role Role, res result, times []int64) error) error {
	c := fetchScanners.Get().(*fetchColumns)
	defer fetchScanners.Put(c)
	return r.Scan([]*store.Column{&c.time, &c.service, &c.role, &c.outcome, &c.cause, &c.status, &c.reading}, func(rows int) error {
		for i := 0; i < rows; {
			j := c.outcome.RunEnd(i, c.role.RunEnd(i, c.service.RunEnd(i, rows)))
			outcome := slices.Index(outcomes, Outcome(c.outcome.Text(i)))
			if outcome < 0 {
				return fmt.Errorf("a row's outcome is %q, which is none of %v", c.outcome.Text(i), outcomes)
			}
			res := result{outcome: uint8(outcome)}
			if outcomes[outcome] != Read {
				j = c.status.RunEnd(i, c.cause.RunEnd(i, j))
				res.cause = uint8(max(slices.Index(causes, Cause(c.cause.Text(i))), 0))
				res.status = int16(min(max(c.status.Int(i), 0), 999))
			}
			times, readings := c.time.Times(i, j), c.reading.Times(i, j)
			n := 1
			for n < len(times) && readings[n] == readings[0] && times[n] > times[n-1] {
				n++
			}
			res.reading = readings[0]
			if err := add(c.service.Text(i), Role(c.role.Text(i)), res, times[:n]); err != nil {
				return err
			}
			i += n
		}
		return nil
	})
}

type fetchColumns struct{ time, service, role, outcome, cause, status, reading store.Column }

var fetchScanners = sync.Pool{New: func() any {
	return &fetchColumns{
		column("time", store.Time), column("service", store.Text), column("role", store.Text), column("outcome", store.Text),
		column("cause", store.Text), column("status", store.Int), column("reading", store.Time),
	}
}}

func column(name string, kind store.Kind) store.Column {
	return store.Column{Name: name, Kind: kind, Required: true}
}
