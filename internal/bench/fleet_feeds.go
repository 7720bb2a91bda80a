package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/reported"
	"plumbline/internal/store"
)

// writeFeeds records fetches of each service's feed, an interval and a noisy answer
// time apart, as the floor has them. A vendor has 20 components, and reports each
// outage of five minutes or more, five minutes in, with an update every ten.
func (f fleet) writeFeeds(dir string) error {
	random := rand.New(rand.NewPCG(1, 2))
	recorders := make([]reported.Recorder, f.services)
	for day := f.end.AddDate(0, 0, -f.days); day.Before(f.end); day = day.AddDate(0, 0, 1) {
		var fetches []reported.Fetch
		var items []reported.Item
		for service := range recorders {
			r := &recorders[service]
			r.Service, r.Role = serviceID(service), reported.Current
			from, to := outage(service, day)
			last := -1
			for at := day; at.Before(day.AddDate(0, 0, 1)); at = at.Add(f.interval + answerTime(random, service)) {
				updates := 0
				if at.After(from.Add(5*time.Minute)) && at.Before(to) {
					updates = 1 + int(at.Sub(from)/(10*time.Minute))
				}
				fetch := r.Unchanged(at, 304)
				if updates != last {
					var changes []reported.Item
					fetch, changes = r.Record(at, vendorReading(from, updates))
					items, last = append(items, changes...), updates
				}
				fetches = append(fetches, fetch)
			}
		}
		if err := errors.Join(store.WriteDay(reported.ReadingsDir(dir), items), store.WriteDay(reported.FetchesDir(dir), fetches)); err != nil {
			return err
		}
	}
	return nil
}

func answerTime(random *rand.Rand, service int) time.Duration {
	trip := roundTrip(service, 0)
	return time.Duration(2*trip+(trip+40)*math.Exp(0.3*random.NormFloat64())) * time.Millisecond
}

func vendorReading(started time.Time, updates int) *format.Reading {
	r := &format.Reading{Format: "statuspage", Status: format.Status{Code: "none", Words: "All Systems Operational"}}
	for n := range 20 {
		r.Components = append(r.Components, format.Component{
			ID: fmt.Sprint("c", n), Name: fmt.Sprint("Component ", n), Status: format.Status{Code: "operational", Words: "operational"},
		})
	}
	if updates == 0 {
		return r
	}
	r.Status = format.Status{Code: "major", Words: "Partial System Outage"}
	r.Components[0].Status = format.Status{Code: "major_outage", Words: "major_outage"}
	incident := format.Event{
		ID: fmt.Sprint(started.Unix()), Title: "Elevated error rates", Phase: format.Open, Started: started,
		Status: format.Status{Code: "major", Words: "investigating"},
	}
	for n := range updates {
		incident.Updates = append(incident.Updates, format.Update{
			ID: fmt.Sprint(n), Time: started.Add(time.Duration(n) * 10 * time.Minute), Words: "investigating",
			Body: "Some requests are failing. We are looking into it, and will say more within ten minutes.",
		})
	}
	r.Incidents = []format.Event{incident}
	return r
}
