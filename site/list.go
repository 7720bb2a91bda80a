package site

import (
	"html/template"
	"slices"
	"time"

	"plumbline/internal/english"
)

// Pages list this many of the newest events; the JSON has them all.
const (
	mostListed = 100
	mostRecent = 3 // on the service page
)

// list draws the first limit items, and says how many more there are.
func list[T any](items []T, limit int, item func(*markup, T)) template.HTML {
	if len(items) == 0 {
		return ""
	}
	return draw(func(m *markup) {
		m.add(`<ol class="events">`)
		for _, it := range items[:min(len(items), limit)] {
			item(m, it)
		}
		m.add(`</ol>`)
		if more := len(items) - limit; more > 0 && limit > mostRecent {
			m.add(`<p class="more">$ more $ in the JSON.</p>`, english.Number(more), english.Plural(more, "is", "are"))
		}
	})
}

// folded draws all the items, with those past the first few behind a disclosure.
func folded[T any](items []T, item func(*markup, T)) template.HTML {
	const shown = 6
	if len(items) <= shown+1 {
		return list(items, len(items), item)
	}
	rest := items[shown:]
	return list(items[:shown], shown, item) + html(`<details><summary>$ more</summary>$</details>`, len(rest), list(rest, mostListed, item))
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

// period adds a span of time, which still lasts if to is zero. An end on the same day has no date.
func (m *markup) period(from, to time.Time) {
	switch {
	case to.IsZero():
		m.add(`since $`, from)
	case to.Truncate(day).Equal(from.Truncate(day)):
		m.add(`$ to <time class="end" datetime="$">$</time>`, from, stamp(to), to.UTC().Format(hourLayout))
	default:
		m.add(`$ to $`, from, to)
	}
}

// periodText is period in plain text.
func periodText(from, to time.Time) string {
	if to.IsZero() {
		return "since " + moment(from)
	}
	return "from " + moment(from) + " to " + moment(to)
}

// length says how long something lasted.
func length(from, to time.Time) string {
	if to.IsZero() {
		return "ongoing"
	}
	d := to.Sub(from)
	if d >= 10*time.Minute {
		d = d.Truncate(time.Minute)
	}
	return duration(d)
}

// openEvent starts an item of a list, which bears the event's id only on its own page.
func (m *markup) openEvent(id, page string) {
	if page == "" {
		m.add(`<li id="$">`, id)
	} else {
		m.add(`<li>`)
	}
}
