package site

import (
	"cmp"
	"math"
	"slices"
	"time"

	"plumbline/internal/english"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

const stripHeight = 40

// cell is one day of a strip: a bar, with trouble as a notch at its foot.
type cell struct {
	base, notch tone
	height      int // of the notch
}

// notched sizes the notch so that a minute can be seen, and only a whole day fills the bar.
func notched(base, notch tone, share float64) cell {
	const least = 7
	return cell{base, notch, least + int((stripHeight-least)*math.Sqrt(min(share, 1)))}
}

// baseTone is pale where less than half of the day so far was seen.
func baseTone(seen float64) tone {
	if seen < 0.5 {
		return toneFaint
	}
	return toneGood
}

// worse picks the cell that stands for two checks.
func (c cell) worse(d cell) cell {
	if cmp.Or(cmp.Compare(d.notch, c.notch), cmp.Compare(d.height, c.height), cmp.Compare(c.base, d.base)) > 0 {
		return d
	}
	return c
}

// strip is one source's recent days.
type strip struct {
	cells [recentDays]cell
	kinds *[tones]string     // what a day of each tone is called
	tip   func(i int) string // the story of a day with a notch
}

// describe counts the last days of each kind.
func (s *strip) describe(days int) string {
	var counts [tones]int
	for _, c := range s.cells[recentDays-days:] {
		counts[max(c.base, c.notch)]++
	}
	var parts []string
	for t, n := range slices.Backward(counts[:]) {
		if n > 0 {
			parts = append(parts, english.Number(n)+" "+s.kinds[t])
		}
	}
	return "Last " + english.Count(days, "day") + ": " + english.And(parts)
}

// draw shows the last days. With names, a day with a notch tells its story under the pointer.
func (s *strip) draw(m *markup, days int, names *[recentDays]dayName) {
	m.openChart("strip", days, stripHeight, s.describe(days))
	c := newCanvas()
	runs(s.cells[recentDays-days:], func(x, width int, day cell) {
		top := stripHeight - day.height
		switch {
		case day.height == 0 && day.base == toneNone:
			c.rect(toneNone, x, stripHeight-4, width, 4)
		case day.height == 0:
			c.rect(day.base, x, 0, width, stripHeight)
		case day.base != toneNone && top > 2:
			c.rect(day.base, x, 0, width, top-2)
		}
		if day.height > 0 {
			c.rect(day.notch, x, top, width, day.height)
		}
	})
	c.flush(m)
	m.slice(days, stripHeight)
	for x := 0; names != nil && x < days; x++ {
		if i := recentDays - days + x; s.cells[i].height > 0 {
			m.add(`<path class="tip" d="M$ 0h1v$h-1z"><title>$: $</title></path>`, x, stripHeight, names[i].words, s.tip(i))
		}
	}
	m.add(`</svg>`)
}

var measuredDays = [tones]string{
	toneNone: "not measured", toneFaint: "partly measured", toneGood: "with no failed round", toneAside: "with refusals",
	toneWork: "with maintenance", toneWarn: "with brief or regional failures", toneBad: "with an outage",
}

// One region misses a round on most days, which is not worth a notch.
const notableRegional = 15 * time.Minute

func (b *Build) measuredStrip(check *measured.Check) *strip {
	var outage [recentDays]bool
	for _, o := range check.Outages {
		b.eachDay(o.From, b.orNow(o.To), func(i int, _ time.Duration) { outage[i] = true })
	}
	var regional [recentDays]time.Duration
	for i := range check.Stretches {
		if s := &check.Stretches[i]; s.State == measured.StateRegional {
			b.eachDay(s.From, s.To, func(i int, d time.Duration) { regional[i] += d })
		}
	}
	s := &strip{kinds: &measuredDays, tip: func(i int) string {
		if regional[i] > 0 {
			return roundsText(check.Days[i].Counts) + "; a region failed for " + duration(regional[i])
		}
		return roundsText(check.Days[i].Counts)
	}}
	for i, d := range check.Days {
		base := toneNone
		if d.Passed > 0 {
			base = baseTone(d.Coverage())
		}
		rounds := float64(d.Passed + d.Failed + d.Refused + d.Maintenance + d.Unmeasured)
		switch {
		case d.Failed > 0 && outage[i]:
			s.cells[i] = notched(base, toneBad, float64(d.FailedTime)/float64(day))
		case d.Failed > 0 || regional[i] >= notableRegional:
			s.cells[i] = notched(base, toneWarn, float64(d.FailedTime+regional[i])/float64(day))
		case d.Maintenance > 0:
			s.cells[i] = notched(base, toneWork, float64(d.Maintenance)/rounds)
		case d.Refused > 0:
			s.cells[i] = notched(base, toneAside, float64(d.Refused)/rounds)
		default:
			s.cells[i].base = base
		}
	}
	return s
}

var reportedDays = [tones]string{
	toneNone: "with no status read", toneFaint: "partly read", toneGood: "reported operational",
	toneWork: "with maintenance", toneWarn: "reported degraded", toneBad: "with a reported outage",
}

func (b *Build) reportedStrip(r *reported.Service) *strip {
	days := new([recentDays][tones]time.Duration)
	for _, s := range r.Timeline {
		t := levelLook(s.Level).tone
		b.eachDay(s.From, s.To, func(i int, d time.Duration) { days[i][t] += d })
	}
	trouble := []*look{levelLook(reported.LevelMaintenance), levelLook(reported.LevelDegraded), levelLook(reported.LevelOutage)}
	s := &strip{kinds: &reportedDays, tip: func(i int) string {
		var parts []string
		for _, l := range trouble {
			if d := days[i][l.tone]; d > 0 {
				parts = append(parts, l.id+" for "+duration(d))
			}
		}
		return english.And(parts)
	}}
	for i := range days {
		d, c := &days[i], &s.cells[i]
		if d[toneGood] > 0 {
			elapsed := min(day, b.now.Sub(b.days.from)-time.Duration(i)*day)
			c.base = baseTone(float64(d[toneGood]+d[toneWork]+d[toneWarn]+d[toneBad]) / float64(elapsed))
		}
		for _, l := range trouble {
			if d[l.tone] > 0 {
				*c = notched(c.base, l.tone, float64(d[l.tone])/float64(day))
			}
		}
	}
	return s
}

// eachDay visits the recent days that a span touches, with the time it spends in each.
func (b *Build) eachDay(from, to time.Time, visit func(i int, d time.Duration)) {
	start, end := max(from.Sub(b.days.from), 0), min(to.Sub(b.days.from), recentDays*day)
	for t := start.Truncate(day); t < end; t += day {
		visit(int(t/day), min(end, t+day)-max(start, t))
	}
}
