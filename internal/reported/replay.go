package reported

import (
	"maps"
	"time"

	"plumbline/internal/config"
)

// Service says what a service's vendor has told us as of now, which must be
// that of the latest Update. It is nil for a service with no feed.
func (l *Log) Service(svc *config.Service, now time.Time) *Service {
	switch {
	case svc.Feed == nil:
		return nil
	case svc.Feed.Reviewed == nil:
		return &Service{Feed: FeedUnreviewed, Level: LevelUnknown}
	}
	r := l.archive.resume(svc.ID)
	r.play(&l.recent, svc.ID, svc.Feed.Components, l.freshness, now.UnixMilli())
	return r.finish(svc.Feed.Components, now)
}

// replay is what one feed's rows have come to so far. Its exported fields, at
// every depth, are what the archive keeps.
type replay struct {
	Current, History listing
	Events           chronicle
	Timeline         timeline
}

// play takes in a service's rows of some days, up to now.
func (r *replay) play(d *days, service string, chosen []string, freshness, now int64) {
	r.Events.index()
	t := &r.Timeline
	t.now, t.freshness = now, freshness
	if t.Verdicts == nil {
		t.Verdicts = map[int64]*verdict{}
	}
	for _, day := range d.readings {
		for rows := range readingsIn(day.services[service]) {
			if rows[0].Time > now {
				break
			}
			address := &r.Current
			if rows[0].Role != Current {
				address = &r.History
			}
			if changed, dropped, ok := address.apply(rows); ok {
				if r.Events.note(address, changed, dropped); address == &r.Current {
					t.Verdicts[address.Time] = new(address.judge(chosen, r.Events.listedEvents()))
				}
			}
		}
	}
	var all []series
	var runs int
	for _, day := range d.fetches {
		if s := day.services[service]; s != nil {
			all, runs = append(all, *s), runs+len(*s)
		}
	}
	t.AllClear = make(Runs, 0, runs)
	for _, s := range all {
		for i := range s {
			t.add(&s[i])
		}
	}
}

func (r *replay) finish(chosen []string, now time.Time) *Service {
	s := r.Timeline.finish()
	if r.Events.describe(s, now); r.Current.Head != nil {
		s.Format, s.Components = r.Current.Head.Format, r.Current.describe(chosen)
	}
	return s
}

// prune drops what no page can show once RecentDays have passed since the rows played so far, which end by at.
func (r *replay) prune(at int64) {
	r.Events.forget(at, &r.Current, &r.History)
	t := &r.Timeline
	t.AllClear, t.Stretches = nil, t.Stretches[max(len(t.Stretches)-1, 0):]
	maps.DeleteFunc(t.Verdicts, func(reading int64, _ *verdict) bool { return reading != r.Current.Time && reading != t.Result.Reading })
}
