// Package compare finds the stretches in which our checks and a vendor's feed
// differ. It says that they differ and when, never which is right.
package compare

import (
	"slices"
	"sort"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

// Disagreement is a stretch in which both sides were fresh and definite, and differed.
type Disagreement struct {
	From, To time.Time      // To is zero while it lasts
	Measured measured.State // down or up
	Reported reported.Level // operational; or the worse of degraded and outage
	Words    string         // the vendor's, for that level
	Fetched  time.Time      // where we were down, the first fetch that gave the all-clear during it
	Trouble  measured.Span  // the whole of our outage, or of their trouble, that it is part of
}

// Ordinary reports whether our checks passed while the vendor reported trouble,
// which is to be expected of checks that cover a few URLs.
func (d Disagreement) Ordinary() bool { return d.Measured == measured.StateUp }

// Service returns a service's disagreements, oldest first. It has none if either report is nil.
func Service(cat *config.Catalog, svc *config.Service, m *measured.Service, r *reported.Service, now time.Time) []Disagreement {
	if m == nil || r == nil {
		return nil
	}
	c := comparison{cat, svc, m, r, now}
	all := append(c.unreported(), c.unseen()...)
	for i := range all {
		for _, end := range []*time.Time{&all[i].To, &all[i].Trouble.To} {
			if end.Equal(forever) {
				*end = time.Time{}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Disagreement) int { return a.From.Compare(b.From) })
	return all
}

type comparison struct {
	cat *config.Catalog
	svc *config.Service
	m   *measured.Service
	r   *reported.Service
	now time.Time
}

// unreported finds our outages during which a fetch gave the all-clear.
func (c comparison) unreported() []Disagreement {
	allClear := c.said(func(s reported.Stretch) bool { return s.AllClear })
	var spans, trouble []span
	for i, check := range c.m.Checks {
		down := outages(check)
		trouble = append(trouble, down...)
		for _, s := range intersect(intersect(down, definite(check)), allClear) {
			// An all-clear from before the outage began is old news, and no denial.
			_, fetched := c.r.AllClear.First(s.From, s.To)
			if fetched && c.lasted(s, c.svc.Checks[i].Interval) {
				spans = append(spans, s)
			}
		}
	}
	trouble = union(trouble)
	var found []Disagreement
	for _, s := range union(spans) {
		d := Disagreement{From: s.From, To: s.To, Measured: measured.StateDown, Trouble: around(trouble, s)}
		d.Reported, d.Words = c.worst(s)
		d.Fetched, _ = c.r.AllClear.First(s.From, s.To)
		found = append(found, d)
	}
	return found
}

// unseen finds the vendor's trouble during which every check was up.
func (c comparison) unseen() []Disagreement {
	trouble := c.said(func(s reported.Stretch) bool {
		return s.Level == reported.LevelDegraded || s.Level == reported.LevelOutage
	})
	if len(trouble) == 0 {
		return nil
	}
	spans := trouble
	var longest time.Duration
	for i, check := range c.m.Checks {
		interval := c.svc.Checks[i].Interval
		spans = intersect(spans, up(check, c.cat.Freshness(interval)))
		longest = max(longest, interval)
	}
	var found []Disagreement
	for _, s := range spans {
		if c.lasted(s, longest) {
			d := Disagreement{From: s.From, To: s.To, Measured: measured.StateUp, Trouble: around(trouble, s)}
			d.Reported, d.Words = c.worst(s)
			found = append(found, d)
		}
	}
	return found
}

// lasted reports whether s has gone on long enough to be more than the two sides' lag.
func (c comparison) lasted(s span, interval time.Duration) bool {
	return earlier(s.To, c.now).Sub(s.From) >= time.Duration(c.cat.Probe.Confirm)*interval
}

// said returns the times in which the vendor's word matched.
func (c comparison) said(match func(reported.Stretch) bool) []span {
	var spans []span
	for i, s := range c.r.Timeline {
		if !match(s) {
			continue
		}
		if i == len(c.r.Timeline)-1 && s.Level == c.r.Level {
			s.To = forever
		}
		spans = append(spans, span{From: s.From, To: s.To})
	}
	return union(spans)
}

// worst returns the vendor's worst level during s, and its first words for it.
func (c comparison) worst(s span) (reported.Level, string) {
	timeline := c.r.Timeline
	first := sort.Search(len(timeline)-1, func(i int) bool { return timeline[i].To.After(s.From) })
	for _, t := range timeline[first:] {
		if !t.From.Before(s.To) {
			break
		}
		if t.Level == reported.LevelOutage {
			return t.Level, t.Words
		}
	}
	return timeline[first].Level, timeline[first].Words
}

// outages leaves out those in which the service may merely have been blocking us.
func outages(check *measured.Check) []span {
	var spans []span
	for _, o := range check.Outages {
		if o.To.IsZero() {
			o.To = forever
		}
		if !o.MayBeBlocking {
			spans = append(spans, o.Span)
		}
	}
	return spans
}

// definite returns all times but those in which a check was refused or stopped, which say nothing either way.
func definite(check *measured.Check) []span {
	spans := []span{{To: forever}}
	for i, s := range check.Stretches {
		if s.State == measured.StateRefused || s.State == measured.StateStopped {
			if spans[len(spans)-1].To = s.From; i+1 < len(check.Stretches) {
				spans = append(spans, span{From: check.Stretches[i+1].From, To: forever})
			}
		}
	}
	return spans
}

// up returns the times in which a check was up. A silence between two such
// times is part of them if the first was still fresh when the second began.
func up(check *measured.Check, freshness time.Duration) []span {
	spans := make([]span, 0, len(check.Stretches)/2+1)
	wasUp := false
	for _, s := range check.Stretches {
		switch last := len(spans) - 1; {
		case s.State != measured.StateUp:
		case wasUp && s.From.Sub(spans[last].To) <= freshness:
			spans[last].To = s.To
		default:
			spans = append(spans, s.Span)
		}
		wasUp = s.State == measured.StateUp
	}
	if wasUp && check.State == measured.StateUp {
		spans[len(spans)-1].To = forever
	}
	return spans
}
