package reported

import (
	"slices"
	"sort"
	"time"

	"plumbline/internal/store"
)

// Address is one of a service's two feed addresses.
type Address struct {
	Service string
	Role    Role
}

// LastFetches returns each address's latest row in the days from since on,
// or if since is zero, in the last two before now that have any, and all later ones.
// A stop that binds the whole feed counts for its current address. Damaged files
// are passed over here and in recall: the build reports them.
func LastFetches(workspace string, since, now time.Time) map[Address]Fetch {
	last := map[Address]Fetch{}
	days, _ := store.Days(FetchesDir(workspace))
	if begun := sort.Search(len(days), func(i int) bool { return days[i].Start.After(now) }); since.IsZero() && begun > 2 {
		since = days[begun-2].Start
	}
	for _, day := range days {
		if day.Start.Before(since.Truncate(24 * time.Hour)) {
			continue
		}
		new(store.Tail).Read([]string{day.Dir}, func() {}, func(r *store.Reader) error {
			return scanFetches(r, func(id string, role Role, res result, times []int64) error {
				f := res.row(id, role, slices.Max(times))
				if a := (Address{id, f.Concerns()}); f.Time > last[a].Time {
					last[a] = f
				}
				return nil
			})
		})
	}
	return last
}

// A chain follows one address's readings back to the last whole one.
type chain struct {
	next, latest int64 // the reading to find next, and the newest on record
	whole        int64 // zero until the chain is complete
	decided      map[key]bool
	dropped      map[string]bool // events, whose earlier updates went with them
}

// recall finds, for each address, the reading with a given time. It calls keep
// with the head and then with everything else that the feed listed, and returns
// the chains that proved complete. It reads no more days than it needs.
func recall(workspace string, wanted map[Address]int64, keep func(Address, *Item)) map[Address]*chain {
	open, complete := map[Address]*chain{}, map[Address]*chain{}
	for a, at := range wanted {
		if at != 0 {
			open[a] = &chain{next: at}
		}
	}
	days, _ := store.Days(ReadingsDir(workspace))
	for i := len(days) - 1; i >= 0 && len(open) > 0; i-- {
		day := readingDay{Day: days[i]}
		day.read(map[string]bool{})
		for id, rows := range day.services {
			for _, reading := range slices.Backward(slices.Collect(readingsIn(rows))) {
				a := Address{id, reading[0].Role}
				if c := open[a]; c != nil && !c.follow(reading, func(item *Item) { keep(a, item) }) {
					if delete(open, a); c.whole != 0 {
						complete[a] = &chain{latest: c.latest, whole: c.whole}
					}
				}
			}
		}
	}
	return complete
}

// follow takes in the next older reading, and reports whether the chain needs more.
func (c *chain) follow(rows []Item, keep func(*Item)) (more bool) {
	head := &rows[0]
	if c.latest = max(c.latest, head.Time); c.decided == nil {
		if head.Time > c.next {
			return true
		}
		c.decided, c.dropped = map[key]bool{}, map[string]bool{}
	}
	if head.Time != c.next || !hasAllRows(rows) {
		return false
	}
	for i := range rows {
		item := &rows[i]
		if k := item.key(); !c.decided[k] && !c.dropped[k.Event] {
			if c.decided[k] = true; item.Listed {
				keep(item)
			}
		}
		if !item.Listed && item.isEvent() {
			c.dropped[item.ID] = true
		}
	}
	if c.next = head.Previous; c.next == 0 {
		c.whole = head.Time
	}
	return c.whole == 0
}

// Recorders returns, for each address, a Recorder that carries on from the
// reading with a given time. It leaves out those whose reading is lost.
func Recorders(workspace string, wanted map[Address]int64) map[Address]*Recorder {
	all, sound := map[Address]*Recorder{}, map[Address]*Recorder{}
	for a, c := range recall(workspace, wanted, func(a Address, item *Item) {
		if item.Kind == KindHead {
			all[a] = &Recorder{Service: a.Service, Role: a.Role, Time: item.Time, Format: item.Format, hashes: map[key]uint64{}}
		}
		r, hash := all[a], item.hash()
		r.hashes[item.key()] = hash
		r.digest += int64(hash)
	}) {
		sound[a] = all[a]
		sound[a].whole, sound[a].latest = c.whole, c.latest
	}
	return sound
}
