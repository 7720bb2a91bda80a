package reported

import (
	"slices"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// timeline takes a feed's fetches in order. Times are Unix milliseconds.
type timeline struct {
	Verdicts map[int64]*verdict // by the time of their reading

	Last   int64    // the time of the latest fetch; zero before the first
	Result result   // of that fetch
	Read   int64    // the time of the latest that was read, and whose reading we have
	Quoted *verdict // of that one

	Stretches []Stretch
	Open      bool  // whether the last stretch lasts until the next fetch, or expires
	Since     int64 // when its level began
	AllClear  Runs

	now, freshness int64
}

var feedStates = map[Outcome]FeedState{
	Read: FeedOK, Unreadable: FeedUnreadable, Moved: FeedMoved, Blocked: FeedStopped, Stopped: FeedStopped, Resumed: FeedUnread,
}

// FeedState is the state that an outcome leaves a feed in.
func (o Outcome) FeedState() FeedState { return feedStates[o] }

func (t *timeline) add(run *fetchRun) {
	var v *verdict
	if outcomes[run.Outcome] == Read {
		v = t.Verdicts[run.Reading]
	}
	if t.Result = run.result; v == nil {
		t.close(run.First)
		t.Last = run.Last
		return
	}
	t.Read, t.Quoted = run.Last, v
	// The clock may change what a reading means, and the fetches of a run may be too far apart to join.
	if len(v.Timed) == 0 && int64(run.Step)+2*slackMs <= t.freshness {
		t.extend(run.Run, v)
		return
	}
	for n := range int(run.Count) {
		t.extend(Run{First: run.at(n), Last: run.at(n), Count: 1}, v)
	}
}

// extend adds fetches that all say the same, and that follow each other while still fresh.
func (t *timeline) extend(run Run, v *verdict) {
	allClear := v.Level == LevelOperational && v.Quiet &&
		!slices.ContainsFunc(v.Timed, func(m *Item) bool { return m.phaseAt(run.First) == format.Open })
	if allClear && run.Last > t.horizon() {
		t.AllClear = append(t.AllClear, run)
	}
	n := len(t.Stretches) - 1
	if !t.Open || run.First > t.Last+t.freshness || t.Stretches[n].Level != v.Level {
		t.Since = run.First
	} else if t.Stretches[n].Words == v.Words && t.Stretches[n].AllClear == allClear {
		t.Last = run.Last
		return
	}
	t.close(run.First)
	if t.Last, t.Open = run.Last, v.Level != LevelUnknown; t.Open {
		t.Stretches = append(t.Stretches, Stretch{From: store.FromMillis(run.First), Level: v.Level, Words: v.Words, AllClear: allClear})
	}
}

// close ends the last stretch at a given time, or when it expired.
func (t *timeline) close(at int64) {
	if t.Open {
		t.Stretches[len(t.Stretches)-1].To, t.Open = store.FromMillis(min(at, t.Last+t.freshness)), false
	}
}

func (t *timeline) horizon() int64 { return t.now - RecentDays*dayMs }

// finish returns all of a Service that the fetches tell.
func (t *timeline) finish() *Service {
	t.close(t.now)
	s := &Service{
		Feed: outcomes[t.Result.Outcome].FeedState(), Cause: causes[t.Result.Cause], Status: int(t.Result.Status),
		Level: LevelUnknown, AllClear: t.AllClear,
	}
	horizon := store.FromMillis(t.horizon())
	s.Timeline = slices.DeleteFunc(t.Stretches, func(s Stretch) bool { return !s.To.After(horizon) })
	if len(s.Timeline) > 0 && s.Timeline[0].From.Before(horizon) {
		s.Timeline[0].From = horizon
	}
	if v := t.Quoted; v != nil {
		s.AsOf, s.Expires = store.FromMillis(t.Read), store.FromMillis(t.Read+t.freshness)
		s.Basis, s.Words, s.Missing = v.Basis, v.Words, v.Missing
	}
	switch {
	case t.Last == 0:
		s.Feed = FeedUnread
	case s.Feed != FeedOK:
	case t.Read != t.Last:
		s.Feed, s.Cause = FeedUnreadable, CauseDamage
	case t.now > t.Read+t.freshness:
		s.Feed = FeedStale
	case s.Missing != nil:
		s.Cause = CauseComponent
	case t.Quoted.Level != LevelUnknown:
		s.Level, s.Since = t.Quoted.Level, store.FromMillis(t.Since)
	}
	return s
}
