package site

import (
	"html/template"
	"slices"
	"sort"
	"strings"
	"time"

	"plumbline/internal/english"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

// lane is one source's last 24 hours. Each slot has the worst tone seen in it.
type lane struct {
	axis    axis
	now     time.Time
	unknown string // what to call a time with no data
	slots   [slots]tone
	totals  []total
}

type total struct {
	look *look
	time time.Duration
}

func (l *lane) fill(from, to time.Time, look *look) {
	start, end := max(from.Sub(l.axis.from), 0), min(to.Sub(l.axis.from), l.now.Sub(l.axis.from))
	if end <= start {
		return
	}
	for t := start.Truncate(slot); t < end; t += slot {
		l.slots[t/slot] = max(l.slots[t/slot], look.tone)
	}
	for i := range l.totals {
		if l.totals[i].look == look {
			l.totals[i].time += end - start
			return
		}
	}
	l.totals = append(l.totals, total{look, end - start})
}

func (l *lane) describe() string {
	var parts []string
	for _, t := range l.totals {
		length := "under a minute"
		if t.time >= time.Minute {
			length = duration(t.time.Truncate(time.Minute))
		}
		parts = append(parts, strings.ToLower(t.look.word)+" for "+length)
	}
	switch {
	case len(parts) == 0:
		parts = append(parts, l.unknown)
	case slices.Contains(l.slots[:slots-1], toneNone):
		parts = append(parts, l.unknown+" for the rest")
	}
	return "Last 24 hours: " + english.And(parts)
}

// draw shows trouble taller than health, and no data as a hairline.
func (l *lane) draw(m *markup) {
	const height = 20
	heights := [tones]int{toneNone: 2, toneGood: 10, toneAside: 6, toneSlow: 14, toneWork: 14, toneWarn: 16, toneBad: height}
	m.openChart("lane", slots, height, l.describe())
	c := newCanvas()
	runs(l.slots[:], func(x, width int, t tone) { c.rect(t, x, (height-heights[t])/2, width, heights[t]) })
	c.flush(m)
	m.add(`</svg>`)
}

func (b *Build) measuredLane(check *measured.Check) template.HTML {
	l := lane{axis: b.hours, now: b.now, unknown: "not measured"}
	for _, s := range endingAfter(check.Stretches, b.hours.from, func(s measured.Stretch) time.Time { return s.To }) {
		l.fill(s.From, s.To, stateLooks[s.State])
	}
	return draw(l.draw)
}

func (b *Build) reportedLane(r *reported.Service) template.HTML {
	l := lane{axis: b.hours, now: b.now, unknown: "no status read"}
	for _, s := range endingAfter(r.Timeline, b.hours.from, func(s reported.Stretch) time.Time { return s.To }) {
		l.fill(s.From, s.To, levelLook(s.Level))
	}
	return draw(l.draw)
}

// endingAfter returns the tail of a timeline that reaches past t.
func endingAfter[T any](timeline []T, t time.Time, end func(T) time.Time) []T {
	return timeline[sort.Search(len(timeline), func(i int) bool { return end(timeline[i]).After(t) }):]
}
