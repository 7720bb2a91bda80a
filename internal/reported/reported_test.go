package reported

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

var midnight = time.Date(2027, 3, 10, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return midnight.Add(time.Duration(n) * time.Minute) }

// vendor records one service's feed, a file for each row.
type vendor struct {
	*testing.T
	workspace        string
	cat              *config.Catalog
	current, history Recorder
	watching         *Log
}

func newVendor(t *testing.T, components ...string) *vendor {
	cat, err := config.Parse([]byte(`
site: {url: "https://status.example.org/"}
bot: {contact: bots@example.org}
services:
  - id: acme
    feed:
      url: https://status.acme.example/summary.json
      reviewed: {by: ops, date: 2020-01-01, host: status.acme.example}
`))
	if err != nil {
		t.Fatal(err)
	}
	cat.Services[0].Feed.Components = components
	workspace := t.TempDir()
	return &vendor{t, workspace, cat, Recorder{Service: "acme", Role: Current}, Recorder{Service: "acme", Role: History}, NewLog(workspace)}
}

func (v *vendor) fetched(fetches ...Fetch) {
	if err := store.WriteDay(FetchesDir(v.workspace), fetches); err != nil {
		v.Fatal(err)
	}
}

func (v *vendor) record(r *Recorder, at int, reading format.Reading) {
	fetch, items := r.Record(minute(at), &reading)
	if err := store.WriteDay(ReadingsDir(v.workspace), items); err != nil {
		v.Fatal(err)
	}
	v.fetched(fetch)
}

func (v *vendor) says(at int, reading format.Reading) { v.record(&v.current, at, reading) }

func (v *vendor) fails(at int, outcome Outcome, cause Cause) {
	v.fetched(Fetch{Time: minute(at).UnixMilli(), Service: "acme", Role: Current, Outcome: outcome, Cause: cause, Status: 403})
}

// report judges the feed, and requires a watching build, a new one and a cached one to agree.
func (v *vendor) report(at int) *Service {
	v.Helper()
	var reports []*Service
	for _, log := range []*Log{v.watching, NewLog(v.workspace), NewLog(v.workspace)} {
		if _, problems := log.Update(v.cat, minute(at)); problems != nil {
			v.Fatal(problems)
		}
		if reports = append(reports, log.Service(v.cat.Services[0], minute(at))); !reflect.DeepEqual(reports[0], reports[len(reports)-1]) {
			v.Fatalf("builds differ:\n%+v\n%+v", reports[0], reports[len(reports)-1])
		}
	}
	return reports[0]
}

func (v *vendor) want(at int, feed FeedState, level Level) *Service {
	v.Helper()
	s := v.report(at)
	if s.Feed != feed || s.Level != level {
		v.Fatalf("at minute %d the feed is %s and %s, want %s and %s", at, s.Feed, s.Level, feed, level)
	}
	return s
}

func status(code string) format.Status { return format.Status{Code: code, Words: "so " + code} }

func summary(indicator string, incidents ...format.Event) format.Reading {
	return format.Reading{Format: "statuspage", Status: status(indicator), Incidents: incidents}
}

func incident(title, impact string, phase format.Phase) format.Event {
	return format.Event{ID: "i1", Title: title, Status: status(impact), Phase: phase, Started: minute(-1)}
}

func TestFeedStates(t *testing.T) {
	v := newVendor(t)
	v.want(0, FeedUnread, LevelUnknown)
	v.says(0, summary("none"))
	v.says(1, summary("minor"))
	v.says(2, summary("minor"))
	v.want(0, FeedOK, LevelOperational) // later rows are left out
	if s := v.want(12, FeedOK, LevelDegraded); s.Since != minute(1) || s.AsOf != minute(2) || s.Expires != minute(12) {
		t.Errorf("got %+v", s)
	}
	v.want(13, FeedStale, LevelUnknown)
	v.says(20, summary("minor"))
	v.fails(21, Unreadable, CauseHTML)
	s := v.want(21, FeedUnreadable, LevelUnknown)
	timeline := []Stretch{
		{minute(0), minute(1), LevelOperational, "so none", true},
		{minute(1), minute(12), LevelDegraded, "so minor", false},
		{minute(20), minute(21), LevelDegraded, "so minor", false},
	}
	if s.Words != "so minor" || s.AsOf != minute(20) || s.Cause != CauseHTML || !slices.Equal(s.Timeline, timeline) {
		t.Errorf("got %+v", s)
	}
	v.says(22, summary("catastrophic"))
	v.want(22, FeedOK, LevelUnknown)
	v.fails(23, Moved, "")
	v.want(23, FeedMoved, LevelUnknown)
	v.fails(24, Stopped, CauseStatus)
	v.want(3*1440, FeedStopped, LevelUnknown)
	v.cat.Services[0].Feed.Reviewed = nil
	v.want(25, FeedUnreviewed, LevelUnknown)
}

