package reported

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// wholeEvery bounds a chain of readings: the first change after this long is
// stored whole.
const wholeEvery = 30 * 24 * time.Hour

// Recorder turns the successive readings of one address into rows.
type Recorder struct {
	Service string
	Role    Role
	Time    int64  // of the last reading; zero before the first
	Format  string // of that reading

	digest int64
	hashes map[key]uint64 // of what it listed
	whole  int64          // when a reading was last stored whole
	latest int64          // the newest reading's time, which is after Time once the clock has been set back
}

// key identifies a thing across readings.
type key struct {
	Kind      Kind
	Event, ID string // Event is set for an update
}

func (i *Item) key() key {
	if i.Kind == KindUpdate {
		return key{i.Kind, i.Parent, i.ID}
	}
	return key{Kind: i.Kind, ID: i.ID}
}

// Record returns the rows for a fetch, made at the given time, that was read as
// reading. There are no items if the feed says what it said before.
func (r *Recorder) Record(at time.Time, reading *format.Reading) (Fetch, []Item) {
	items, hashes, digest := flatten(reading)
	if r.Time != 0 && digest == r.digest && r.Time <= at.UnixMilli() { // a build does not see one from the future
		return r.Unchanged(at, 200), nil
	}
	now, head := at.UnixMilli(), &items[0]
	head.Digest = digest
	if r.Time == 0 || now <= r.Time || r.Time < r.latest || now-r.whole >= wholeEvery.Milliseconds() {
		r.whole = now
	} else {
		head.Previous = r.Time
		items = r.differences(items, hashes)
	}
	items[0].Rows = int32(len(items))
	for n := range items {
		item := &items[n]
		item.Time, item.Service, item.Role, item.Seq = now, r.Service, r.Role, int32(n)
	}
	r.Time, r.Format, r.digest, r.hashes, r.latest = now, reading.Format, digest, hashes, max(r.latest, now)
	return r.Unchanged(at, 200), items
}

// Unchanged returns the row for a fetch that confirmed the last reading.
func (r *Recorder) Unchanged(at time.Time, status int32) Fetch {
	return Fetch{Time: at.UnixMilli(), Service: r.Service, Role: r.Role, Outcome: Read, Status: status, Reading: r.Time}
}

// differences keeps the head and the items that changed, and adds a row for
// each thing that is no longer listed.
func (r *Recorder) differences(items []Item, hashes map[key]uint64) []Item {
	items = slices.DeleteFunc(items, func(i Item) bool {
		return i.Kind != KindHead && r.hashes[i.key()] == hashes[i.key()]
	})
	maps.DeleteFunc(r.hashes, func(k key, _ uint64) bool { _, listed := hashes[k]; return listed })
	for _, k := range slices.SortedFunc(maps.Keys(r.hashes), compareKeys) {
		if k.Kind != KindUpdate || hashes[key{Kind: KindIncident, ID: k.Event}] != 0 || hashes[key{Kind: KindMaintenance, ID: k.Event}] != 0 {
			items = append(items, Item{Kind: k.Kind, Parent: k.Event, ID: k.ID})
		}
	}
	return items
}

func compareKeys(a, b key) int {
	return slices.Compare([]string{string(a.Kind), a.Event, a.ID}, []string{string(b.Kind), b.Event, b.ID})
}

// flatten lists a reading as items, head first, with a hash of each and a digest
// of all. The digest ignores order, which some vendors shuffle.
func flatten(r *format.Reading) (items []Item, hashes map[key]uint64, digest int64) {
	hashes = map[key]uint64{}
	add := func(i Item) {
		if _, repeated := hashes[i.key()]; repeated {
			return
		}
		i.Listed = true
		hash := i.hash()
		hashes[i.key()] = hash
		digest += int64(hash)
		items = append(items, i)
	}
	addEvents := func(kind Kind, events []format.Event) {
		for _, e := range events {
			add(Item{
				Kind: kind, ID: e.ID, Name: e.Title, Code: e.Code, Words: e.Words, Phase: e.Phase, URL: e.URL,
				Started: store.Millis(e.Started), Ended: store.Millis(e.Ended), Affects: strings.Join(e.Affects, "\n"),
			})
			for _, u := range e.Updates {
				add(Item{Kind: KindUpdate, ID: u.ID, Parent: e.ID, Words: u.Words, Started: store.Millis(u.Time), Body: u.Body})
			}
		}
	}
	add(Item{Kind: KindHead, Format: r.Format, Code: r.Code, Words: r.Words})
	for _, c := range r.Components {
		add(Item{Kind: KindComponent, ID: c.ID, Parent: c.Group, Name: c.Name, Code: c.Code, Words: c.Words})
	}
	addEvents(KindIncident, r.Incidents)
	addEvents(KindMaintenance, r.Maintenances)
	for _, p := range r.Posts {
		add(Item{Kind: KindPost, ID: p.ID, Name: p.Title, URL: p.URL, Started: store.Millis(p.Time), Body: p.Body})
	}
	return items, hashes, digest
}

// hash covers all that the vendor said in the item.
func (i *Item) hash() uint64 {
	b := make([]byte, 0, 512)
	for _, s := range []string{string(i.Kind), i.ID, i.Parent, i.Name, i.Code, i.Words, string(i.Phase), i.Affects, i.URL, i.Body, i.Format} {
		b = append(binary.AppendUvarint(b, uint64(len(s))), s...)
	}
	if i.Kind != KindPost { // a standing notice is dated anew with every request
		b = binary.AppendVarint(binary.AppendVarint(b, i.Started), i.Ended)
	}
	sum := sha256.Sum256(b)
	return binary.BigEndian.Uint64(sum[:])
}
