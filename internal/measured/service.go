package measured

import (
	"math/bits"
	"slices"
	"sync"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/store"
)

var bestToWorst = []State{
	StateUp, StateSlow, StateUnknown, StateStopped, StateRefused, StateMaintenance, StateRegional, StateFailing, StateDown,
}

// Service judges a service's checks as of now, which must be that of the latest Update.
// Failures that start within maintenance are set apart.
func (l *Log) Service(svc *config.Service, maintenance []Span, now time.Time) *Service {
	s := &Service{State: StateUnknown}
	for i, check := range svc.Checks {
		c := l.check(svc, check, maintenance, now)
		s.Checks = append(s.Checks, c)
		if i == 0 || slices.Index(bestToWorst, c.State) > slices.Index(bestToWorst, s.State) {
			s.State = c.State
		}
		// The next expiry still to come or, failing that, the last one past.
		if fresh := c.State != StateUnknown; s.Expires.Before(now) && c.Expires.After(s.Expires) || fresh && c.Expires.Before(s.Expires) {
			s.AsOf, s.Expires = c.AsOf, c.Expires
		}
	}
	return s
}

// scratch is memory that one check needs while it is judged.
type scratch struct {
	history
	all []rounds
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (l *Log) check(svc *config.Service, check *config.Check, maintenance []Span, now time.Time) *Check {
	k := key{svc.ID, check.ID}
	c := &Check{ID: check.ID, State: StateUnknown, Days: make([]Day, RecentDays), CertExpires: l.certExpires(k, now)}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	h := &s.history
	h.maintenance, h.minRegions = maintenance, l.cat.Probe.MinRegions
	l.gather(k, h, c, now)
	s.all = h.appendRounds(s.all[:0])
	c.count(s.all, check.Interval, now)
	if len(s.all) > 0 {
		l.narrate(c, h, s.all, svc.Own, now)
		l.explainUnknown(c, h, &s.all[len(s.all)-1], now)
	}
	return c
}

// gather collects a check's runs from every period into h, and its response times into c.
func (l *Log) gather(k key, h *history, c *Check, now time.Time) {
	h.regions = slices.Grow(h.regions[:0], len(l.regions))[:len(l.regions)]
	for i := range h.regions {
		h.regions[i] = h.regions[i][:0]
	}
	h.heard, h.present = 0, h.present[:0]
	if len(l.periods) > 0 {
		h.firstDay = l.periods[0].number
		h.present = append(h.present, make([]regionSet, dayNumber(now)-h.firstDay+1)...)
	}
	timed := make([][]Latency, len(l.regions))
	for _, d := range l.periods {
		latency, tracks := d.find(k)
		i := int(d.number - dayNumber(now) + RecentDays - 1)
		if i >= 0 {
			c.Days[i].Latency = latency
		}
		for _, t := range tracks {
			region := slices.Index(l.regions, d.regions[t.region])
			h.regions[region] = append(h.regions[region], d.runs[t.from:t.to]...)
			for days := t.days; days != 0; days &= days - 1 {
				h.present[d.number-h.firstDay+int64(bits.TrailingZeros32(days))] |= 1 << region
			}
			h.heard = max(h.heard, t.heard)
			if i >= 0 && t.latency.Samples > 0 {
				if timed[region] == nil {
					timed[region] = make([]Latency, RecentDays)
				}
				timed[region][i] = t.latency
			}
		}
	}
	for region, days := range timed {
		if days != nil {
			r := Region{ID: l.regions[region], Days: days}
			l.describeHours(k, &r, now)
			c.Regions = append(c.Regions, r)
		}
	}
}

// narrate fills in c's state, outages and stretches.
func (l *Log) narrate(c *Check, h *history, all []rounds, own bool, now time.Time) {
	freshness := func(interval int64) time.Duration { return l.cat.Freshness(time.Duration(interval) * time.Second) }
	latest := h.waitForLate(all, freshness(all[len(all)-1].interval))
	if latest == nil {
		return
	}
	c.AsOf = store.FromMillis(h.heard)
	c.Expires = c.AsOf.Add(freshness(latest.interval))
	fresh := !now.After(c.Expires)

	found, everAnswered := findSeries(all, func(interval int64) int64 { return int64(freshness(interval) / time.Second) }, now.Unix())
	var open *series
	if n := len(found) - 1; n >= 0 && found[n].end == 0 {
		if open = &found[n]; !fresh {
			open.loseSight(all)
		}
	}
	confirm := l.cat.Probe.Confirm
	horizon := now.Unix() - RecentDays*daySeconds
	c.Stretches = stretches(all, found, confirm, horizon)
	for _, s := range found {
		if s.end != 0 && s.end <= horizon {
			continue
		}
		o := h.describe(s, all, l.regions)
		o.MayBeBlocking = !own && (s.unanswered || !everAnswered)
		if s.failures >= confirm {
			c.Outages = append(c.Outages, o)
		} else {
			c.Blips = append(c.Blips, o)
		}
	}
	if !fresh {
		return
	}

	if latest.verdict == unmeasured && latest.fail != 0 {
		// Too few regions saw it to fail the round, but none saw it pass.
		if latest.verdict = failed; latest.planned {
			latest.verdict = maintenance
		}
	}
	c.State = latest.state(open != nil && open.failures >= confirm)
	if c.Since = since(all, latest, c.State, freshness(latest.interval)); c.State == StateDown {
		c.Since = fromUnix(all[open.first].start)
	}
	c.MayBeBlocking = !own && latest.verdict == failed && !latest.answered && (!everAnswered || open != nil && open.unanswered)
	for region, id := range l.regions {
		if latest.heard().has(region) {
			f := h.findingAt(region, latest.when[region])
			c.Votes = append(c.Votes, Vote{id, outcomes[f.outcome], f.reason()})
		}
	}
}

// explainUnknown gives the causes of the last round, if it is recent and c has no state for want of a vote.
func (l *Log) explainUnknown(c *Check, h *history, last *rounds, now time.Time) {
	interval := time.Duration(last.interval) * time.Second
	if c.Votes != nil || last.heard() != 0 || now.Sub(fromUnix(last.end)) > l.cat.Freshness(interval) {
		return
	}
	for region, id := range l.regions {
		if last.seen.has(region) {
			c.Votes = append(c.Votes, Vote{id, Unknown, h.findingAt(region, last.end-last.interval).reason()})
		}
	}
}
