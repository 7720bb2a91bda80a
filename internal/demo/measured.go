package demo

import (
	"math"
	"math/rand/v2"
	"time"

	"plumbline/internal/measured"
)

var regions = []string{"eu", "us", "ap"}

// anycast is the home of a vendor that is near to every region.
const anycast = 3

// roundTrip is the time in milliseconds from a region to a vendor's home.
var roundTrip = [][4]float64{{11, 92, 168, 4}, {94, 14, 205, 6}, {166, 208, 9, 7}}

// blipOdds is how many rounds there are to one that fails everywhere for no reason.
const blipOdds = 25_000

// measurements appends to rows what a region saw on the day that begins at start.
func (s *story) measurements(rows []measured.Row, region int, start time.Time) []measured.Row {
	noise := rand.New(rand.NewPCG(uint64(start.Unix()), uint64(region)))
	blips := rand.New(rand.NewPCG(uint64(start.Unix()), blipOdds)) // the same in every region
	for i, v := range s.vendors {
		for _, check := range v.checks {
			offset := time.Duration(i*271+region*97) * time.Millisecond
			for round, interval := range s.rounds(start) {
				due := round.Add(offset)
				t := due.Sub(s.present)
				a := v.answerAt(check, regions[region], t)
				if blips.IntN(blipOdds) == 0 && a == fine && v.home != anycast {
					a = http502
				}
				if cutOff.region == regions[region] && cutOff.covers(t) {
					a = cutOff.answer
				}
				if !v.watchedAt(t) || blackout.covers(t) || due.After(s.now) {
					continue
				}
				row := measured.Row{
					Time: due.UnixMilli(), Service: v.id, Check: check, Outcome: a.outcome, Cause: a.cause,
					Interval: int32(interval.Seconds()), Method: "GET", Family: 4,
				}
				if a.status != 0 {
					row.Status = new(a.status)
				}
				if a.status != 0 && s.origins == nil { // the mock vendors have no TLS
					row.CertExpires = due.Truncate(60 * day).Add(time.Duration(80+i) * day).UnixMilli()
				}
				v.time(&row, a, region, noise)
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// time fills in a row's timings: steady on the network, and on the server
// long-tailed, with a daily rhythm and a slow drift.
func (v *vendor) time(row *measured.Row, a answer, region int, noise *rand.Rand) {
	around := func(ms, spread float64) *int32 { return new(int32(ms * math.Exp(noise.NormFloat64()*spread))) }
	row.Delay = new(int32(0))
	trip := roundTrip[region][v.home]
	switch {
	case a == timeout:
		row.Total = new(int32(10_000))
	case a.status == 0:
		row.Total = around(trip, 0.2)
	default:
		days := float64(row.Time) / float64(day.Milliseconds())
		think := v.think * (1 + 0.2*math.Sin(2*math.Pi*days+float64(v.home)) + 0.12*math.Sin(days/5+v.think) + 0.06*math.Sin(days*0.9))
		if a == slow {
			think += 4000
		}
		row.DNS, row.Connect, row.TLS = around(4, 0.7), around(trip, 0.05), around(trip+5, 0.06)
		row.Wait = new(int32(trip) + *around(think, 0.3))
		row.Total = new(*row.DNS + *row.Connect + *row.TLS + *row.Wait + *around(3, 0.5))
	}
}
