package reported

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// chronicle is every incident, maintenance and post that either of a feed's addresses has ever listed.
type chronicle struct {
	entries map[key]*entry
	order   []*entry // as first seen
	current []*entry // the events that the current address lists
}

// entry is one thing's latest version, and what became of the earlier ones.
type entry struct {
	Item
	format     *format.Format
	firstSeen  int64
	seenClosed int64
	unlisted   int64
	edits      []Edit
	updates    []*entry
	told       map[bool]bool // whether some update came from a format that retells, or one that does not
	listedAs   *Item         // at the current address, or nil
}

// note records what a reading changed.
func (c *chronicle) note(l *listing, changed, dropped []*Item) {
	f, role := l.format(), l.head.Role
	for _, item := range changed {
		if item.Kind == KindComponent {
			continue
		}
		e := c.entries[item.key()]
		if e == nil {
			if e = c.begin(item, f); e == nil {
				continue
			}
		}
		e.revise(item, f)
		if role == Current && item.isEvent() {
			if e.listedAs == nil {
				c.current = append(c.current, e)
			}
			e.listedAs = item
		}
	}
	for _, item := range dropped {
		e := c.entries[item.key()]
		if e == nil {
			continue
		}
		if role == Current && e.listedAs != nil {
			e.listedAs = nil
			c.current = slices.DeleteFunc(c.current, func(other *entry) bool { return other == e })
		}
		// An update is not withdrawn when its whole event goes, nor an event that the other address still lists.
		if item.Kind == KindUpdate && (f.LatestOnly || l.event(item.Parent) == nil) || e.listedAs != nil {
			continue
		}
		e.unlisted = cmp.Or(e.unlisted, l.time)
	}
}

func (i *Item) isEvent() bool { return i.Kind == KindIncident || i.Kind == KindMaintenance }

func (l *listing) event(id string) *Item {
	return cmp.Or(l.items[key{kind: KindIncident, id: id}], l.items[key{kind: KindMaintenance, id: id}])
}

// begin makes an entry, unless the item is an update that the other address has given in another format.
func (c *chronicle) begin(item *Item, f *format.Format) *entry {
	e := &entry{Item: *item, format: f, firstSeen: item.Time}
	if item.Kind != KindUpdate {
		c.order = append(c.order, e)
	} else {
		event := cmp.Or(c.entries[key{kind: KindIncident, id: item.Parent}], c.entries[key{kind: KindMaintenance, id: item.Parent}])
		if event == nil || event.told[!f.Retells] && slices.ContainsFunc(event.updates, func(u *entry) bool {
			return !alike(u.format, f) && store.FromMillis(u.Started).Sub(store.FromMillis(item.Started)).Abs() < time.Minute
		}) {
			return nil
		}
		if event.updates = append(event.updates, e); event.told == nil {
			event.told = map[bool]bool{}
		}
		event.told[f.Retells] = true
	}
	c.entries[item.key()] = e
	return e
}

// alike reports whether two formats word and date things alike, so that a difference is an edit.
func alike(f, g *format.Format) bool { return f.Retells == g.Retells }

// revise takes in a version. What it leaves out is taken to stand.
func (e *entry) revise(item *Item, f *format.Format) {
	was := e.Item
	if e.Phase, e.Words, e.URL = item.Phase, item.Words, cmp.Or(item.URL, e.URL); item.Phase == format.Closed {
		e.seenClosed = cmp.Or(e.seenClosed, item.Time)
	} else {
		e.seenClosed = 0
	}
	// A history that still lists an incident does not put it back on the status page.
	if item.Role == Current || item.Phase == format.Closed || was.Role == item.Role {
		e.unlisted = 0
	}
	if f.Retells && !e.format.Retells {
		e.Ended = cmp.Or(e.Ended, item.Ended)
		return
	}
	e.Role, e.Name, e.Body, e.Ended = item.Role, item.Name, item.Body, item.Ended
	e.Code, e.Started, e.Affects = cmp.Or(item.Code, e.Code), cmp.Or(item.Started, e.Started), cmp.Or(item.Affects, e.Affects)
	if alike(e.format, f) {
		edit := func(field, from, to string) {
			if from != to && from != "" {
				e.edits = append(e.edits, Edit{store.FromMillis(item.Time), field, from, to})
			}
		}
		editTime := func(field string, from, to int64) {
			if from != to && from != 0 && to != 0 {
				edit(field, store.FromMillis(from).Format(time.RFC3339), store.FromMillis(to).Format(time.RFC3339))
			}
		}
		edit("title", was.Name, e.Name)
		edit("impact", f.Label(was.Code), f.Label(e.Code))
		edit("text", was.Body, e.Body)
		editTime(map[bool]string{true: "start", false: "time"}[e.isEvent()], was.Started, e.Started)
		editTime("end", was.Ended, e.Ended)
	}
	e.format = f
}

// listedEvents returns the events as the current address lists them.
func (c *chronicle) listedEvents() []*Item {
	items := make([]*Item, len(c.current))
	for i, e := range c.current {
		items[i] = e.listedAs
	}
	return items
}

// describe fills in the incidents, maintenances and posts.
func (c *chronicle) describe(s *Service, now time.Time) {
	horizon := now.UnixMilli() - RecentDays*dayMs
	for _, e := range c.order {
		if e.Kind == KindPost {
			if e.unlisted == 0 || e.unlisted > horizon {
				s.Posts = append(s.Posts, Post{e.ID, e.Name, e.URL, e.Body, store.FromMillis(e.Started), store.FromMillis(e.firstSeen)})
			}
			continue
		}
		phase := e.phaseAt(now.UnixMilli())
		last := max(e.Started, e.Ended)
		if phase != format.Closed || e.seenClosed > e.firstSeen || last == 0 {
			last = max(last, e.firstSeen, e.seenClosed, e.unlisted)
		}
		if n := len(e.edits); n > 0 {
			last = max(last, e.edits[n-1].Seen.UnixMilli())
		}
		switch over := phase == format.Closed || e.unlisted != 0; {
		case over && last <= horizon:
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
	listed := e.unlisted == 0
	event := Event{
		ID: e.ID, Title: e.Name, URL: e.URL, Words: e.Words, Impact: e.format.Label(e.Code), Level: e.format.Impact(e.Code),
		Open: listed && phase == format.Open, Planned: listed && phase == format.Planned, Resolved: phase == format.Closed,
		Started: store.FromMillis(e.Started), Ended: store.FromMillis(e.Ended), FirstSeen: store.FromMillis(e.firstSeen), SeenResolved: store.FromMillis(e.seenClosed),
		Unlisted: store.FromMillis(e.unlisted), Edits: e.edits, Updates: make([]Update, len(e.updates)),
	}
	if e.Affects != "" {
		event.Affects = strings.Split(e.Affects, "\n")
	}
	for i, u := range e.updates {
		event.Updates[i] = Update{u.ID, u.Words, u.Body, store.FromMillis(u.Started), store.FromMillis(u.firstSeen), store.FromMillis(u.unlisted), u.edits}
	}
	slices.SortStableFunc(event.Updates, func(a, b Update) int { return cmp.Or(b.Time, b.FirstSeen).Compare(cmp.Or(a.Time, a.FirstSeen)) })
	return event
}

// byUrgency puts open events first, then planned ones, and otherwise the newest.
func byUrgency(a, b Event) int {
	rank := func(e Event) int { return slices.Index([]bool{e.Open, e.Planned, true}, true) }
	return cmp.Or(rank(a)-rank(b), cmp.Or(b.Started, b.FirstSeen).Compare(cmp.Or(a.Started, a.FirstSeen)))
}
