package measured

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"plumbline/internal/store"
)

// folder reads one region's rows for one day into tracks.
type folder struct {
	day    store.DayTail
	region string
	age    age
	tracks map[key]*track

	intervals *intervals
	assumed   bool // whether a row took its interval from the catalog

	// Files in which each check's rows are in order of time are summed up as
	// they are decoded. From the first that is not, rows are held and sorted.
	disordered bool
}

// read takes in the files that are new, leaving out rows later than now.
// It calls dropped for each track that it has to start afresh.
func (f *folder) read(now int64, dropped func(key)) (problems []error) {
	restart := func() {
		for k := range f.tracks {
			dropped(k)
		}
		f.tracks = map[key]*track{}
	}
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	problems = f.day.Read(now, restart, func(r *store.Reader) error {
		return r.Scan(s.columns(f.age), func(rows int) error { return f.addBatch(s, rows) })
	})
	for _, t := range f.tracks {
		t.settle()
	}
	return problems
}

var histograms = sync.Pool{New: func() any { return new(histogram) }}

// forget drops what was read, and lets its memory be used again.
func (f *folder) forget() {
	for _, t := range f.tracks {
		if t.totals != nil {
			*t.totals = histogram{}
			histograms.Put(t.totals)
		}
	}
	*f = folder{region: f.region, day: store.DayTail{Day: f.day.Day}, age: f.age}
}

// scanner is the columns that a folder reads, with their buffers.
type scanner struct {
	time, service, check, outcome, cause, interval, status, cert store.Column
	timings                                                      [timings]store.Column
}

var scanners = sync.Pool{New: func() any {
	return &scanner{
		time:     store.Column{Name: "time", Kind: store.Time, Required: true},
		service:  store.Column{Name: "service", Kind: store.Text, Required: true},
		check:    store.Column{Name: "check_id", Kind: store.Text, Required: true},
		outcome:  store.Column{Name: "outcome", Kind: store.Text, Required: true},
		cause:    store.Column{Name: "cause", Kind: store.Text},
		interval: store.Column{Name: "interval_s"},
		status:   store.Column{Name: "status"},
		cert:     store.Column{Name: "cert_expires", Kind: store.Time},
		timings: [...]store.Column{
			totalMs: {Name: "total_ms"}, dnsMs: {Name: "dns_ms"}, connectMs: {Name: "connect_ms"},
			tlsMs: {Name: "tls_ms"}, waitMs: {Name: "wait_ms"}, delayMs: {Name: "delay_ms"},
		},
	}
}}

func (s *scanner) columns(a age) []*store.Column {
	columns := []*store.Column{&s.time, &s.service, &s.check, &s.outcome, &s.cause, &s.interval, &s.status}
	for k := range a.timings() {
		columns = append(columns, &s.timings[k])
	}
	if a.recent() {
		columns = append(columns, &s.cert)
	}
	return columns
}

// addBatch cuts a batch into segments.
func (f *folder) addBatch(s *scanner, rows int) (err error) {
	var t *track
	var seg segment
	for i := 0; i < rows; {
		j := s.interval.RunEnd(i, s.outcome.RunEnd(i, s.check.RunEnd(i, s.service.RunEnd(i, rows))))
		if seg.finding = (finding{}); s.outcome.Text(i) != string(Up) {
			if seg.outcome, err = parseOutcome(s.outcome.Text(i)); err != nil {
				return err
			}
		}
		if !seg.outcome.passes() {
			j = s.status.RunEnd(i, s.cause.RunEnd(i, j))
			seg.cause = uint8(max(slices.Index(causes, Cause(s.cause.Text(i))), 0))
			seg.status = int16(min(max(s.status.Int(i), 0), 999))
		}
		t = f.track(key{s.service.Text(i), s.check.Text(i)}, t)
		if seg.interval = s.interval.Int(i); seg.interval <= 0 {
			seg.interval, f.assumed = f.intervals.of(t.key), true
		}
		if err := f.addSegment(t, &seg, s, i, j); err != nil {
			return err
		}
		i = j
	}
	return nil
}

// track finds a check's track. Files tend to repeat one order of checks, so it first tries what followed previous last time.
func (f *folder) track(k key, previous *track) *track {
	switch {
	case previous == nil:
	case previous.key == k:
		return previous
	case previous.next != nil && previous.next.key == k:
		return previous.next
	}
	t := f.tracks[k]
	if t == nil {
		t = &track{key: k, last: f.day.Start.UnixMilli() - 1}
		if f.age != archived {
			t.totals = histograms.Get().(*histogram)
		}
		if f.age.recent() {
			t.detail = &detail{visit: f.age == yesterday}
		}
		f.tracks[k] = t
	}
	if previous != nil {
		previous.next = t
	}
	return t
}

// addSegment adds rows i up to j of the batch to t.
func (f *folder) addSegment(t *track, seg *segment, s *scanner, i, j int) error {
	if seg.interval > longestInterval {
		return fmt.Errorf("a row's interval_s is %d, past the limit of %d", seg.interval, longestInterval)
	}
	seg.times = s.time.Times(i, j)
	for k := range f.age.timings() {
		seg.timings[k] = s.timings[k].Ints(i, j)
	}
	if f.age.recent() {
		seg.certs = s.cert.Times(i, j)
	}
	if f.disordered {
		return f.hold(t, seg)
	}
	if !f.addInOrder(t, seg) {
		f.disordered = true
		return store.ErrRestart
	}
	return nil
}

func (f *folder) addInOrder(t *track, seg *segment) bool {
	n, ok := f.day.AdmitInOrder(seg.times)
	if !ok || n == 0 {
		return ok
	}
	if n < len(seg.times) {
		seg.times, seg.certs, seg.timings[totalMs] = seg.times[:n], seg.certs[:n], seg.timings[totalMs][:n]
	}
	return t.add(seg)
}

func (f *folder) hold(t *track, seg *segment) error {
	for i, at := range seg.times {
		switch {
		case at == store.Null:
			return errors.New("a row has no time")
		case !f.day.Holds(at):
			return fmt.Errorf("a row's time, %s, is not in this folder's UTC day", store.FromMillis(at).Format(time.RFC3339))
		case !f.day.Admit(at):
		case at <= t.last:
			return store.ErrRestart
		default:
			t.hold(seg, i)
		}
	}
	return nil
}
