package site

import (
	"html/template"
	"strings"

	"plumbline/internal/prose"
)

type docPage struct {
	frame
	Body template.HTML
}

// Shared renders all that belongs to no one service. The summaries are in catalog order.
func (b *Build) Shared(sums []*Summary, docs []prose.Page, emit Emit) error {
	w := &writer{Build: b, emit: emit}
	w.home(sums)
	w.sourceIndex(ours, "What we measured", sums)
	w.sourceIndex(theirs, "What they report", sums)
	w.disagreementIndex(sums)
	for _, doc := range docs {
		page := docPage{b.frame(doc.Path, doc.Title), scrollable(doc.Body)}
		page.Description = clean(doc.Description)
		w.page(doc.Path+"index.html", "page.html", &page)
	}
	for _, name := range b.static.names() {
		w.file(name, func(m *markup) { *m = append(*m, b.static[name]...) })
	}
	w.hostFiles(sums, docs)
	return w.err
}

// hostFiles renders what hosts and crawlers look for, unless a static file stands in.
func (w *writer) hostFiles(sums []*Summary, docs []prose.Page) {
	if w.static["404.html"] == nil {
		// It is served at any depth, so its links start from the top.
		w.page("404.html", "404.html", w.frameAt(w.cat.Site.URL.EscapedPath(), "404.html", "Page not found"))
	}
	file := func(name string, fill func(*markup)) {
		if w.static[name] == nil {
			w.file(name, fill)
		}
	}
	file("sitemap.xml", func(m *markup) { w.sitemap(m, sums, docs) })
	file("robots.txt", func(m *markup) {
		*m = append(*m, "User-agent: *\nAllow: /\n\nSitemap: "+w.cat.Site.URL.String()+"sitemap.xml\n"...)
	})
	file("_headers", func(m *markup) { m.add(headers) })
	file(".nojekyll", func(*markup) {})
}

// A status must never come from a cache unasked, and any site may read the JSON.
const headers = `/*
  Cache-Control: public, max-age=0, must-revalidate
  Access-Control-Allow-Origin: *
  X-Content-Type-Options: nosniff
  Content-Security-Policy: script-src 'self'; object-src 'none'; base-uri 'none'
`

func (s *Site) sitemap(m *markup, sums []*Summary, docs []prose.Page) {
	base := s.cat.Site.URL.String()
	page := func(dir string) { m.add("<url><loc>$$</loc></url>\n", base, dir) }
	m.add(`<?xml version="1.0" encoding="utf-8"?>` + "\n" + `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + "\n")
	for _, section := range s.sections() {
		page(section.Path)
	}
	for _, doc := range docs {
		page(doc.Path)
	}
	for _, sum := range sums {
		for _, l := range servicePages(sum.svc) {
			page(l.Path)
		}
	}
	m.add("</urlset>\n")
}

var scrollBoxes = strings.NewReplacer(
	"<table>", `<div class="scroll" tabindex="0"><table>`, "</table>", "</table></div>", "<pre>", `<pre tabindex="0">`)

// scrollable lets a keyboard scroll Markdown's tables and code on a narrow screen.
func scrollable(body template.HTML) template.HTML {
	return template.HTML(scrollBoxes.Replace(string(body))) //nolint:gosec // It only adds markup of its own.
}
