package site

import (
	"html/template"
	"slices"
	"time"

	"plumbline/internal/compare"
	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

// Summary is the little that the shared files need of one service. It is good
// until the service is rendered again, which must be by the next UTC midnight.
type Summary struct {
	svc                *config.Service
	measured, reported *digest // nil where the service lacks that source
	disagreements      disagreements
}

// digest is one source's part of a Summary.
type digest struct {
	look         *look
	asOf, greyAt time.Time
	cell         template.HTML // of an index row
	json         []byte        // an item of the source's index.json
	entries      []entry       // the newest few
}

// side is one source's part of the service page.
type side struct {
	Answer template.HTML
	Recent template.HTML // the latest outages or incidents
	hours  []namedLane
	days   []namedLane
}

type namedLane struct {
	source
	name  string // of the check, where there are several
	note  template.HTML
	chart template.HTML
}

// heading is what the three pages of a service have in common.
type heading struct {
	frame
	ID, Name, Group string
	Own             bool
	Tabs            template.HTML
}

func (s *Site) heading(svc *config.Service, dir, title string) heading {
	return heading{s.frame(dir, svc.Name+title), svc.ID, clean(svc.Name), clean(svc.Group), svc.Own, links("../../", dir, servicePages(svc))}
}

type servicePage struct {
	heading
	Measured, Reported   *side         // nil where the service lacks that source
	Differing            template.HTML // a line about a disagreement that still lasts
	Notices              template.HTML
	Hours, Days          template.HTML // the lanes on one axis
	Unreported, Ordinary template.HTML // the two kinds of disagreement
	Unlisted             int           // older ones, which only the JSON has
	About                template.HTML
}

// Service renders a service's own files. m is ignored if it has no checks, and r if it has no feed.
func (b *Build) Service(svc *config.Service, m *measured.Service, r *reported.Service, emit Emit) (*Summary, error) {
	w := &writer{Build: b, emit: emit}
	dir := "services/" + svc.ID + "/"
	sum := &Summary{svc: svc}
	page := servicePage{heading: b.heading(svc, dir, " status"), Notices: b.noticeList(b.noticesFor(svc).current, "../../"), About: b.about(svc)}
	var hours, days []namedLane
	if len(svc.Checks) > 0 {
		page.Measured, sum.measured = w.measured(svc, m)
		hours, days = page.Measured.hours, page.Measured.days
	}
	if svc.Feed != nil {
		page.Reported, sum.reported = w.reported(svc, r)
		hours, days = append(hours, page.Reported.hours...), append(days, page.Reported.days...)
	}
	if page.Measured != nil && page.Reported != nil {
		sum.disagreements = w.sortDisagreements(svc, compare.Service(b.cat, svc, m, r, b.now))
		page.Differing = sum.disagreements.current()
		page.Unlisted = sum.disagreements.unlisted
		page.Unreported, page.Ordinary = disagreementList(sum.disagreements.unreported), disagreementList(sum.disagreements.ordinary)
	}
	if len(days) > 0 {
		page.Hours, page.Days = b.timeline(b.hours, hours, sum.disagreements), b.timeline(b.days, days, sum.disagreements)
	}
	w.page(dir+"index.html", "service.html", &page)
	return sum, w.err
}

// timeline stacks lanes over one axis, with a mark for each disagreement on it.
func (b *Build) timeline(a axis, lanes []namedLane, found disagreements) template.HTML {
	return draw(func(m *markup) {
		for _, l := range lanes {
			m.add(`<div class="track $"><p><span><span class="source">$</span> $</span> <small>$</small></p>$</div>`, l.id, l.label, l.name, l.note, l.chart)
		}
		b.marks(m, a, found)
		m.add(`$`, a.labels)
	})
}

// digest keeps what the indexes show of an answer.
func (w *writer) digest(a *answer, days *strip, item any, entries []entry) *digest {
	d := &digest{look: a.look, asOf: a.asOf, greyAt: a.greyAt, entries: slices.Clone(entries[:min(len(entries), sharedEntries)])}
	d.cell = draw(func(m *markup) {
		m.add(`<td class="$"$><div><span>`, a.id, expiry(a.greyAt))
		m.state(a.look, a.look.word)
		m.add(` <small>$</small></span>`, a.brief)
		if len(w.cat.Services) <= mostStrips {
			days.draw(m, indexDays, nil)
		}
		m.add(`</div></td>`)
	})
	d.json = w.jsonItems([]any{item})
	return d
}
