package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/store"
)

var regions = []string{"eu", "us", "ap"}

// fleet describes a generated workspace: one check a service, from three regions.
type fleet struct {
	services, days int
	interval       time.Duration
	feeds          bool
	end            time.Time // of the history
}

func serviceID(n int) string { return fmt.Sprintf("service-%04d", n) }

// workspace returns the fleet's folder, which it fills unless an earlier run did.
func (b *bench) workspace(f fleet) (string, error) {
	dir := filepath.Join(b.Dir, fmt.Sprintf("%dx%dx%v-%t-%s", f.services, f.days, f.interval, f.feeds, f.end.Format(time.DateOnly)))
	return dir, generate(dir, f.catalog(), func() error {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for day := range f.days {
			start := f.end.AddDate(0, 0, day-f.days)
			for region, id := range regions {
				group.Go(func() error {
					if err := b.ctx.Err(); err != nil {
						return err
					}
					return store.WriteDay(measured.Dir(dir, id), f.rows(region, start, start.AddDate(0, 0, 1)))
				})
			}
		}
		if f.feeds {
			group.Go(func() error { return f.writeFeeds(dir) })
		}
		return group.Wait()
	})
}

// generate fills a workspace unless that was done before. The catalog comes last, and marks it as whole.
func generate(dir, catalog string, fill func() error) error {
	if _, err := os.Stat(filepath.Join(dir, config.File)); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "generating", dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return writeFiles(dir, map[string]string{config.File: catalog})
}

func (f fleet) catalog() string {
	var b strings.Builder
	fmt.Fprintf(&b, "site: {title: Fleet, url: 'https://status.example.org/'}\nbot: {contact: bots@example.org}\nprobe: {interval: %v}\nfeeds: {interval: %[1]v}\nregions:\n", f.interval)
	for _, id := range regions {
		fmt.Fprintf(&b, "  - {id: %s, name: Region %[1]s}\n", id)
	}
	b.WriteString("services:\n")
	for n := range f.services {
		fmt.Fprintf(&b, "  - id: %s\n    name: Service %d\n    group: Group %d\n    url: https://%[1]s.example/\n", serviceID(n), n, n/20)
		if f.feeds {
			fmt.Fprintf(&b, "    feed:\n      url: https://status.%s.example/api/v2/summary.json\n"+
				"      reviewed: {by: ops, date: 2020-01-01, host: status.%[1]s.example}\n", serviceID(n))
		}
	}
	return b.String()
}

// outage returns when a service is down on a day: about once in ten days, for up to an hour.
func outage(service int, day time.Time) (from, to time.Time) {
	random := rand.New(rand.NewPCG(uint64(service), uint64(day.Unix())))
	if random.IntN(10) != 0 {
		return day, day
	}
	from = day.Add(time.Duration(random.IntN(23*60)) * time.Minute)
	return from, from.Add(time.Duration(2+random.IntN(58)) * time.Minute)
}

// roundTrip is the distance from a region to a service, in milliseconds.
func roundTrip(service, region int) float64 { return float64(8 + (service*37+region*53)%120) }

// rows makes a region's rows for a stretch of one day. Every timing has
// log-normal noise of its own, and one row in 2,000 is a stray timeout.
func (f fleet) rows(region int, from, to time.Time) []measured.Row {
	random := rand.New(rand.NewPCG(uint64(region), uint64(from.UnixMilli())))
	noisy := func(typical, spread float64) *int32 {
		return new(int32(typical * math.Exp(spread*random.NormFloat64())))
	}
	ok, unavailable := new(int32(200)), new(int32(503))
	rows := make([]measured.Row, 0, f.services*int(to.Sub(from)/f.interval))
	for service := range f.services {
		id, trip := serviceID(service), roundTrip(service, region)
		downFrom, downTo := outage(service, from.Truncate(24*time.Hour))
		for at := from.Add(f.interval / time.Duration(f.services) * time.Duration(service)); at.Before(to); at = at.Add(f.interval) {
			row := measured.Row{
				Time: at.UnixMilli(), Service: id, Check: "main", Outcome: measured.Up, Interval: int32(f.interval.Seconds()),
				Status: ok, Method: "GET", Family: 4, CertExpires: f.end.AddDate(0, 0, 30+service%60).UnixMilli(),
				Delay: noisy(0.6, 0.6), DNS: noisy(4, 0.7), Connect: noisy(trip, 0.08), TLS: noisy(trip+5, 0.1), Wait: noisy(trip+40, 0.3),
			}
			row.Total = new(*row.DNS + *row.Connect + *row.TLS + *row.Wait + *noisy(2, 0.6))
			if random.IntN(2000) == 0 {
				row.Outcome, row.Cause, row.Status, row.Wait, row.Total = measured.Down, measured.CauseTimeout, nil, nil, new(int32(10_000))
			} else if !at.Before(downFrom) && at.Before(downTo) {
				row.Outcome, row.Cause, row.Status = measured.Down, measured.CauseStatus, unavailable
			}
			rows = append(rows, row)
		}
	}
	return rows
}
