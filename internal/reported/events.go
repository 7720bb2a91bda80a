package reported

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// describe fills in the incidents, maintenances and posts.
func (c *chronicle) describe(s *Service, now time.Time) {
	horizon := now.UnixMilli() - RecentDays*dayMs
	for _, e := range c.Order {
		if e.Kind == KindPost {
			if e.Unlisted == 0 || e.Unlisted > horizon {
				s.Posts = append(s.Posts, Post{e.ID, e.Name, e.URL, e.Body, store.FromMillis(e.Started), store.FromMillis(e.FirstSeen)})
			}
			continue
		}
		phase := e.phaseAt(now.UnixMilli())
		switch over := phase == format.Closed || e.Unlisted != 0; {
		case over && e.lastNews(phase) <= horizon:
		case e.Kind == KindIncident:
			s.Incidents = append(s.Incidents, e.event(phase))
		default:
			s.Maintenances = append(s.Maintenances, e.event(phase))
		}
	}
	slices.SortStableFunc(s.Incidents, byUrgency)
	slices.SortStableFunc(s.Maintenances, byUrgency)
	slices.SortStableFunc(s.Posts, func(a, b Post) int { return cmp.Or(b.Time, b.FirstSeen).Compare(cmp.Or(a.Time, a.FirstSeen)) })
}

// lastNews is when something last happened to an event. One that was closed before we first saw it is as old as the vendor says.
func (e *entry) lastNews(phase format.Phase) int64 {
	last := max(e.Started, e.Ended)
	if phase != format.Closed || e.SeenClosed > e.FirstSeen || last == 0 {
		last = max(last, e.FirstSeen, e.SeenClosed, e.Unlisted)
	}
	if n := len(e.Edits); n > 0 {
		last = max(last, e.Edits[n-1].Seen.UnixMilli())
	}
	return last
}

// phaseAt settles a timed phase.
func (i *Item) phaseAt(at int64) format.Phase {
	switch {
	case i.Phase != format.Timed:
		return i.Phase
	case at < i.Started:
		return format.Planned
	case i.Ended != 0 && at >= i.Ended:
		return format.Closed
	}
	return format.Open
}

func (e *entry) event(phase format.Phase) Event {
	listed := e.Unlisted == 0
	event := Event{
		ID: e.ID, Title: e.Name, URL: e.URL, Words: e.Words, Impact: e.format().Label(e.Code), Level: e.format().Impact(e.Code),
		Open: listed && phase == format.Open, Planned: listed && phase == format.Planned, Resolved: phase == format.Closed,
		Started: store.FromMillis(e.Started), Ended: store.FromMillis(e.Ended), FirstSeen: store.FromMillis(e.FirstSeen), SeenResolved: store.FromMillis(e.SeenClosed),
		Unlisted: store.FromMillis(e.Unlisted), Edits: e.Edits, Updates: make([]Update, len(e.Updates)),
	}
	if e.Affects != "" {
		event.Affects = strings.Split(e.Affects, "\n")
	}
	for i, u := range e.Updates {
		event.Updates[i] = Update{u.ID, u.Words, u.Body, store.FromMillis(u.Started), store.FromMillis(u.FirstSeen), store.FromMillis(u.Unlisted), u.Edits}
	}
	slices.SortStableFunc(event.Updates, func(a, b Update) int { return cmp.Or(b.Time, b.FirstSeen).Compare(cmp.Or(a.Time, a.FirstSeen)) })
	return event
}

// byUrgency puts open events first, then planned ones, and otherwise the newest.
func byUrgency(a, b Event) int {
	rank := func(e Event) int { return slices.Index([]bool{e.Open, e.Planned, true}, true) }
	return cmp.Or(rank(a)-rank(b), cmp.Or(b.Started, b.FirstSeen).Compare(cmp.Or(a.Started, a.FirstSeen)))
}
