package measured

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// series is failed rounds with no passed round, maintenance or long silence between them.
type series struct {
	first, last int   // positions among the rounds
	failures    int   // how many rounds failed
	end         int64 // zero while it lasts
	lostSight   bool
	unanswered  bool // for a day, in or up to it
}

// findSeries groups the failed rounds, and reports whether the service has ever answered.
// Patience gives the longest silence, in seconds, that does not end a series.
func findSeries(all []rounds, patience func(interval int64) int64, now int64) (found []series, everAnswered bool) {
	var open *series
	lastAnswer := int64(0)
	for i := range all {
		r := &all[i]
		if open != nil && (r.verdict == passed || r.verdict == failed || r.verdict == maintenance) {
			switch last := &all[open.last]; {
			case r.start-last.end > patience(last.interval):
				open.end, open.lostSight, open = last.end, true, nil
			case r.verdict != failed:
				open.end, open = r.start, nil
			}
		}
		if r.answered {
			lastAnswer, everAnswered = r.end, true
		}
		if r.verdict != failed {
			continue
		}
		if open == nil {
			found = append(found, series{first: i})
			open = &found[len(found)-1]
		}
		lastAnswer = cmp.Or(lastAnswer, r.start)
		open.last, open.failures = i, open.failures+r.count()
		open.unanswered = open.unanswered || min(r.end, now)-lastAnswer >= daySeconds
	}
	if open != nil && now-all[open.last].end > patience(all[open.last].interval) {
		open.loseSight(all)
	}
	return found, everAnswered
}

func (s *series) loseSight(all []rounds) { s.end, s.lostSight = all[s.last].end, true }

// describe says where and why a series failed.
func (h *history) describe(s series, all []rounds, regionIDs []string) Outage {
	o := Outage{Span: Span{fromUnix(all[s.first].start), fromUnix(s.end)}, LostSight: s.lostSight, Rounds: s.failures}
	var regions regionSet
	reasons := map[Reason]int{}
	for i := s.first; i < len(all) && (s.end == 0 || all[i].start < s.end); i++ {
		switch r := &all[i]; r.verdict {
		case turnedAway:
			o.Refused += r.count()
		case failed:
			regions |= r.fail
			for region := range regionIDs {
				if r.fail.has(region) {
					reasons[h.findingAt(region, r.start).reason()] += r.count()
				}
			}
		}
	}
	for region, id := range regionIDs {
		if regions.has(region) {
			o.Regions = append(o.Regions, id)
		}
	}
	o.Reasons = slices.SortedFunc(maps.Keys(reasons), func(a, b Reason) int {
		return cmp.Or(reasons[b]-reasons[a], cmp.Compare(a.Cause, b.Cause), a.Status-b.Status)
	})
	return o
}

// state names a round, given whether a failure in it would be part of an outage.
func (r *rounds) state(confirmed bool) State {
	switch {
	case r.verdict == maintenance:
		return StateMaintenance
	case r.verdict == failed && confirmed:
		return StateDown
	case r.verdict == failed:
		return StateFailing
	case r.verdict == turnedAway:
		return StateRefused
	case r.verdict == unmeasured && r.blocked != 0 && r.fail == 0:
		return StateStopped
	case r.verdict == unmeasured:
		return StateUnknown
	case r.fail != 0:
		return StateRegional
	case 2*r.slow.size() > r.pass.size():
		return StateSlow
	}
	return StateUp
}

// stretches names the rounds that end after a given second, and joins like with like.
func stretches(all []rounds, found []series, confirm int, after int64) []Stretch {
	first, _ := slices.BinarySearchFunc(all, after+1, func(r rounds, t int64) int { return cmp.Compare(r.end, t) })
	list := make([]Stretch, 0, len(all)-first)
	var end int64
	for i := first; i < len(all); i++ {
		for len(found) > 0 && found[0].last < i {
			found = found[1:]
		}
		r := &all[i]
		state := r.state(len(found) > 0 && found[0].failures >= confirm)
		if state == StateUnknown {
			continue
		}
		if n := len(list) - 1; n >= 0 && end == r.start && list[n].State == state {
			list[n].To = fromUnix(r.end)
		} else {
			list = append(list, Stretch{Span{fromUnix(max(r.start, after)), fromUnix(r.end)}, state})
		}
		end = r.end
	}
	return list
}

// since returns when the rounds last began to be in a state, short silences apart.
func since(all []rounds, now *present, state State, patience time.Duration) time.Time {
	start := now.start
	for i := len(all) - 1; i >= 0 && start-all[i].end <= int64(patience/time.Second); i-- {
		if s := all[i].state(false); s == state {
			start = min(start, all[i].start)
		} else if s != StateUnknown && all[i].start < start {
			break
		}
	}
	return fromUnix(start)
}
