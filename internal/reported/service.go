package reported

import (
	"slices"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// Service says what a service's vendor has told us as of now, which must be
// that of the latest Update. It is nil for a service with no feed.
func (l *Log) Service(svc *config.Service, now time.Time) *Service {
	if svc.Feed == nil {
		return nil
	}
	s := &Service{Feed: FeedUnreviewed, Level: LevelUnknown}
	if svc.Feed.Reviewed == nil {
		return s
	}
	t := timeline{
		Service: s, now: now.UnixMilli(), verdicts: l.playBack(svc, s, now),
		freshness: l.cat.Freshness(l.cat.Feeds.Interval).Milliseconds(),
	}
	s.Feed = FeedUnread
	for _, d := range l.fetches {
		if runs := d.services[svc.ID]; runs != nil {
			for i := range *runs {
				t.add(&(*runs)[i])
			}
		}
	}
	t.finish()
	return s
}

// playBack goes through a service's readings. It gives s their events and
// components, and returns what each of the current address came to, by its time.
func (l *Log) playBack(svc *config.Service, s *Service, now time.Time) map[int64]*verdict {
	verdicts := map[int64]*verdict{}
	current, history := new(listing), new(listing)
	c := chronicle{entries: map[key]*entry{}}
	for _, d := range l.readings {
		for rows := range readingsIn(d.services[svc.ID]) {
			if rows[0].Time > now.UnixMilli() {
				break
			}
			address := current
			if rows[0].Role != Current {
				address = history
			}
			if changed, dropped, ok := address.apply(rows); ok {
				if c.note(address, changed, dropped); address == current {
					verdicts[current.time] = new(current.judge(svc.Feed.Components, c.listedEvents()))
				}
			}
		}
	}
	if c.describe(s, now); current.head != nil {
		s.Format, s.Components = current.head.Format, current.describe(svc.Feed.Components)
	}
	return verdicts
}

// timeline takes a feed's fetches in order, and keeps a Service up to date with them.
type timeline struct {
	*Service
	verdicts       map[int64]*verdict
	now, freshness int64

	last    int64 // the time of the latest fetch
	reading int64 // the one that verdict is of
	verdict *verdict
	open    bool // whether the last stretch lasts until the next fetch, or expires
}

var feedStates = map[Outcome]FeedState{
	Read: FeedOK, Unreadable: FeedUnreadable, Moved: FeedMoved, Blocked: FeedStopped, Stopped: FeedStopped, Resumed: FeedUnread,
}

// FeedState is the state that an outcome leaves a feed in.
func (o Outcome) FeedState() FeedState { return feedStates[o] }

func (t *timeline) add(run *fetchRun) {
	state, cause := FeedOK, causes[run.cause]
	if outcome := outcomes[run.outcome]; outcome != Read {
		state = feedStates[outcome]
	} else if run.reading != t.reading {
		t.reading, t.verdict = run.reading, t.verdicts[run.reading]
	}
	if state == FeedOK && t.verdict == nil {
		state, cause = FeedUnreadable, CauseDamage
	}
	if state != t.Feed {
		t.FeedSince = store.FromMillis(run.First)
	}
	t.Feed, t.Cause, t.Status = state, cause, int(run.status)
	if state != FeedOK {
		t.close(run.First)
		t.last = run.Last
		return
	}
	t.AsOf, t.Basis, t.Words, t.Missing = store.FromMillis(run.Last), t.verdict.basis, t.verdict.words, t.verdict.missing
	// The clock may change what a reading means, and the fetches of a run may be too far apart to join.
	if len(t.verdict.timed) == 0 && int64(run.Step)+2*slackMs <= t.freshness {
		t.extend(run.Run)
		return
	}
	for n := range int(run.Count) {
		t.extend(Run{First: run.at(n), Last: run.at(n), Count: 1})
	}
}

// extend adds fetches that all say the same, and that follow each other while still fresh.
func (t *timeline) extend(run Run) {
	v := t.verdict
	allClear := v.level == LevelOperational && v.quiet &&
		!slices.ContainsFunc(v.timed, func(m *Item) bool { return m.phaseAt(run.First) == format.Open })
	t.close(run.First)
	t.last, t.open = run.Last, v.level != LevelUnknown
	if !t.open {
		return
	}
	next := Stretch{From: store.FromMillis(run.First), Level: v.level, Words: v.words, AllClear: allClear}
	if allClear && run.Last > t.horizon() {
		t.AllClear = append(t.AllClear, run)
	}
	if n := len(t.Timeline) - 1; n < 0 || !t.Timeline[n].To.Equal(next.From) || t.Timeline[n].Level != next.Level {
		t.Since = next.From
	} else if t.Timeline[n].Words == next.Words && t.Timeline[n].AllClear == allClear {
		return
	}
	t.Timeline = append(t.Timeline, next)
}

// close ends the last stretch at a given time, or when it expired.
func (t *timeline) close(at int64) {
	if t.open {
		t.Timeline[len(t.Timeline)-1].To, t.open = store.FromMillis(min(at, t.last+t.freshness)), false
	}
}

func (t *timeline) horizon() int64 { return t.now - RecentDays*dayMs }

func (t *timeline) finish() {
	t.close(t.now)
	horizon := store.FromMillis(t.horizon())
	if t.Timeline = slices.DeleteFunc(t.Timeline, func(s Stretch) bool { return !s.To.After(horizon) }); len(t.Timeline) > 0 && t.Timeline[0].From.Before(horizon) {
		t.Timeline[0].From = horizon
	}
	if !t.AsOf.IsZero() {
		t.Expires = store.FromMillis(t.AsOf.UnixMilli() + t.freshness)
	}
	if t.Feed == FeedOK && store.FromMillis(t.now).After(t.Expires) {
		t.Feed, t.FeedSince = FeedStale, t.Expires
	}
	if t.Feed == FeedOK {
		if t.Level, t.FeedSince = t.verdict.level, (time.Time{}); t.Missing != nil {
			t.Cause = CauseComponent
		}
	}
	if t.Level == LevelUnknown {
		t.Since = time.Time{}
	}
}
