package site

import (
	"slices"

	"plumbline/internal/english"
)

// group is one table of an index.
type group struct {
	title    string
	troubled bool
	sums     []*Summary
}

// groups puts the services in trouble first, worst first, and the rest in catalog order.
func groups(sums []*Summary, sources []source) []*group {
	urgency := func(s *Summary) (u int) {
		for _, src := range sources {
			if d := s.of(src); d != nil {
				u = max(u, d.look.urgency)
			}
		}
		return u
	}
	trouble := &group{title: "Trouble now", troubled: true}
	all, byName := []*group{trouble}, map[string]*group{}
	for _, s := range sums {
		g := byName[s.svc.Group]
		if g == nil {
			g = &group{title: s.svc.Group}
			all, byName[s.svc.Group] = append(all, g), g
		}
		if urgency(s) >= troubled {
			g = trouble
		}
		g.sums = append(g.sums, s)
	}
	slices.SortStableFunc(trouble.sums, func(a, b *Summary) int { return urgency(b) - urgency(a) })
	all = slices.DeleteFunc(all, func(g *group) bool { return len(g.sums) == 0 })
	if g := byName[""]; g != nil {
		g.title = english.Plural(len(all), "Services", "Other services")
	}
	return all
}

var absent = map[source]string{ours: "We do not check it", theirs: "We read no feed"}

func (g *group) table(m *markup, sources []source, dir string, strips bool) {
	class := "services"
	if !strips {
		class += " long"
	}
	m.add(`<section class="group"><h2>$</h2><table class="$"><thead><tr><th scope="col">Service</th>`, g.title, class)
	for _, src := range sources {
		m.add(`<th scope="col" class="$"><span class="source">$</span>`, src.id, src.label)
		if strips {
			m.add(` <small>$ days</small>`, indexDays)
		}
		m.add(`</th>`)
	}
	m.add(`</tr></thead><tbody>`)
	for _, s := range g.sums {
		m.add(`<tr><th scope="row"><a href="$$/">$</a>`, dir, s.svc.ID, s.svc.Name)
		if g.troubled {
			m.add(` <small>$</small>`, s.svc.Group)
		}
		m.add(`</th>`)
		for _, src := range sources {
			if d := s.of(src); d != nil {
				m.add(`$`, d.cell)
			} else {
				m.add(`<td class="$"><small>$</small></td>`, src.id, absent[src])
			}
		}
		m.add("</tr>\n")
	}
	m.add(`</tbody></table></section>`)
}
