package site

import (
	"cmp"
	"html/template"
	"slices"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/english"
	"plumbline/internal/measured"
)

type measuredPage struct {
	heading
	Answer               template.HTML
	Notices, PastNotices template.HTML
	Checks               []checkSection
	Affiliation          template.HTML
}

type checkSection struct {
	ID                   string
	Title                template.HTML // empty for a service's only check
	About                template.HTML
	Windows              template.HTML
	Hours, Days          template.HTML
	ResponseTimes        template.HTML
	Outages, Blips       template.HTML
	MonthTable, DayTable template.HTML
}

// measured renders measured/<id>/.
func (w *writer) measured(svc *config.Service, m *measured.Service) (*side, *digest) {
	dir, a, notices := ours.dir(svc), w.measuredAnswer(svc, m), w.noticesFor(svc)
	s := &side{Answer: a.card()}
	page := measuredPage{
		heading: w.heading(svc, dir, ": what we measured"), Answer: s.Answer, Affiliation: w.affiliation(svc),
		Notices: w.noticeList(notices.current, "../../"), PastNotices: w.noticeList(notices.past, "../../"),
	}
	var worst *strip
	var outages []outage
	for i, check := range m.Checks {
		name := ""
		if len(m.Checks) > 1 {
			name = check.ID
		}
		days := w.measuredStrip(check)
		s.hours = append(s.hours, namedLane{ours, name, windowBrief(check, "24h"), w.measuredLane(check)})
		s.days = append(s.days, namedLane{ours, name, windowBrief(check, "90d"), draw(func(m *markup) { days.draw(m, recentDays, &w.dayNames) })})
		section := w.checkSection(svc.Checks[i], check, name)
		section.Hours, section.Days = s.hours[i].chart+w.hours.labels, s.days[i].chart+w.days.labels
		page.Checks = append(page.Checks, section)

		worst = cmp.Or(worst, days)
		for d, c := range days.cells {
			worst.cells[d] = worst.cells[d].worse(c)
		}
		for _, o := range slices.Backward(check.Outages[max(0, len(check.Outages)-mostListed):]) {
			outages = append(outages, outage{o, check.ID, name})
		}
	}
	slices.SortStableFunc(outages, func(a, b outage) int { return b.From.Compare(a.From) })
	s.Recent = list(outages, mostRecent, func(m *markup, o outage) { w.outageItem(m, o, "../../"+dir) })

	entries := w.outageEntries(svc, outages)
	doc := w.measuredJSON(svc, m, a)
	w.page(dir+"index.html", "measured.html", &page)
	w.json(dir+"index.json", doc)
	w.file(dir+"badge.svg", func(m *markup) { badge(m, svc.Name, a) })
	w.atom(dir, page.Title, newestFirst(append(w.noticeEntries(notices, dir), entries...)))
	return s, w.digest(a, worst, doc.measuredHead, entries)
}

func (b *Build) checkSection(cfg *config.Check, check *measured.Check, name string) checkSection {
	s := checkSection{ID: check.ID, About: b.checkText(cfg) + b.certificateText(check.CertExpires)}
	if name != "" {
		s.Title = draw(func(m *markup) {
			l := stateLooks[check.State]
			m.add(`$ <span$>`, name, expiry(l.claim(b.validUntil(check.Expires))))
			m.state(l, l.word)
			m.add(`</span>`)
		})
	}
	s.Windows = draw(func(m *markup) { windows(m, check.Windows) })
	if len(check.Regions) > 0 {
		s.ResponseTimes = draw(func(m *markup) {
			b.responseTimes(m, check)
			b.phaseTable(m, check)
		})
	}
	s.Outages = folded(reversed(check.Outages), func(m *markup, o measured.Outage) {
		b.outageItem(m, outage{o, check.ID, ""}, "")
	})
	s.Blips = list(reversed(check.Blips), mostBlips, func(m *markup, o measured.Outage) {
		m.add(`<li>$ <span>$</span></li>`, o.From, b.outageText(o))
	})
	if len(check.Blips) > 0 {
		rounds := 0
		for _, o := range check.Blips {
			rounds += o.Rounds
		}
		s.Blips = html(`<summary>$ too brief to be an outage, counted in the figures above</summary>$`, english.Count(rounds, "failed round"), s.Blips)
	}
	s.MonthTable = draw(func(m *markup) { monthTable(m, check.Months) })
	s.DayTable = draw(func(m *markup) { b.dayTable(m, check.Days) })
	return s
}

const mostBlips = 30

func (b *Build) certificateText(expires time.Time) template.HTML {
	const soon = 14 * day
	switch left := expires.Sub(b.now); {
	case expires.IsZero():
		return ""
	case left <= 0:
		return html(` <strong>The last TLS certificate that we saw expired on $.</strong>`, expires)
	case left < soon:
		return html(` <strong>Its TLS certificate expires soon, on $.</strong>`, expires)
	}
	return html(` Its TLS certificate expires on $.`, expires)
}

// outage is an outage of one of a service's checks.
type outage struct {
	measured.Outage
	check string
	label string // the check, where it needs naming
}

func (o outage) anchor() string { return anchor("outage-"+o.check, o.From) }

func (o outage) title() string {
	title := "Outage"
	if o.MayBeBlocking {
		title = "No answer"
	}
	if o.label != "" {
		title += " (" + o.label + ")"
	}
	return title + ", " + length(o.From, o.To)
}

// outageItem links to the outage on page, or is that outage if page is empty.
func (b *Build) outageItem(m *markup, o outage, page string) {
	id := o.anchor()
	m.openEvent(id, page)
	m.add(`<a class="state is-down" href="$#$">$</a><p class="when">`, page, id, o.title())
	m.period(o.From, o.To)
	m.add(`</p><p>$</p></li>`, b.outageText(o.Outage))
}
