package main

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/store"
	"plumbline/internal/visit"
)

const (
	cpuRate = 500 // checks a second
	cpuTime = 10 * time.Second
)

// benchProbe compares the CPU of one check, each on a new connection with a 16 KiB body.
func benchProbe(b *bench) error {
	cert, root, err := newCertificate()
	if err != nil {
		return err
	}
	return errors.Join(b.probeCPU("HTTP", nil, root, 0.33), b.probeCPU("HTTPS", cert, root, 0.5))
}

func (b *bench) probeCPU(scheme string, cert *tls.Certificate, root string, target float64) error {
	sites, err := b.serveTargets(1, 0, cert)
	if err != nil {
		return err
	}
	defer sites.Close()
	var ours, theirs []float64
	for range min(b.Runs, 3) {
		dir, err := b.probeWorkspace(map[string]string{config.File: sites.catalog(cpuRate, time.Second), "roots.pem": root})
		if err != nil {
			return err
		}
		usage, rows, err := b.runProbe(dir, func() error { return b.sleep(cpuTime) })
		if err != nil {
			return err
		}
		peer, err := b.blackbox(dir, sites.urls[1])
		if err != nil {
			return err
		}
		ours, theirs = append(ours, usage.cpuMicros/float64(len(rows))), append(theirs, peer)
	}
	ratio("CPU for an "+scheme+" check, against blackbox_exporter", median(ours), median(theirs), "µs", target)
	return nil
}

// benchProbeLoad measures the probe with large catalogs, over 10,000 hosts that answer in 100 ms.
func benchProbeLoad(b *bench) error {
	sites, err := b.serveTargets(10_000, 100*time.Millisecond, nil)
	if err != nil {
		return err
	}
	defer sites.Close()
	return errors.Join(b.probeMemory(sites), b.probePunctuality(sites))
}

// probeMemory runs 10,000 checks until a whole day of their rows has been merged, and then times the commands.
func (b *bench) probeMemory(sites *targets) error {
	const checks = 10_000
	dir, err := b.probeWorkspace(map[string]string{config.File: sites.catalog(checks, time.Minute)})
	if err != nil {
		return err
	}
	table := measured.Dir(dir, "main")
	day := store.DayOf(table, time.Now().Add(-25*time.Hour))
	for hour := range 24 {
		from := day.Start.Add(time.Duration(hour) * time.Hour)
		if err := store.WriteDay(table, fleet{services: checks, interval: time.Minute}.rows(0, from, from.Add(time.Hour))); err != nil {
			return err
		}
	}
	usage, _, err := b.runProbe(dir, func() error {
		for range 120 {
			if err := b.sleep(5 * time.Second); err != nil {
				return err
			}
			if files, _ := filepath.Glob(filepath.Join(day.Dir, "*.parquet")); len(files) == 1 {
				return nil
			}
		}
		return errors.New("the day was not merged in ten minutes")
	})
	if err != nil {
		return err
	}
	limit("10,000 checks, peak memory while a day is merged", usage.peakMiB, "MiB", 60)

	for _, args := range [][]string{{"try", serviceID(checks - 1)}, {"doctor"}} {
		costs, err := b.measure(job{dir: dir, commands: [][]string{append([]string{b.program("probe")}, args...)}})
		if err != nil {
			return err
		}
		limit(args[0]+", with 10,000 services", costs[0].ms, "ms", 1000)
	}
	return nil
}

func (b *bench) probePunctuality(sites *targets) error {
	const checks = 100_000
	dir, err := b.probeWorkspace(map[string]string{config.File: sites.catalog(checks, time.Minute)})
	if err != nil {
		return err
	}
	usage, rows, err := b.runProbe(dir, func() error { return b.sleep(70 * time.Second) })
	if err != nil {
		return err
	}
	if len(rows) < checks {
		return fmt.Errorf("only %d checks were made", len(rows))
	}
	slices.SortFunc(rows, func(a, b measured.Row) int { return int(*a.Delay - *b.Delay) })
	limit("100,000 checks a minute, delay of the 99th percentile", float64(*rows[len(rows)*99/100].Delay), "ms", 50)
	fmt.Printf(lineFormat, "100,000 checks a minute, peak memory", figure(usage.peakMiB, "MiB"), "", "", "", "")
	return nil
}

func (b *bench) probeWorkspace(files map[string]string) (string, error) {
	dir := filepath.Join(b.Dir, "probe")
	return dir, errors.Join(os.RemoveAll(dir), writeFiles(dir, files))
}

// runProbe runs the daemon for as long as wait takes, and returns the rows that it wrote, which must all be up.
func (b *bench) runProbe(dir string, wait func() error) (usage daemonCost, rows []measured.Row, err error) {
	start := time.Now()
	if usage, err = b.runWhile(dir, []string{b.program("probe")}, wait); err != nil {
		return usage, nil, err
	}
	days, problems := store.Days(measured.Dir(dir, "main"))
	for _, day := range days {
		if start.Before(day.Start.AddDate(0, 0, 1)) {
			some, more := store.ReadDay[measured.Row](day)
			rows, problems = append(rows, some...), append(problems, more...)
		}
	}
	if i := slices.IndexFunc(rows, func(r measured.Row) bool { return r.Outcome != measured.Up }); i >= 0 {
		problems = append(problems, fmt.Errorf("a check was %s (%s)\n  hint: run this on an idle machine", rows[i].Outcome, rows[i].Cause))
	}
	return usage, rows, errors.Join(problems...)
}

// daemonCost is what a daemon took from start to stop.
type daemonCost struct{ cpuMicros, peakMiB float64 }

// runWhile runs a daemon during work. It trusts the roots in dir.
func (b *bench) runWhile(dir string, args []string, work func() error) (c daemonCost, err error) {
	var out bytes.Buffer
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &out
	cmd.Env = append(os.Environ(), "SSL_CERT_FILE="+filepath.Join(dir, "roots.pem"), "SSL_CERT_DIR="+dir+"/none")
	if err := cmd.Start(); err != nil {
		return c, err
	}
	err = work()
	// The peak that Wait reports would start at ours, with all our targets.
	status, unread := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, e := fmt.Sscan(peak, &c.peakMiB); e != nil {
		err = errors.Join(err, fmt.Errorf("cannot read its peak memory from /proc: %w", cmp.Or(unread, e)))
	}
	if err := errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
		return c, fmt.Errorf("%s: %w\n%.2000s", args[0], err, &out)
	}
	return daemonCost{float64((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Microseconds()), c.peakMiB / 1024}, nil
}

func (b *bench) sleep(d time.Duration) error {
	visit.Sleep(b.ctx, d)
	return b.ctx.Err()
}
