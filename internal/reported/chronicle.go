package reported

import (
	"cmp"
	"slices"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// chronicle is every incident, maintenance and post that either of a feed's
// addresses has listed, until it has been unlisted for RecentDays.
type chronicle struct {
	Order   []*entry // as first seen
	Current []key    // the events that the current address lists

	entries map[key]*entry // those in Order, and their updates
}

// entry is one thing's latest version, and what became of the earlier ones.
type entry struct {
	Item       // its Format is that of the reading
	FirstSeen  int64
	SeenClosed int64
	Unlisted   int64
	Edits      []Edit
	Updates    []*entry
	Told       map[bool]bool // whether some update came from a format that retells, or one that does not
	ListedAs   *Item         // at the current address, or nil
}

func (e *entry) format() *format.Format { return format.Named(e.Format) }

// forget drops what is no longer shown at a given time, and no address lists.
func (c *chronicle) forget(at int64, addresses ...*listing) {
	c.Order = slices.DeleteFunc(c.Order, func(e *entry) bool {
		if e.Unlisted == 0 || max(e.Unlisted, e.lastNews(e.phaseAt(at))) > at-RecentDays*dayMs ||
			slices.ContainsFunc(addresses, func(l *listing) bool { return l.Items[e.key()] != nil }) {
			return false
		}
		for _, gone := range append(e.Updates, e) {
			delete(c.entries, gone.key())
			for _, l := range addresses {
				delete(l.Items, gone.key()) // a dropped event leaves its updates there
			}
		}
		return true
	})
}

// index makes entries anew.
func (c *chronicle) index() {
	c.entries = map[key]*entry{}
	for _, e := range c.Order {
		c.entries[e.key()] = e
		for _, u := range e.Updates {
			c.entries[u.key()] = u
		}
	}
}

// note records what a reading changed.
func (c *chronicle) note(l *listing, changed, dropped []*Item) {
	f, role := l.format(), l.Head.Role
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
			if e.ListedAs == nil {
				c.Current = append(c.Current, e.key())
			}
			e.ListedAs = item
		}
	}
	for _, item := range dropped {
		e := c.entries[item.key()]
		if e == nil {
			continue
		}
		if role == Current {
			e.ListedAs = nil
		}
		// An update is not withdrawn when its whole event goes, nor an event that the other address still lists.
		if item.Kind == KindUpdate && (f.LatestOnly || l.event(item.Parent) == nil) || e.ListedAs != nil {
			continue
		}
		e.Unlisted = cmp.Or(e.Unlisted, l.Time)
	}
	if len(dropped) > 0 {
		c.Current = slices.DeleteFunc(c.Current, func(k key) bool { return c.entries[k].ListedAs == nil })
	}
}

func (i *Item) isEvent() bool { return i.Kind == KindIncident || i.Kind == KindMaintenance }

func (l *listing) event(id string) *Item {
	return cmp.Or(l.Items[key{Kind: KindIncident, ID: id}], l.Items[key{Kind: KindMaintenance, ID: id}])
}

// begin makes an entry, unless the item is an update that the other address has given in another format.
func (c *chronicle) begin(item *Item, f *format.Format) *entry {
	e := &entry{Item: *item, FirstSeen: item.Time}
	if e.Format = f.Name; item.Kind != KindUpdate {
		c.Order = append(c.Order, e)
	} else {
		event := cmp.Or(c.entries[key{Kind: KindIncident, ID: item.Parent}], c.entries[key{Kind: KindMaintenance, ID: item.Parent}])
		if event == nil || event.Told[!f.Retells] && slices.ContainsFunc(event.Updates, func(u *entry) bool {
			return !alike(u.format(), f) && store.FromMillis(u.Started).Sub(store.FromMillis(item.Started)).Abs() < time.Minute
		}) {
			return nil
		}
		if event.Updates = append(event.Updates, e); event.Told == nil {
			event.Told = map[bool]bool{}
		}
		event.Told[f.Retells] = true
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
		e.SeenClosed = cmp.Or(e.SeenClosed, item.Time)
	} else {
		e.SeenClosed = 0
	}
	// A history that still lists an incident does not put it back on the status page.
	if item.Role == Current || item.Phase == format.Closed || was.Role == item.Role {
		e.Unlisted = 0
	}
	if f.Retells && !e.format().Retells {
		e.Ended = cmp.Or(e.Ended, item.Ended)
		return
	}
	e.Role, e.Name, e.Body, e.Ended = item.Role, item.Name, item.Body, item.Ended
	e.Code, e.Started, e.Affects = cmp.Or(item.Code, e.Code), cmp.Or(item.Started, e.Started), cmp.Or(item.Affects, e.Affects)
	if alike(e.format(), f) {
		edit := func(field, from, to string) {
			if from != to && from != "" {
				e.Edits = append(e.Edits, Edit{store.FromMillis(item.Time), field, from, to})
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
	e.Format = f.Name
}

// listedEvents returns the events as the current address lists them.
func (c *chronicle) listedEvents() []*Item {
	items := make([]*Item, len(c.Current))
	for i, k := range c.Current {
		items[i] = c.entries[k].ListedAs
	}
	return items
}