func TestLevels(t *testing.T) {
	components := []format.Component{
		{ID: "g", Name: "Europe"}, {ID: "a", Name: "API", Group: "g", Status: status("operational")},
		{ID: "w", Name: "Web", Group: "g", Status: status("major_outage")},
	}
	trouble := summary("major", incident("All of it", "major", format.Open))
	trouble.Components = components
	derived := func(events ...format.Event) format.Reading {
		return format.Reading{Format: "statuspage-incidents", Incidents: events}
	}
	for name, test := range map[string]struct {
		reading  format.Reading
		chosen   []string
		level    Level
		basis    Basis
		allClear bool
	}{
		"overall":                     {trouble, nil, LevelOutage, BasisOverall, false},
		"a healthy chosen component":  {trouble, []string{"api"}, LevelOperational, BasisComponents, false},
		"the worst chosen component":  {trouble, []string{"a", "Web"}, LevelOutage, BasisComponents, false},
		"a group":                     {trouble, []string{"Europe"}, LevelOutage, BasisComponents, false},
		"a vanished component":        {trouble, []string{"API", "Mail"}, LevelUnknown, BasisComponents, false},
		"all well, with an incident":  {summary("none", incident("Hm", "none", format.Open)), nil, LevelOperational, BasisOverall, false},
		"no overall status, quiet":    {derived(incident("Was", "major", format.Closed)), nil, LevelOperational, BasisIncidents, true},
		"no overall status, and open": {derived(incident("Is", "major", format.Open)), nil, LevelOutage, BasisIncidents, false},
		"posts":                       {format.Reading{Format: "posts", Posts: []format.Post{{ID: "1", Title: "Down!"}}}, nil, LevelUnknown, BasisNone, false},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVendor(t, test.chosen...)
			v.says(0, test.reading)
			s := v.want(1, FeedOK, test.level)
			if _, allClear := s.AllClear.First(minute(0), minute(1)); s.Basis != test.basis || allClear != test.allClear {
				t.Errorf("got %+v", s)
			}
		})
	}
}

func TestTimedMaintenanceRunsByTheClock(t *testing.T) {
	v := newVendor(t)
	reading := summary("none")
	reading.Maintenances = []format.Event{{ID: "m", Phase: format.Timed, Started: minute(1), Ended: minute(3)}}
	for at := range 4 {
		v.says(at, reading)
	}
	if first, _ := v.report(4).AllClear.First(minute(1), minute(9)); first != minute(3) {
		t.Errorf("the first all-clear after it began is at %v", first)
	}
	if !v.report(0).Maintenances[0].Planned || !v.report(2).Maintenances[0].Open {
		t.Error("it is not planned and then open")
	}
}

func TestAVendorCannotRewriteTheRecord(t *testing.T) {
	v := newVendor(t)
	first := incident("Total outage", "critical", format.Open)
	first.Updates = []format.Update{{ID: "u1", Time: minute(-1), Body: "Our fault"}, {ID: "u2", Time: minute(0), Body: "Sorry"}}
	v.says(0, summary("critical", first))
	second := incident("Brief delays", "minor", format.Open)
	second.Started, second.Updates = minute(-30), []format.Update{{ID: "u1", Time: minute(-1), Body: "A supplier's fault"}}
	v.says(1, summary("minor", second))
	v.current = Recorder{Service: "acme", Role: Current} // a restart stores the next reading whole
	v.says(2, summary("minor", second))
	v.says(3, summary("none"))

	e := v.report(3).Incidents[0]
	edits := []Edit{
		{minute(1), "title", "Total outage", "Brief delays"}, {minute(1), "impact", "critical", "minor"},
		{minute(1), "start", "2027-03-09T23:59:00Z", "2027-03-09T23:30:00Z"},
	}
	updates := []Update{
		{ID: "u2", Body: "Sorry", Time: minute(0), FirstSeen: minute(0), Unlisted: minute(1)},
		{ID: "u1", Body: "A supplier's fault", Time: minute(-1), FirstSeen: minute(0), Edits: []Edit{{minute(1), "text", "Our fault", "A supplier's fault"}}},
	}
	if e.Open || e.Resolved || e.Unlisted != minute(3) || e.FirstSeen != minute(0) || !slices.Equal(e.Edits, edits) || !reflect.DeepEqual(e.Updates, updates) {
		t.Errorf("got %+v", e)
	}

	second.Phase, second.Ended = format.Closed, second.Started
	v.record(&v.history, 4, format.Reading{Format: "statuspage-incidents", Incidents: []format.Event{second}})
	e = v.want(4, FeedOK, LevelOperational).Incidents[0]
	if _, known := e.Duration(); !e.Resolved || e.SeenResolved != minute(4) || known || len(e.Edits) != len(edits) {
		t.Errorf("once the history closes it: %+v", e)
	}
}

