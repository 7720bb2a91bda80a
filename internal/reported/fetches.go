package reported

import (
	"cmp"
	"errors"
	"fmt"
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
	Reading        int64
	Status         int16 // zero if it was read
	Outcome, Cause uint8 // positions in outcomes and causes
}

// row returns a fetch that had this result.
func (r result) row(service string, role Role, at int64) Fetch {
	return Fetch{at, service, role, outcomes[r.Outcome], causes[r.Cause], int32(r.Status), max(r.Reading, 0)}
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
	counts := role == Current || new(res.row(id, role, 0)).Concerns() == Current
	if counts && d.loose == nil {
		if !d.addInOrder(id, res, times) {
			d.loose = map[string][]fetchRun{}
			return store.ErrRestart
		}
		return nil
	}
	for _, at := range times {
		if !d.Holds(at) {
			return errors.New("a row's time is not in this folder's UTC day")
		}
		if d.Admit(at) && counts {
			d.loose[id] = append(d.loose[id], fetchRun{Run{First: at}, res})
		}
	}
	return nil
}

func (d *fetchDay) addInOrder(id string, res result, times []int64) bool {
	n, ok := d.AdmitInOrder(times)
	s := d.services[id]
	if s == nil {
		s = roomySeries.Get().(*series)
		d.services[id] = s
	}
	return ok && s.add(res, times[:n])
}

// scanFetches calls add with rows that differ only in their times.
func scanFetches(r *store.Reader, add func(id string, role Role, res result, times []int64) error) error {
	c := fetchScanners.Get().(*fetchColumns)
	defer fetchScanners.Put(c)
	return r.Scan([]*store.Column{&c.time, &c.service, &c.role, &c.outcome, &c.cause, &c.status, &c.reading}, func(rows int) error {
		for i := 0; i < rows; {
			j := c.reading.RunEnd(i, c.outcome.RunEnd(i, c.role.RunEnd(i, c.service.RunEnd(i, rows))))
			outcome := slices.Index(outcomes, Outcome(c.outcome.Text(i)))
			if outcome < 0 {
				return fmt.Errorf("a row's outcome is %q, which is none of %v", c.outcome.Text(i), outcomes)
			}
			res := result{Outcome: uint8(outcome), Reading: c.reading.Time(i)}
			if outcomes[outcome] != Read {
				j = c.status.RunEnd(i, c.cause.RunEnd(i, j))
				res.Cause = uint8(max(slices.Index(causes, Cause(c.cause.Text(i))), 0))
				res.Status = int16(min(max(c.status.Int(i), 0), 999))
			}
			if err := add(c.service.Text(i), Role(c.role.Text(i)), res, c.time.Times(i, j)); err != nil {
				return err
			}
			i = j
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
