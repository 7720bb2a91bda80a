package site

import (
	"cmp"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"plumbline/internal/english"
	"plumbline/internal/reported"
)

// webLink is address if a browser may safely be sent there, and empty if not.
func webLink(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return clean(address)
}

func (m *markup) vendorLink(address string) {
	if address = webLink(address); address != "" {
		m.add(`<p><a rel="nofollow noreferrer" href="$">Their page about it</a></p>`, address)
	}
}

func untitled(title string) string { return cmp.Or(strings.TrimSpace(clean(title)), "(no title)") }

// standing says how far an event has got. One that merely vanished is not called resolved.
func standing(e reported.Event) string {
	switch {
	case e.Open:
		return "open"
	case e.Planned:
		return "planned"
	case e.Resolved:
		return "resolved"
	}
	return "no longer listed"
}

// eventItem links to the event on page, or tells all of it if page is empty.
func eventItem(m *markup, kind string, e reported.Event, page string) {
	id := hashedAnchor(kind, e.ID)
	m.openEvent(id, page)
	level := e.Level
	if kind == "maintenance" {
		level = reported.LevelMaintenance
	}
	m.add(`<a class="state is-$" href="$#$">$</a> <span class="tag">$</span><p class="when">`,
		levelLook(level).id, page, id, quote(untitled(e.Title)), standing(e))
	claimedTimes(m, e)
	if page != "" {
		m.add(`</p></li>`)
		return
	}
	m.add(`</p><p>`)
	eventFacts(m, e)
	m.add(`</p>`)
	edits(m, e.Edits)
	updates(m, e)
	m.add(`</li>`)
}

func claimedTimes(m *markup, e reported.Event) {
	switch {
	case !e.Started.IsZero() && !e.Ended.IsZero():
		m.add(`By their times, `)
		m.period(e.Started, e.Ended)
		if d, known := e.Duration(); known {
			m.add(` ($)`, d)
		} else {
			m.add(` (duration unknown)`)
		}
	case !e.Started.IsZero():
		m.add(`By their times, from $`, e.Started)
	case !e.Ended.IsZero():
		m.add(`By their times, until $`, e.Ended)
	default:
		m.add(`They give no times; we first saw it on $`, e.FirstSeen)
	}
}

func eventFacts(m *markup, e reported.Event) {
	if e.Words != "" && e.Words != standing(e) {
		m.add(`Status $. `, quote(e.Words))
	}
	if e.Impact != "" {
		m.add(`Impact $. `, quote(e.Impact))
	}
	if len(e.Affects) > 0 {
		m.add(`Affects $. `, shorten(english.And(e.Affects), bodyLimit))
	}
	m.add(`We first saw it on $`, e.FirstSeen)
	if !e.SeenResolved.IsZero() && !e.SeenResolved.Equal(e.FirstSeen) {
		m.add(`, and saw it resolved on $`, e.SeenResolved)
	}
	m.add(`.`)
	if !e.Unlisted.IsZero() {
		m.add(` No longer listed since $.`, e.Unlisted)
	}
}

// edits shows both versions of what a vendor changed, and passes no judgement.
func edits(m *markup, edits []reported.Edit) {
	version := func(text string) template.HTML {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return html("$", t)
		}
		if text == "" {
			return "nothing"
		}
		return html("<q>$</q>", shorten(text, bodyLimit))
	}
	for _, e := range edits {
		m.add(`<p class="edit">On $ we saw the $ change from $ to $.</p>`, e.Seen, e.Field, version(e.From), version(e.To))
	}
}

func updates(m *markup, e reported.Event) {
	if len(e.Updates) == 0 {
		m.vendorLink(e.URL)
		return
	}
	m.add(`<details`)
	if e.Open {
		m.add(` open`)
	}
	m.add(`><summary>$`, english.Count(len(e.Updates), "update"))
	if slices.ContainsFunc(e.Updates, func(u reported.Update) bool { return len(u.Edits) > 0 || !u.Unlisted.IsZero() }) {
		m.add(`, with later changes`)
	}
	m.add(`</summary>`)
	for _, u := range e.Updates {
		m.add(`<div class="update"><p class="when">`)
		if u.Words != "" {
			m.add(`$ · `, quote(u.Words))
		}
		if !u.Time.IsZero() {
			m.add(`dated $ · `, u.Time)
		}
		m.add(`first seen $</p><blockquote>$</blockquote>`, u.FirstSeen, shorten(u.Body, bodyLimit))
		if !u.Unlisted.IsZero() {
			m.add(`<p class="edit">No longer listed since $.</p>`, u.Unlisted)
		}
		edits(m, u.Edits)
		m.add(`</div>`)
	}
	m.vendorLink(e.URL)
	m.add(`</details>`)
}

func postItem(m *markup, p reported.Post, page string) {
	id := hashedAnchor("post", p.ID)
	m.openEvent(id, page)
	m.add(`<a href="$#$">$</a><p class="when">`, page, id, quote(untitled(p.Title)))
	if !p.Time.IsZero() {
		m.add(`Dated $. `, p.Time)
	}
	m.add(`We first saw it on $.</p>`, p.FirstSeen)
	if page == "" {
		m.add(`<blockquote>$</blockquote>`, shorten(p.Body, bodyLimit))
		m.vendorLink(p.URL)
	}
	m.add(`</li>`)
}
