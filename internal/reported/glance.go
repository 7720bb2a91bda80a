package reported

import (
	"slices"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// A Glance is one reading by itself, without what came before it.
type Glance []Item

// GlanceAt returns the glance of a reading that need not be stored.
func GlanceAt(reading *format.Reading, at time.Time) Glance {
	_, items := (&Recorder{Role: Current}).Record(at, reading)
	return items
}

// Glances looks up one stored reading of each address, by its time.
// It leaves out those that are lost, and all but heads and components unless events is set.
func Glances(workspace string, wanted map[Address]int64, events bool) map[Address]Glance {
	all, sound := map[Address]Glance{}, map[Address]Glance{}
	for a := range recall(workspace, wanted, func(a Address, item *Item) {
		if events || item.Kind == KindHead || item.Kind == KindComponent {
			all[a] = append(all[a], *item)
		}
	}) {
		g := all[a]
		g[0].Previous, g[0].Rows = 0, int32(len(g))
		slices.SortFunc(g[1:], func(a, b Item) int { // so that an event precedes its updates
			if (a.Kind == KindUpdate) != (b.Kind == KindUpdate) {
				return compareKeys(a.key(), b.key())
			}
			return a.Compare(&b)
		})
		sound[a] = g
	}
	return sound
}

// Judge says what the reading comes to. The Service has no feed state and no timeline.
func (g Glance) Judge(chosen []string, now time.Time) *Service {
	l, c := new(listing), chronicle{entries: map[key]*entry{}}
	changed, _, _ := l.apply(g)
	c.note(l, changed, nil)
	v := l.judge(chosen, c.listedEvents())
	s := &Service{
		Format: l.Head.Format, AsOf: store.FromMillis(l.Time), Components: l.describe(chosen),
		Level: v.Level, Basis: v.Basis, Words: v.Words, Missing: v.Missing,
	}
	c.describe(s, now)
	return s
}
