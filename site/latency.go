package site

import (
	"html/template"
	"math"
	"strconv"

	"plumbline/internal/english"
	"plumbline/internal/measured"
)

// responseTimes draws each region's response times by hour and by day.
func (b *Build) responseTimes(m *markup, check *measured.Check) {
	panel := func(title string, a axis, series func(*measured.Region) []measured.Latency) {
		top := 0
		for i := range check.Regions {
			top = max(top, slowest(series(&check.Regions[i])))
		}
		top = roundUp(top)
		m.add(`<div><p><b>$</b> <small>each chart from 0 to $ ms</small></p>`, title, english.Number(top))
		for i := range check.Regions {
			m.add(`<p class="region">$</p>`, b.regionName(check.Regions[i].ID))
			latencyChart(m, series(&check.Regions[i]), top, title)
		}
		m.add(`$</div>`, a.labels)
	}
	m.add(`<div class="speeds">`)
	panel("By hour", b.wholeHours, func(r *measured.Region) []measured.Latency { return r.Hours })
	panel("By day", b.days, func(r *measured.Region) []measured.Latency { return r.Days })
	m.add(`</div><p class="legend" aria-hidden="true"><span><i class="key p50"></i>Median</span><span><i class="key p95"></i>95th percentile</span></p>`)
}

func slowest(series []measured.Latency) (ms int) {
	for _, l := range series {
		ms = max(ms, int(l.P95))
	}
	return ms
}

// roundUp returns a round number, at least 10, for the top of a scale.
func roundUp(n int) int {
	step := 10
	for n > 10*step {
		step *= 10
	}
	return max(step, (n+step-1)/step*step)
}

const latencyHeight = 60

func latencyChart(m *markup, series []measured.Latency, top int, title string) {
	low, high := int32(math.MaxInt32), int32(-1)
	for _, l := range series {
		if l.Samples > 0 {
			low, high = min(low, l.P50), max(high, l.P50)
		}
	}
	description := title + ": no passing checks"
	if high >= 0 {
		description = title + ": median from " + english.Number(int(low)) + " to " + english.Number(int(high)) +
			" ms, 95th percentile at most " + english.Number(slowest(series)) + " ms"
	}
	m.openChart("bars", len(series), latencyHeight, description)
	skyline(m, "p95", series, top, func(l measured.Latency) int32 { return l.P95 })
	skyline(m, "p50", series, top, func(l measured.Latency) int32 { return l.P50 })
	m.slice(len(series), latencyHeight)
	m.add(`</svg>`)
}

// skyline draws all the bars of a series as one outline.
func skyline(m *markup, class template.HTML, series []measured.Latency, top int, value func(measured.Latency) int32) {
	m.add(`<path class="$" d="M0 $`, class, latencyHeight)
	b, last := *m, 0
	for x, l := range series {
		height := 0
		if l.Samples > 0 {
			height = max(1, int(value(l))*latencyHeight/top)
		}
		if height != last {
			b = strconv.AppendInt(append(b, 'H'), int64(x), 10)
			b = strconv.AppendInt(append(b, 'V'), int64(latencyHeight-height), 10)
			last = height
		}
	}
	*m = b
	m.add(`H$V$z"/>`, len(series), latencyHeight)
}

var phaseNames = [...]string{"DNS", "Connect", "TLS", "Wait", "Download"}

// phaseTable gives each region's last 24 hours in figures, and its mean as a bar of phases.
func (b *Build) phaseTable(m *markup, check *measured.Check) {
	var longest float64
	for _, r := range check.Regions {
		longest = max(longest, r.Phases.Total)
	}
	if longest == 0 {
		return
	}
	m.openTable("Last 24 hours, in milliseconds; phases are means")
	m.add(`<th>Region</th><th>Median</th><th>95th</th>`)
	for i, name := range phaseNames {
		m.add(`<th><i class="key phase$"></i>$</th>`, i, name)
	}
	m.add(`<th class="wide">Mean, by phase</th></tr></thead><tbody>`)
	for _, r := range check.Regions {
		if r.Recent.Samples == 0 {
			continue
		}
		p := r.Phases
		phases := [...]float64{p.DNS, p.Connect, p.TLS, p.Wait, max(0, p.Total-p.DNS-p.Connect-p.TLS-p.Wait)}
		m.add(`<tr><th scope="row">$</th><td>$</td><td>$</td>`, b.regionName(r.ID), english.Number(int(r.Recent.P50)), english.Number(int(r.Recent.P95)))
		if p.DNS+p.Connect+p.TLS+p.Wait == 0 {
			m.add(`<td colspan="6" class="wide">no phases recorded</td></tr>`)
			continue
		}
		for _, ms := range phases {
			m.add(`<td>$</td>`, english.Number(int(ms+0.5)))
		}
		m.add(`<td class="wide">`)
		m.openChart("phases", 100, 1, english.Number(int(p.Total+0.5))+" ms in all")
		x := 0.0
		for i, ms := range phases {
			m.add(`<path class="phase$" d="M$ 0H$v1H$z"/>`, i, x, x+100*ms/longest, x)
			x += 100 * ms / longest
		}
		m.add(`</svg></td></tr>`)
	}
	m.closeTable()
}
