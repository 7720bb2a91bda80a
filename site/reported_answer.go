package site

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"plumbline/internal/config"
	"plumbline/internal/english"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

// Vendors' text has no bound of its own. The JSON has it in full.
const (
	titleLimit = 200
	bodyLimit  = 2000
)

// quote marks words as the vendor's.
func quote(words string) template.HTML { return html("<q>$</q>", shorten(words, titleLimit)) }

// lastQuote is a quotation that ends a sentence, with one full stop.
func lastQuote(words string) template.HTML { return quote(strings.TrimSuffix(words, ".")) + "." }

func (b *Build) reportedAnswer(svc *config.Service, r *reported.Service) *answer {
	a := b.newAnswer(theirs, levelLook(r.Level), r.AsOf, r.Expires)
	switch {
	case r.Feed != reported.FeedOK:
		a.says, a.brief = feedProblem(svc.Name, r)
		if r.Words != "" {
			a.detail = html("When we last read it, on $, it said $", r.AsOf, lastQuote(r.Words))
		}
	case len(r.Missing) > 0 && len(r.Components) == 0:
		a.says = html("The feed of $ gives no status for its parts, so we cannot give that of $.", svc.Name, english.And(r.Missing))
		a.brief = "no components listed"
	case len(r.Missing) > 0:
		a.says = html("The feed of $ does not list $, which we follow, so we cannot give its status.", svc.Name, english.And(r.Missing))
		a.brief = "component not listed"
	case r.Basis == reported.BasisNone && len(r.Posts) == 0:
		a.says, a.brief = html("The feed of $ gives no overall status.", svc.Name), "no overall status"
	case r.Basis == reported.BasisNone:
		a.says, a.brief = html("$ publishes a list of posts, with no current status.", svc.Name), "posts only"
		if p := r.Posts[0]; p.Time.IsZero() {
			a.detail = html("On $ we first saw $", p.FirstSeen, lastQuote(p.Title))
		} else {
			a.detail = html("The latest is $, dated $.", quote(p.Title), p.Time)
		}
	default:
		a.says, a.brief = statement(svc.Name, r)
		a.detail = basisText(r)
	}
	return a
}

// statement quotes a feed that we could read.
func statement(name string, r *reported.Service) (says, brief template.HTML) {
	switch {
	case r.Words != "":
		return html("$ says $", name, lastQuote(r.Words)), quote(r.Words)
	case r.Basis == reported.BasisIncidents && r.Level == reported.LevelOperational:
		return html("$ lists no open incident.", name), "no open incident"
	}
	return html("The feed of $ gives no words to quote.", name), ""
}

// mostNamed is how many components a sentence names, if their names differ.
const mostNamed = 6

// basisText says where a level comes from, and what else is open.
func basisText(r *reported.Service) template.HTML {
	return draw(func(m *markup) {
		var chosen []string
		for _, c := range r.Components {
			if c.Chosen {
				chosen = append(chosen, shorten(c.Name, titleLimit))
			}
		}
		switch {
		case r.Basis == reported.BasisComponents && len(chosen) == 0:
			m.add("Its feed has no overall status, so we take this level from its worst component. ")
		case r.Basis == reported.BasisComponents && (len(chosen) > mostNamed || len(slices.Compact(slices.Sorted(slices.Values(chosen)))) < len(chosen)):
			m.add("This is the worst of the $ components that we follow. ", len(chosen))
		case r.Basis == reported.BasisComponents:
			m.add("This is $ $. ", english.Plural(len(chosen), "its status for", "the worst of"), english.And(chosen))
		case r.Basis == reported.BasisIncidents:
			m.add("Its feed has no overall status, so we take this level from its open incidents. ")
		}
		if r.Level == reported.LevelUnknown {
			m.add("We do not know which level that means. ")
		}
		switch open := openEvents(r.Incidents); {
		case len(open) > 0 && open[0].Title == r.Words:
			m.add("$ $ open.", english.Count(len(open), "incident"), english.Plural(len(open), "is", "are"))
		case len(open) == 1:
			m.add("One incident is open: $", lastQuote(open[0].Title))
		case len(open) > 1:
			m.add("$ incidents are open, among them $", len(open), lastQuote(open[0].Title))
		case len(openEvents(r.Maintenances)) > 0:
			m.add("Maintenance is under way: $", lastQuote(r.Maintenances[0].Title))
		case r.Basis == reported.BasisOverall:
			m.add("This is its overall status.")
		}
	})
}

// openEvents relies on a report listing the open ones first.
func openEvents(events []reported.Event) []reported.Event {
	n := 0
	for n < len(events) && events[n].Open {
		n++
	}
	return events[:n]
}

// feedProblem explains why we have no current word, without blaming the service.
func feedProblem(name string, r *reported.Service) (says, brief template.HTML) {
	switch r.Feed {
	case reported.FeedUnreviewed:
		return html("We do not read the feed of $ until a person has reviewed its terms.", name), "feed not reviewed yet"
	case reported.FeedUnread:
		return html("We have not read the feed of $ yet.", name), "feed not read yet"
	case reported.FeedUnreadable:
		return html("We could not read the feed of $ ($). That says nothing about the service.", name, feedCause(r)), "feed unreadable"
	case reported.FeedMoved:
		return html("The feed of $ has moved, and we have not followed it yet.", name), "feed moved"
	case reported.FeedStopped:
		return html("We have stopped reading the feed of $ ($).", name, feedCause(r)), "feed no longer read"
	}
	return html("We have not read the feed of $ lately, so we do not know what it says now.", name), "feed not read lately"
}

var feedCauseTexts = map[reported.Cause]string{
	reported.CauseChallenge: "it answered with a bot challenge",
	reported.CauseEmpty:     "the answer was empty",
	reported.CauseHTML:      "the answer was a web page",
	reported.CauseSyntax:    "the answer was invalid or cut off",
	reported.CauseFormat:    "we do not know its format",
	reported.CauseLimit:     "it is larger than we read",
	reported.CauseComponent: "a component that we follow is not listed",
	reported.CauseDamage:    "our copy of it is damaged",
}

func feedCause(r *reported.Service) string {
	return cmp.Or(feedCauseTexts[r.Cause], reasonText(measured.Reason{Cause: measured.Cause(r.Cause), Status: r.Status}))
}
