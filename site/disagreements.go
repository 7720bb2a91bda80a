package site

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"plumbline/internal/compare"
	"plumbline/internal/config"
)

// mostDisagreements is how many of each kind a service page lists.
const mostDisagreements = 50

// disagreement adds the service that one is about.
type disagreement struct {
	compare.Disagreement
	svc *config.Service
}

// disagreements is a service's part of disagreements/.
type disagreements struct {
	unreported, ordinary []disagreement // the newest, newest first
	unlisted             int
	json                 []byte // all of them, joined by commas
}

func (w *writer) sortDisagreements(svc *config.Service, found []compare.Disagreement) (d disagreements) {
	for _, f := range slices.Backward(found) {
		kind := &d.unreported
		if f.Ordinary() {
			kind = &d.ordinary
		}
		if len(*kind) < mostDisagreements {
			*kind = append(*kind, disagreement{f, svc})
		} else {
			d.unlisted++
		}
	}
	d.json = w.jsonItems(each(found, func(f compare.Disagreement) disagreementJSON { return newDisagreementJSON(svc, f) }))
	return d
}

// current points to a disagreement that still lasts.
func (d *disagreements) current() template.HTML {
	switch {
	case len(d.unreported) > 0 && d.unreported[0].To.IsZero():
		return html(`<p class="differing"><a class="differ" href="#$">The two have differed since $.</a></p>`, d.unreported[0].anchor(), d.unreported[0].From)
	case len(d.ordinary) > 0 && d.ordinary[0].To.IsZero():
		return html(`<p class="differing"><a class="differ ordinary" href="#$">Their trouble may be in a part that we do not check.</a></p>`, d.ordinary[0].anchor())
	}
	return ""
}

func (d disagreement) anchor() string { return anchor("disagreement", d.From) }

func (d disagreement) path() string { return "services/" + d.svc.ID + "/#" + d.anchor() }

func (d disagreement) title() string {
	if d.Ordinary() {
		return "Our checks passed while they reported trouble"
	}
	return "Our checks failed while they reported no problem"
}

func (d disagreement) words() string { return cmp.Or(d.Words, levelLook(d.Reported).id) }

// item puts each side's times next to each other. It links to the service page
// from root, or is part of that page if root is empty.
func (d disagreement) item(m *markup, root string) {
	m.openEvent(d.anchor(), root)
	link, name := "#"+d.anchor(), html(`<time class="date" datetime="$">$</time>`, stamp(d.From), d.From.UTC().Format(dayLayout))
	if root != "" {
		link, name = root+d.path(), html("$", d.svc.Name)
	}
	m.add(`<div class="sides"><p><a class="$" href="$">$</a><small>$</small></p>`, d.class(), link, name, length(d.From, d.To))
	m.add(`<p class="measured"><span class="source">$</span>`, ours.label)
	m.add(`<span class="state is-$">$</span><small>`, stateLooks[d.Measured].id, stateLooks[d.Measured].word)
	if d.Ordinary() {
		m.period(d.From, d.To)
	} else {
		m.period(d.Trouble.From, d.Trouble.To)
	}
	m.add(`</small></p><p class="reported"><span class="source">$</span>`, theirs.label)
	said := html("$", levelLook(d.Reported).word)
	if d.Words != "" {
		said = quote(d.Words)
	}
	m.add(`<span class="state is-$">$</span><small>as read `, levelLook(d.Reported).id, said)
	if d.Ordinary() {
		m.period(d.Trouble.From, d.Trouble.To)
	} else {
		m.period(d.Fetched, d.To)
	}
	m.add(`</small></p></div></li>`)
}

func (d disagreement) class() template.HTML {
	if d.Ordinary() {
		return "differ ordinary"
	}
	return "differ"
}

func (d disagreement) entry() entry {
	text := "Our checks failed " + periodText(d.Trouble.From, d.Trouble.To) + ". On " + moment(d.Fetched) +
		" their feed said “" + shorten(d.words(), titleLimit) + "”, with no open incident."
	return newEntry(d.path(), d.svc.Name+": "+strings.ToLower(d.title()), text, d.From, d.To)
}

func disagreementList(list []disagreement) template.HTML {
	return folded(list, func(m *markup, d disagreement) { d.item(m, "") })
}

// marks adds a mark for each listed disagreement that lies on the axis.
// The list below the chart is the same links for keyboards and screen readers.
func (b *Build) marks(m *markup, a axis, d disagreements) {
	opened := false
	for _, d := range slices.Concat(d.ordinary, d.unreported) {
		to := cmp.Or(d.To, b.hours.to)
		if !to.After(a.from) {
			continue
		}
		if !opened {
			m.add(`<div class="marks" aria-hidden="true">`)
			opened = true
		}
		m.add(`<a class="$" href="#$" tabindex="-1" title="$" style="left:$%;width:$%"></a>`,
			d.class(), d.anchor(), d.title(), a.at(d.From), a.at(to)-a.at(d.From))
	}
	if opened {
		m.add(`</div>`)
	}
}

type disagreementsPage struct {
	frame
	Unreported, Ordinary template.HTML
}

// disagreementIndex renders disagreements/.
func (w *writer) disagreementIndex(sums []*Summary) {
	const dir = "disagreements/"
	var unreported, ordinary []*disagreement
	var items [][]byte
	for _, s := range sums {
		for i := range s.disagreements.unreported {
			unreported = append(unreported, &s.disagreements.unreported[i])
		}
		for i := range s.disagreements.ordinary {
			ordinary = append(ordinary, &s.disagreements.ordinary[i])
		}
		items = append(items, s.disagreements.json)
	}
	newest := func(all []*disagreement) template.HTML {
		slices.SortStableFunc(all, func(a, b *disagreement) int { return b.From.Compare(a.From) })
		return list(all[:min(len(all), mostListed)], mostListed, func(m *markup, d *disagreement) { d.item(m, "../") })
	}
	page := disagreementsPage{w.frame(dir, "Disagreements"), newest(unreported), newest(ordinary)}
	var entries []entry
	for _, d := range unreported[:min(len(unreported), mostEntries)] {
		entries = append(entries, d.entry())
	}
	w.page(dir+"index.html", "disagreements.html", &page)
	w.jsonList(dir+"index.json", `{"disagreements":`, items)
	w.atom(dir, page.Title, entries)
}
