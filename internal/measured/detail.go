package measured

import (
	"maps"
	"slices"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/store"
)

// detail is what is kept of a track only for today and yesterday.
type detail struct {
	hours          [24]hour
	cert, certSeen int64   // the expiry in the latest row that has one, and that row's time
	sent           []int32 // when each request left, in milliseconds from midnight; yesterday only
	visit          bool    // whether to fill sent
}

// hour holds the passing rows of one hour.
type hour struct {
	totals []int32
	sums   [delayMs]int64
}

func (d *detail) add(s *segment) {
	for i, cert := range slices.Backward(s.certs) {
		if cert > 0 {
			d.cert, d.certSeen = cert, s.times[i]
			break
		}
	}
	if d.visit {
		d.sent = slices.Grow(d.sent, len(s.times))
		for i, at := range s.times {
			if delay := s.timings[delayMs][i]; delay >= 0 {
				d.sent = append(d.sent, int32(at%dayMs)+min(delay, dayMs))
			}
		}
	}
	for i := 0; i < len(s.times) && s.outcome.passes(); {
		j, _ := slices.BinarySearch(s.times, floor(s.times[i], hourMs)+hourMs)
		h := &d.hours[s.times[i]%dayMs/hourMs]
		h.totals = append(h.totals, s.timings[totalMs][i:j]...)
		for k := range h.sums {
			var sum int64
			for _, ms := range s.timings[k][i:j] {
				sum += int64(max(ms, 0))
			}
			h.sums[k] += sum
		}
		i = j
	}
}

// describeHours fills in a region's last 24 hours.
func (l *Log) describeHours(k key, r *Region, now time.Time) {
	var all histogram
	var sums [delayMs]int64
	r.Hours = make([]Latency, 24)
	for i := range r.Hours {
		at := now.UnixMilli() - int64(23-i)*hourMs
		t := l.recentTrack(at/dayMs, r.ID, k)
		if t == nil {
			continue
		}
		h := &t.detail.hours[at%dayMs/hourMs]
		var one histogram
		one.add(h.totals)
		all.add(h.totals)
		r.Hours[i] = one.latency()
		for k, sum := range h.sums {
			sums[k] += sum
		}
	}
	r.Recent = all.latency()
	mean := func(k int) float64 { return float64(sums[k]) / float64(max(r.Recent.Samples, 1)) }
	r.Phases = Phases{mean(dnsMs), mean(connectMs), mean(tlsMs), mean(waitMs), mean(totalMs)}
}

// certExpires is the expiry in the latest answer that any region got.
func (l *Log) certExpires(k key, now time.Time) time.Time {
	var cert, seen int64
	for day := dayNumber(now) - 1; day <= dayNumber(now); day++ {
		for _, region := range l.regions {
			if t := l.recentTrack(day, region, k); t != nil && t.detail.certSeen > seen {
				cert, seen = t.detail.cert, t.detail.certSeen
			}
		}
	}
	return store.FromMillis(cert)
}

// Visits says what each of the catalog's targets got yesterday, by target and then region.
func (l *Log) Visits() []Visits { return l.visits }

func (l *Log) countVisits(cat *config.Catalog, day int64) []Visits {
	checks := map[string][]key{}
	for _, svc := range cat.Services {
		for _, c := range svc.Checks {
			checks[c.Target] = append(checks[c.Target], key{svc.ID, c.ID})
		}
	}
	var visits []Visits
	var sent []int32
	for _, target := range slices.Sorted(maps.Keys(checks)) {
		for _, region := range l.regions {
			sent = sent[:0]
			for _, k := range checks[target] {
				if t := l.recentTrack(day, region, k); t != nil {
					sent = append(sent, t.detail.sent...)
				}
			}
			if len(sent) > 0 {
				visits = append(visits, Visits{target, region, len(sent), shortestGap(sent)})
			}
		}
	}
	return visits
}

func shortestGap(sent []int32) time.Duration {
	if len(sent) < 2 {
		return 0
	}
	slices.Sort(sent)
	gap := int32(dayMs)
	for i := range sent[1:] {
		gap = min(gap, sent[i+1]-sent[i])
	}
	return time.Duration(gap) * time.Millisecond
}
