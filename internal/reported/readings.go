package reported

import (
	"iter"
	"slices"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

// readingDay is one day of the readings table. Readings are few, so all are kept.
type readingDay struct {
	store.Day
	tail     store.Tail
	services map[string][]Item // in order, without repeats
	problems []error
}

// read takes in the files that are new.
func (d *readingDay) read(changed map[string]bool) {
	restart := func() {
		for id := range d.services {
			changed[id] = true
		}
		d.services = map[string][]Item{}
	}
	if d.services == nil {
		restart()
	}
	d.problems = d.tail.Read([]string{d.Dir}, restart, func(r *store.Reader) error {
		return scanItems(r, func(id string, items []Item) {
			d.services[id], changed[id] = append(d.services[id], items...), true
		})
	})
	for id := range changed {
		if items := d.services[id]; !inOrder(items) {
			slices.SortStableFunc(items, func(a, b Item) int { return a.Compare(&b) })
			d.services[id] = slices.Compact(items)
		}
	}
}

// readingsIn splits one service's rows into readings.
func readingsIn(rows []Item) iter.Seq[[]Item] {
	return func(yield func([]Item) bool) {
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && rows[n].Time == rows[0].Time && rows[n].Role == rows[0].Role {
				n++
			}
			if !yield(rows[:n]) {
				return
			}
			rows = rows[n:]
		}
	}
}

// hasAllRows reports whether none of a reading's rows is missing.
func hasAllRows(rows []Item) bool { return rows[0].Kind == KindHead && int(rows[0].Rows) == len(rows) }

func inOrder(items []Item) bool {
	for i := 1; i < len(items); i++ {
		if items[i-1].Compare(&items[i]) >= 0 {
			return false
		}
	}
	return true
}

// scanItems calls add with some rows of one service at a time. They are valid during the call.
func scanItems(r *store.Reader, add func(id string, items []Item)) error {
	var columns []*store.Column
	use := func(name string, kind store.Kind) *store.Column {
		columns = append(columns, new(column(name, kind)))
		return columns[len(columns)-1]
	}
	text := func(name string) func(int) string { return use(name, store.Text).Text }
	number := func(name string) func(int) int32 { return use(name, store.Int).Int }
	moment := func(name string) func(int) int64 {
		c := use(name, store.Time)
		return func(i int) int64 { return max(c.Time(i), 0) }
	}
	var (
		service                       = use("service", store.Text)
		at, started, ended, previous  = moment("time"), moment("started"), moment("ended"), moment("previous")
		seq, listed, count            = number("seq"), number("listed"), number("row_count")
		role, kind, id, parent, name  = text("role"), text("kind"), text("id"), text("parent"), text("name")
		code, words, phase, formatted = text("code"), text("words"), text("phase"), text("format")
		affects, url, body            = text("affects"), text("url"), text("body")
	)
	var items []Item
	return r.Scan(columns, func(rows int) error {
		for i := 0; i < rows; {
			items = items[:0]
			for end := service.RunEnd(i, rows); i < end; i++ {
				items = append(items, Item{
					Time: at(i), Service: service.Text(i), Role: Role(role(i)), Seq: seq(i), Kind: Kind(kind(i)), ID: id(i), Parent: parent(i),
					Listed: listed(i) == 1, Name: name(i), Code: code(i), Words: words(i), Phase: format.Phase(phase(i)),
					Started: started(i), Ended: ended(i), Affects: affects(i), URL: url(i), Body: body(i),
					Format: formatted(i), Previous: previous(i), Rows: count(i),
				})
			}
			add(items[0].Service, items)
		}
		return nil
	})
}
