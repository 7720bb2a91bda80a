package site

import (
	"cmp"
	"html/template"
	"slices"

	"plumbline/internal/english"
	"plumbline/internal/measured"
)

var windowNames = map[string]string{"24h": "24 hours", "7d": "7 days", "30d": "30 days", "90d": "90 days"}

func availability(c measured.Counts) string {
	if share, ok := c.Availability(); ok {
		return percent(share)
	}
	return "No data"
}

// windowBrief gives one window's availability beside its coverage, or nothing if it has none.
func windowBrief(c *measured.Check, name string) template.HTML {
	for _, w := range c.Windows {
		if share, ok := w.Availability(); ok && w.Name == name {
			return html("$\u00a0passed, $\u00a0coverage", percent(share), wholePercent(w.Coverage()))
		}
	}
	return ""
}

func windows(m *markup, windows []measured.Window) {
	m.add(`<dl class="windows">`)
	for _, w := range windows {
		m.add(`<div><dt>$</dt><dd><b>$</b> $ coverage`, cmp.Or(windowNames[w.Name], w.Name), availability(w.Counts), percent(w.Coverage()))
		if judged := w.Passed + w.Failed; judged > 0 {
			m.add(` <small>$ of $</small>`, english.Number(w.Passed), english.Count(judged, "round"))
		}
		if w.Refused > 0 {
			m.add(` <small>$ refused</small>`, english.Count(w.Refused, "round"))
		}
		m.add(`</dd></div>`)
	}
	m.add(`</dl>`)
}

const countHeadings = `<th>Availability</th><th>Coverage</th><th>Passed</th><th>Failed</th><th>Refused</th><th>Maintenance</th>`

func (m *markup) counts(c measured.Counts) {
	m.add(`<td>$<td>$<td>$<td>$<td>$<td>$`, availability(c), percent(c.Coverage()),
		english.Number(c.Passed), english.Number(c.Failed), english.Number(c.Refused), english.Number(c.Maintenance))
}

func monthTable(m *markup, months []measured.Month) {
	if len(months) == 0 {
		return
	}
	m.openTable("Rounds in each UTC month")
	m.add(`<th>Month</th>` + countHeadings + `</tr></thead><tbody>`)
	for _, month := range slices.Backward(months) {
		m.add(`<tr><th scope="row">$</th>`, month.Start.UTC().Format("January 2006"))
		m.counts(month.Counts)
	}
	m.closeTable()
}

// dayTable is the strip and the daily response times in figures.
func (b *Build) dayTable(m *markup, days []measured.Day) {
	m.openTable("Rounds in each UTC day, with response times in milliseconds")
	m.add(`<th>Day</th>` + countHeadings + `<th>Median</th><th>95th</th></tr></thead><tbody>`)
	empty := func(i int) bool { return days[i].Passed+days[i].Failed+days[i].Refused+days[i].Maintenance == 0 }
	for i := len(days) - 1; i >= 0; i-- {
		if empty(i) {
			last := b.dayNames[i].words
			if i > 0 && empty(i-1) {
				for i > 0 && empty(i-1) {
					i--
				}
				last = b.dayNames[i].words + " to " + last
			}
			m.add(`<tr><th scope="row">$<td colspan="8">not measured`, last)
			continue
		}
		m.add(`<tr><th scope="row">$`, b.dayNames[i].words)
		m.counts(days[i].Counts)
		if days[i].Samples > 0 {
			m.add(`<td>$<td>$`, english.Number(int(days[i].P50)), english.Number(int(days[i].P95)))
		} else {
			m.add(`<td>–<td>–`)
		}
	}
	m.closeTable()
}

// openTable starts a table, up to its first heading, in a box that a keyboard can scroll.
func (m *markup) openTable(caption string) {
	m.add(`<div class="scroll" tabindex="0"><table class="figures"><caption>$</caption><thead><tr>`, caption)
}

func (m *markup) closeTable() { m.add(`</tbody></table></div>`) }
