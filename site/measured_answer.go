package site

import (
	"html/template"
	"maps"
	"slices"
	"strings"

	"plumbline/internal/config"
	"plumbline/internal/english"
	"plumbline/internal/measured"
)

func (b *Build) measuredAnswer(svc *config.Service, m *measured.Service) *answer {
	i := max(0, slices.IndexFunc(m.Checks, func(c *measured.Check) bool { return c.State == m.State }))
	check, several := m.Checks[i], len(m.Checks) > 1
	a := b.newAnswer(ours, stateLooks[m.State], m.AsOf, m.Expires)
	our := "our check"
	if several {
		our = "our “" + check.ID + "” check"
	}
	a.says, a.brief = b.verdict(svc.Name, our, check)
	a.detail = html("$", b.votesText(svc.Checks[i], check))
	switch {
	case several && m.State == measured.StateUp:
		a.says, a.brief = html("$ is passing all of our checks.", svc.Name), html("$", english.Count(len(m.Checks), "check"))
		a.detail = draw(func(detail *markup) {
			for i, check := range m.Checks {
				detail.add("$: $ ", check.ID, b.votesText(svc.Checks[i], check))
			}
		})
	case several:
		a.detail += otherChecks(m, check)
	case m.State == measured.StateUp:
		a.brief = windowBrief(check, "30d")
	}
	if m.State == measured.StateDown && check.MayBeBlocking {
		a.says += " It has never answered us, or not for a day, so it may be blocking us."
		a.brief = "may be blocking us"
	}
	return a
}

// otherChecks lists the checks but one by their state.
func otherChecks(m *measured.Service, but *measured.Check) (text template.HTML) {
	ids := map[measured.State][]string{}
	for _, c := range m.Checks {
		if c != but {
			ids[c.State] = append(ids[c.State], c.ID)
		}
	}
	for _, state := range slices.Sorted(maps.Keys(ids)) {
		label := stateLooks[state].word
		if state == but.State {
			label = "Also " + stateLooks[state].predicate
		}
		text += html(" $: $.", label, english.And(ids[state]))
	}
	return text
}

// verdict words a check's state as a sentence, and in brief.
func (b *Build) verdict(name, our string, c *measured.Check) (says, brief template.HTML) {
	var since template.HTML
	if !c.Since.IsZero() {
		since = html(" since $", c.Since)
	}
	switch c.State {
	case measured.StateUp:
		return html("$ is passing $.", name, our), ""
	case measured.StateSlow:
		return html("$ is passing $, but slowly.", name, our), since
	case measured.StateRegional:
		where := b.regionNames(voters(c, measured.Down))
		return html("$ is passing $, but not from $.", name, our, where), html("from $", where)
	case measured.StateFailing:
		return html("$ has just failed $. That is not yet confirmed as an outage.", name, our), "not yet confirmed"
	case measured.StateDown:
		if last := len(c.Outages) - 1; last >= 0 && c.Outages[last].To.IsZero() {
			since = html(" since $", c.Outages[last].From)
		}
		return html("$ has been failing $$.", name, our, since), since
	case measured.StateMaintenance:
		return html("$ is failing $ during maintenance that we announced.", name, our), "announced by us"
	case measured.StateRefused:
		why := reasonFor(c, measured.Refused)
		return html("$ is turning $ away ($), so we cannot tell whether it is up.", name, our, why), html("$", why)
	case measured.StateStopped:
		why := reasonFor(c, measured.Blocked)
		return html("We have stopped $ of $: $. That says nothing about whether it is up.", our, name, why), html("$", why)
	}
	if c.AsOf.IsZero() {
		return html("We have no result yet from $ of $.", our, name), "not measured yet"
	}
	return html("We have no recent result from $ of $, so we cannot tell whether it is up.", our, name), "no recent result"
}

// votesText says how many regions voted, and what those that did not pass saw.
func (b *Build) votesText(cfg *config.Check, c *measured.Check) string {
	voted := len(voters(c, measured.Up, measured.Slow, measured.Down))
	var text string
	switch {
	case voted == 1:
		text = "Seen from one region alone. "
	case voted > 1:
		text = "Seen from " + english.Number(voted) + " of " + english.Count(max(voted, len(b.started(cfg))), "region") + ". "
	}
	var seen []measured.Reason
	for _, v := range c.Votes {
		if v.Cause == "" || slices.Contains(seen, v.Reason) {
			continue
		}
		seen = append(seen, v.Reason)
		var regions []string
		for _, w := range c.Votes {
			if w.Reason == v.Reason {
				regions = append(regions, w.Region)
			}
		}
		where := b.regionNames(regions)
		if len(regions) == len(c.Votes) && (voted > 1 || len(b.cat.Regions) == 1) {
			if c.State == measured.StateRefused || c.State == measured.StateStopped {
				break // the verdict gives this one cause
			}
			where = "Cause"
		}
		text += where + ": " + reasonText(v.Reason) + ". "
	}
	return strings.TrimSpace(text)
}

func voters(c *measured.Check, outcomes ...measured.Outcome) (regions []string) {
	for _, v := range c.Votes {
		if slices.Contains(outcomes, v.Outcome) {
			regions = append(regions, v.Region)
		}
	}
	return regions
}

func reasonFor(c *measured.Check, outcome measured.Outcome) string {
	for _, v := range c.Votes {
		if v.Outcome == outcome {
			return reasonText(v.Reason)
		}
	}
	return reasonText(measured.Reason{})
}