func TestAHistoryInAnotherFormatMakesNoEdits(t *testing.T) {
	v := newVendor(t)
	e := incident("Errors", "major", format.Open)
	e.Updates = []format.Update{{ID: "u1", Time: minute(0).Add(-20 * time.Second), Body: "Looking"}}
	v.says(0, summary("major", e))
	v.says(1, summary("none"))
	retold := format.Event{ID: "i1", Title: "Errors", Phase: format.Closed, Started: minute(-2), Ended: minute(1), Updates: []format.Update{
		{ID: "b", Time: minute(1), Body: "Fixed"}, {ID: "a", Time: minute(-1), Body: "Looking"},
	}}
	v.record(&v.history, 2, format.Reading{Format: "statuspage-history", Incidents: []format.Event{retold}})
	if got := v.report(2).Incidents; len(got) != 1 || !got[0].Resolved || got[0].Edits != nil || len(got[0].Updates) != 2 || got[0].Impact != "major" {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAnOpenIncidentOutlastsTheWindow(t *testing.T) {
	v := newVendor(t)
	open, closed := incident("Still", "minor", format.Open), incident("Once", "minor", format.Closed)
	closed.ID = "i2"
	v.says(0, summary("minor", open, closed))
	v.says(100*1440, summary("minor", open, closed))
	if got := v.report(100 * 1440).Incidents; len(got) != 1 || !got[0].Open {
		t.Errorf("got %+v", got)
	}
}

func TestALostReadingIsNeverAWrongLevel(t *testing.T) {
	v := newVendor(t, "API")
	for at, code := range []string{"operational", "major_outage", "major_outage"} {
		reading := summary(fmt.Sprint(at))
		reading.Components = []format.Component{{ID: "a", Name: "API", Status: status(code)}}
		v.says(at, reading)
	}
	files, _ := filepath.Glob(filepath.Join(ReadingsDir(v.workspace), "*", "*"))
	if err := os.Truncate(files[1], 99); err != nil {
		t.Fatal(err)
	}
	_, problems := v.watching.Update(v.cat, minute(3))
	s := v.watching.Service(v.cat.Services[0], minute(3))
	if len(problems) != 1 || !strings.Contains(problems[0].Error(), files[1]) || s.Level != LevelUnknown || s.Cause != CauseDamage {
		t.Errorf("got %v and %+v", problems, s)
	}
}

func TestRunsKeepEachFetchsTimeToHalfASecond(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	v := newVendor(t)
	v.says(0, summary("none"))
	var fetches []Fetch
	for at := minute(1); at.Before(minute(2000)); at = at.Add(time.Minute + time.Duration(random.IntN(200))*time.Millisecond) {
		if random.IntN(60) > 0 {
			fetches = append(fetches, v.current.Unchanged(at, 304))
		}
	}
	v.fetched(fetches[700:]...) // out of order, and some twice
	v.report(1000)
	v.fetched(fetches[:800]...)
	s := v.report(2000)
	for _, f := range fetches {
		at := store.FromMillis(f.Time)
		if _, found := s.AllClear.First(at.Add(-501*time.Millisecond), at.Add(502*time.Millisecond)); !found {
			t.Fatalf("no fetch near %v", at)
		}
	}
	count := 0
	for _, run := range s.AllClear {
		count += int(run.Count)
	}
	if count != len(fetches)+1 || len(s.AllClear) > 100 || len(s.Timeline) != 1 {
		t.Errorf("%d fetches became %d in %d runs and %d stretches", len(fetches)+1, count, len(s.AllClear), len(s.Timeline))
	}
}
