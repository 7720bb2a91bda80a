package main

import (
	"io/fs"
	"path/filepath"
	"time"

	"plumbline/internal/config"
)

// historyEnd is when generated histories end. Builds are made as of a moment before, so the last day is full.
var historyEnd = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

var standardFleet = fleet{services: 200, days: 90, interval: time.Minute, end: historyEnd}

// cold and cached return jobs that build a workspace from nothing, and once more.
func (b *bench) cold(dir string) job {
	j := b.cached(dir)
	j.remove = []string{".cache", "public"}
	return j
}

func (b *bench) cached(dir string) job {
	return job{dir: dir, commands: [][]string{{b.program("build"), "--now", historyEnd.Add(-time.Millisecond).Format(time.RFC3339Nano)}}}
}

func benchBuild(b *bench) error {
	ours, err := b.workspace(standardFleet)
	if err != nil {
		return err
	}
	ducks, err := b.rewriteWithDuckDB(standardFleet, ours)
	if err != nil {
		return err
	}
	peer, err := b.peerJob(ours)
	if err != nil {
		return err
	}
	peerOnDucks, _ := b.peerJob(ducks)
	withFeeds := standardFleet
	withFeeds.feeds = true
	both, err := b.workspace(withFeeds)
	if err != nil {
		return err
	}
	c, err := b.measure(peer, b.cold(ours), b.cached(ours), peerOnDucks, b.cold(ducks), b.cold(both))
	if err != nil {
		return err
	}
	ratio("cold build, our files", c[1].ms, c[0].ms, "ms", 0.5)
	limit("  peak memory", c[1].mib, "MiB", 128)
	ratio("cold build, DuckDB's files", c[4].ms, c[3].ms, "ms", 0.5)
	limit("  peak memory", c[4].mib, "MiB", 128)
	best := min(c[0].ms, c[3].ms)
	ratio("again, with the cache", c[2].ms, best, "ms", 0.2)
	all, one, err := b.watchTimes(standardFleet, ours)
	if err != nil {
		return err
	}
	ratio("watching, new rows for all services", all, best, "ms", 0.2)
	ratio("watching, new rows for one service", one, best, "ms", 0.05)
	ratio("cold, with 200 feeds against without", c[5].ms, c[1].ms, "ms", 1.3)
	limit("  peak memory", c[5].mib, "MiB", 128)
	rows := standardFleet.services * len(regions) * standardFleet.days * 1440
	limit("a finished day on disk, for each row", float64(size(filepath.Join(ours, "data")))/float64(rows), "bytes", 6)
	return nil
}

func size(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// benchScale checks every ten minutes, which keeps the largest fleet to a hundred million rows.
func benchScale(b *bench) error {
	var jobs []job
	for _, f := range []fleet{
		{services: 200, days: 90}, {services: 2000, days: 90}, {services: 200, days: 1095}, {services: 1, days: 1},
		{services: 200, days: 90, feeds: true}, {services: 200, days: 1095, feeds: true},
	} {
		if f.interval, f.end = 10*time.Minute, historyEnd; f.services == 1 {
			f.interval = time.Minute
		}
		dir, err := b.workspace(f)
		if err != nil {
			return err
		}
		jobs = append(jobs, b.cold(dir), b.cached(dir))
	}
	c, err := b.measure(jobs...)
	if err != nil {
		return err
	}
	ratio("cold, 2,000 services against 200", c[2].ms, c[0].ms, "ms", 10)
	ratio("  peak memory", c[2].mib, c[0].mib, "MiB", 10)
	ratio("cold, three years against 90 days", c[4].ms, c[0].ms, "ms", 12)
	ratio("cached, three years against 90 days", c[5].ms, c[1].ms, "ms", 1.5)
	ratio("the same with feeds, cold", c[10].ms, c[8].ms, "ms", 12)
	ratio("the same with feeds, cached", c[11].ms, c[9].ms, "ms", 1.5)
	limit("cold, one service and one day", c[6].ms, "ms", 30)
	return nil
}

// benchCommands times the build's other commands, on a catalog of 10,000 services with checks and feeds.
func benchCommands(b *bench) error {
	dir := filepath.Join(b.Dir, "commands")
	if err := writeFiles(dir, map[string]string{config.File: fleet{services: 10_000, interval: time.Minute, feeds: true}.catalog()}); err != nil {
		return err
	}
	c, err := b.measure(
		job{dir: dir, commands: [][]string{{b.program("build"), "check"}}},
		job{dir, []string{"new"}, [][]string{{
			b.program("build"), "-C", "new", "init", "https://www.example.org/", "--site", "https://status.example.org/", "--contact", "bots@example.org",
		}}},
	)
	if err != nil {
		return err
	}
	limit("check, with 10,000 services", c[0].ms, "ms", 1000)
	limit("init", c[1].ms, "ms", 1000)
	return nil
}
