package site

import (
	"cmp"
	"html/template"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/english"
	"plumbline/internal/reported"
)

type reportedPage struct {
	heading
	Answer                  template.HTML
	Hours, Days             template.HTML // empty for a feed that never had a level
	Components              template.HTML
	Incidents, Maintenances template.HTML
	Posts                   template.HTML
	About, Affiliation      template.HTML
}

// reported renders reported/<id>/.
func (w *writer) reported(svc *config.Service, r *reported.Service) (*side, *digest) {
	dir, a, days := theirs.dir(svc), w.reportedAnswer(svc, r), w.reportedStrip(r)
	s := &side{Answer: a.card()}
	if postsOnly := len(r.Timeline) == 0 && len(r.Posts) > 0; !postsOnly {
		s.hours = []namedLane{{source: theirs, chart: w.reportedLane(r)}}
		s.days = []namedLane{{source: theirs, chart: draw(func(m *markup) { days.draw(m, recentDays, &w.dayNames) })}}
	}
	s.Recent = cmp.Or(
		list(r.Incidents, mostRecent, func(m *markup, e reported.Event) { eventItem(m, "incident", e, "../../"+dir) }),
		list(r.Posts, mostRecent, func(m *markup, p reported.Post) { postItem(m, p, "../../"+dir) }))
	page := reportedPage{
		heading: w.heading(svc, dir, ": what they report"), Answer: s.Answer,
		Components:   components(r, a.greyAt),
		Incidents:    folded(r.Incidents, func(m *markup, e reported.Event) { eventItem(m, "incident", e, "") }),
		Maintenances: folded(r.Maintenances, func(m *markup, e reported.Event) { eventItem(m, "maintenance", e, "") }),
		Posts:        folded(r.Posts, func(m *markup, p reported.Post) { postItem(m, p, "") }),
		About:        w.feedText(svc.Feed), Affiliation: w.affiliation(svc),
	}
	if len(r.Timeline) > 0 {
		page.Hours, page.Days = s.hours[0].chart+w.hours.labels, s.days[0].chart+w.days.labels
	}
	entries := reportedEntries(svc, r)
	doc := reportedJSON(svc, r, a)
	w.page(dir+"index.html", "reported.html", &page)
	w.json(dir+"index.json", doc)
	w.file(dir+"badge.svg", func(m *markup) { badge(m, svc.Name, a) })
	w.atom(dir, page.Title, entries)
	return s, w.digest(a, days, doc.reportedHead, entries)
}

// components shows those that we follow or that have trouble, and folds the rest of a long list away.
func components(r *reported.Service, greyAt time.Time) template.HTML {
	const short = 18
	var shown, rest []reported.Component
	for _, c := range r.Components {
		switch {
		case c.IsGroup && !c.Chosen:
		case len(r.Components) <= short || c.Chosen || c.Level != reported.LevelOperational:
			shown = append(shown, c)
		default:
			rest = append(rest, c)
		}
	}
	if len(shown)+len(rest) == 0 {
		return ""
	}
	return draw(func(m *markup) {
		m.add(`<p class="note">As they stood on $.</p><div$>`, r.AsOf, expiry(greyAt))
		// Only a current reading earns colours.
		current := r.Feed == reported.FeedOK
		componentList(m, shown, current)
		if len(rest) > 0 {
			m.add(`<details><summary>$ reported operational</summary>`, english.Count(len(rest), "component"))
			componentList(m, rest, current)
			m.add(`</details>`)
		}
		m.add(`</div>`)
	})
}

func componentList(m *markup, list []reported.Component, current bool) {
	if len(list) == 0 {
		return
	}
	m.add(`<ul class="components">`)
	for _, c := range list {
		m.add(`<li><span>`)
		if c.Group != "" {
			m.add(`<small>$ /</small> `, shorten(c.Group, titleLimit))
		}
		m.add(`$`, shorten(c.Name, titleLimit))
		if c.Chosen {
			m.add(` <small>(we follow this)</small>`)
		}
		if !current {
			c.Level = reported.LevelUnknown
		}
		m.add(`</span> <span class="state is-$">$</span></li>`, levelLook(c.Level).id, quote(c.Words))
	}
	m.add(`</ul>`)
}
