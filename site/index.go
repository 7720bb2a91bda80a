package site

import (
	"cmp"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"plumbline/internal/english"
)

const (
	indexDays  = 30
	mostStrips = 300 // past this many services, index rows have no strips
)

type indexPage struct {
	frame
	Source               string // "measured" or "reported" on that source's index; empty on the home page
	Answers              template.HTML
	Notices, PastNotices template.HTML
	Count                int
	Trouble, Services    template.HTML
}

func (s *Summary) of(src source) *digest {
	if src == ours {
		return s.measured
	}
	return s.reported
}

// home renders index.html, with a column for each source that the catalog uses.
func (w *writer) home(sums []*Summary) {
	var sources []source
	if w.hasChecks {
		sources = append(sources, ours)
	}
	if w.hasFeeds {
		sources = append(sources, theirs)
	}
	page := w.newIndexPage(w.frame("", ""), sums, sources, "services/")
	page.Notices = w.noticeList(w.sortNotices(w.content.Notices).current, "./")
	w.page("index.html", "index.html", page)
}

// sourceIndex renders the index.html, index.json and feed.xml of measured/ or reported/.
func (w *writer) sourceIndex(src source, title string, sums []*Summary) {
	sums = slices.DeleteFunc(slices.Clone(sums), func(s *Summary) bool { return s.of(src) == nil })
	var items [][]byte
	var entries []entry
	for _, s := range sums {
		items, entries = append(items, s.of(src).json), append(entries, s.of(src).entries...)
		if len(entries) > 4*mostEntries {
			entries = newestFirst(entries)
		}
	}
	dir := src.id + "/"
	page := w.newIndexPage(w.frame(dir, title), sums, []source{src}, "")
	page.Source = src.id
	if src == ours {
		n := w.sortNotices(w.content.Notices)
		page.Notices, page.PastNotices = w.noticeList(n.current, "../"), w.noticeList(n.past, "../")
		entries = append(entries, w.noticeEntries(n, dir)...)
	}
	w.page(dir+"index.html", "index.html", page)
	w.jsonList(dir+"index.json", `{"source":"`+src.id+`","services":`, items)
	w.atom(dir, w.cat.Site.Title+": "+strings.ToLower(title), newestFirst(entries))
}

// newIndexPage lists services, whose pages are in the folder dir.
func (s *Site) newIndexPage(f frame, sums []*Summary, sources []source, dir string) *indexPage {
	page := &indexPage{frame: f, Count: len(sums)}
	if len(sums) == 0 {
		return page
	}
	for _, src := range sources {
		page.Answers += overview(src, sums).card()
	}
	tables := func(groups []*group) template.HTML {
		return draw(func(m *markup) {
			for _, g := range groups {
				g.table(m, sources, dir, len(s.cat.Services) <= mostStrips)
			}
		})
	}
	all := groups(sums, sources)
	if all[0].troubled {
		page.Trouble, all = tables(all[:1]), all[1:]
	}
	page.Services = tables(all)
	return page
}

// overview counts one source's states. It is all-clear only if every service is.
func overview(src source, sums []*Summary) *answer {
	a := &answer{source: src}
	counts, total := map[*look]int{}, 0
	for _, s := range sums {
		d := s.of(src)
		if d == nil {
			continue
		}
		counts[d.look]++
		total++
		a.asOf = slices.MaxFunc([]time.Time{a.asOf, d.asOf}, time.Time.Compare)
		if !d.greyAt.IsZero() && (a.greyAt.IsZero() || d.greyAt.Before(a.greyAt)) {
			a.greyAt = d.greyAt
		}
	}
	looks := slices.SortedFunc(maps.Keys(counts), func(a, b *look) int {
		return cmp.Or(b.urgency-a.urgency, cmp.Compare(b.id, a.id))
	})
	a.look = looks[0]
	switch {
	case total == 1:
	case len(looks) == 1:
		a.headline = "All " + english.Number(total) + " " + a.look.predicate
	default:
		a.headline = english.Number(counts[a.look]) + " of " + english.Number(total) + " " + a.look.predicate
	}
	a.says = html("From our own checks of $.", english.Count(total, "service"))
	if src == theirs {
		a.says = html("From the status $ of $.", english.Plural(total, "feed", "feeds"), english.Count(total, "service"))
	}
	if len(looks) > 1 {
		a.detail = draw(func(m *markup) {
			for _, l := range looks[1:] {
				m.add(`<span class="state is-$">$ $</span> `, l.id, english.Number(counts[l]), l.predicate)
			}
		})
	}
	return a
}
