package feed

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"plumbline/internal/reported"
	"plumbline/internal/store"
)

const (
	ledgerSlack = 1 << 20 // how far the file may outgrow twice its live lines
	ledgerRest  = 20 * time.Millisecond
)

// A ledger keeps every feed's state, as a file of JSON lines in which a
// service's last line counts. Services that leave the catalog stay in it, so
// that taking one out and putting it back lifts neither its floor nor its stop.
type ledger struct {
	path  string
	clock func() Moment
	batch batch

	size, base int // of the file, now and when it was last written whole; only flush uses them

	mu     sync.Mutex
	states map[string]state
	dirty  map[string]bool
	err    error // of the last flush
}

// loadLedger reads the ledger, and makes up from the fetches table for what it lacks.
func loadLedger(o Options) (l *ledger, err error) {
	l = &ledger{path: filepath.Join(o.stateDir(), "feeds.jsonl"), clock: o.clock, states: map[string]state{}, dirty: map[string]bool{}}
	l.batch = batch{step: l.flush, rest: ledgerRest}
	data, err := os.ReadFile(l.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	now := o.clock()
	rows := reported.LastFetches(o.Workspace, l.parse(data, now), now.Wall)
	for a, row := range rows {
		l.adopt(a, row, now)
	}
	for id, s := range l.states {
		for _, role := range roles {
			a := s.at(role)
			a.unlogged = a.stopped() && rows[reported.Address{Service: id, Role: role}].Time < a.Last.Time
		}
		l.states[id] = s
	}
	return l, nil
}

// repeatStops returns a new row for each stop that has none on now's day. So
// the latest days tell of every stop, even once older ones have been deleted.
func (l *ledger) repeatStops(now time.Time) (rows []reported.Fetch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, s := range l.states {
		for _, role := range roles {
			if a := s.at(role); a.stopped() && (a.unlogged || a.Last.Time < midnight(now).UnixMilli()) {
				a.Last.Time, a.unlogged = max(now.UnixMilli(), a.Last.Time), false
				rows, l.states[id], l.dirty[id] = append(rows, a.Last), s, true
			}
		}
	}
	return rows
}

func midnight(t time.Time) time.Time { return t.Truncate(24 * time.Hour) }

// parse takes in the file's lines, and returns the time up to which they tell all.
func (l *ledger) parse(data []byte, now Moment) (complete time.Time) {
	var newest int64
	damaged := false
	for line := range bytes.Lines(data) {
		var s state
		if json.Unmarshal(line, &s) != nil || s.Service == "" {
			damaged = damaged || bytes.HasSuffix(line, []byte("\n")) // a last line may be torn, and nothing rested on it
			continue
		}
		if !s.Turn.Wall.IsZero() {
			s.turn = time.Now().Add(-now.since(s.Turn))
		}
		l.states[s.Service] = s
		newest = max(newest, s.Current.Last.Time, s.History.Last.Time)
	}
	if damaged || newest == 0 {
		return time.Time{}
	}
	return time.UnixMilli(min(newest, now.Wall.UnixMilli())).Add(-2 * maxTimeout)
}

// adopt takes in a row that the ledger has missed. No row lifts a stop but one that resumes.
func (l *ledger) adopt(at reported.Address, row reported.Fetch, now Moment) {
	s := l.states[at.Service]
	a := s.at(at.Role)
	fromFuture := row.Time > now.Wall.UnixMilli() && a.Last.Time != 0 // it dates from before the clock was set back
	if row.Time <= a.Last.Time || fromFuture || a.stopped() && row.Outcome != reported.Resumed {
		return
	}
	if row.Outcome != a.Last.Outcome || row.Cause != a.Last.Cause {
		a.Detail = "" // rows hold none
	}
	s.Service, a.Last = at.Service, row
	if row.Reading != 0 && row.Reading != a.Reading {
		a.Reading, a.ETag, a.LastModified = row.Reading, nil, ""
	}
	s.AfterHistory = s.History.Last.Time > s.Current.Last.Time
	if row.Outcome != reported.Resumed {
		s.Fetched = max(s.Fetched, row.Time)
	}
	if turn := time.Now().Add(-now.since(Moment{Wall: time.UnixMilli(row.Time).Add(maxSendDelay)})); turn.After(s.turn) {
		s.turn = turn
	}
	l.states[at.Service] = s
}

func (l *ledger) get(service string) state {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.states[service]
	s.Service = service
	return s
}

// change edits a service's state, which is durable after the next sync.
func (l *ledger) change(service string, edit func(*state)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.states[service]
	s.Service = service
	edit(&s)
	l.states[service], l.dirty[service] = s, true
}

// sync makes durable every change before the call.
func (l *ledger) sync() error { return l.batch.join() }

// failure returns the error of the last sync.
func (l *ledger) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// flush appends what has changed, or writes the file anew: at first, after any
// failure, and when it has grown enough.
func (l *ledger) flush() (err error) {
	if l.size == 0 || l.size > 2*l.base+ledgerSlack || l.append(l.lines(false)) != nil {
		lines := l.lines(true)
		if l.size, l.base, err = len(lines), len(lines), store.WriteFile(l.path, lines); err != nil {
			l.size = 0
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = err
	return err
}

func (l *ledger) append(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	l.size += len(lines)
	_, err = f.Write(lines)
	return errors.Join(err, f.Sync(), f.Close())
}

// lines encodes all states, or those that have changed.
func (l *ledger) lines(all bool) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	l.mu.Lock()
	defer l.mu.Unlock()
	began, now := time.Now(), l.clock()
	write := func(s state) {
		if !s.turn.IsZero() {
			s.Turn = now.add(s.turn.Sub(began))
		}
		_ = encoder.Encode(s) // plain fields
	}
	if all {
		for _, s := range l.states {
			write(s)
		}
	} else {
		for service := range l.dirty {
			write(l.states[service])
		}
	}
	clear(l.dirty)
	return b.Bytes()
}
