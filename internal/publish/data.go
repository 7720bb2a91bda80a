package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/output"
	"plumbline/internal/store"
)

// checkID is a service's id and a check's.
type checkID [2]string

// intervals holds the catalog's checks, each with its interval in seconds.
type intervals map[checkID]int32

// export is one region's finished day as it was last published.
type export struct {
	Checks map[checkID]int32 // every check with rows, and its interval; zero if it was left out
	Files  []output.File     // none if no row was kept
}

// Data is the measurements that a site publishes, as of one build.
type Data struct {
	Workspace string
	Catalog   *config.Catalog
	Damage    []error // names the files that the pages left out
	Now       time.Time

	// MaxRewrites limits the days that are written again for an edit of the catalog.
	MaxRewrites int64
	rewrites    atomic.Int64
}

// Write adds to the site each region's finished days, with only the rows of the
// checks in the catalog, and data/index.txt, which lists them. It reports
// whether it left days as they were, for a later build to rewrite.
func (d *Data) Write(ctx context.Context, out *output.Pass) (unfinished bool, err error) {
	checks := intervals{}
	for _, svc := range d.Catalog.Services {
		for _, c := range svc.Checks {
			checks[checkID{svc.ID, c.ID}] = int32(c.Interval / time.Second)
		}
	}
	var days []store.Day
	for _, table := range measured.Tables(d.Workspace) {
		all, _ := store.Days(table)
		days = append(days, slices.DeleteFunc(all, func(day store.Day) bool { return day.Start.AddDate(0, 0, 1).After(d.Now) })...)
	}
	exports := make([]export, len(days))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, day := range days {
		g.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				exports[i], err = d.writeDay(out, day, checks)
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return false, err
	}
	var index strings.Builder
	for _, e := range exports {
		for _, f := range e.Files {
			fmt.Fprintln(&index, strings.TrimPrefix(f.Path, "data/"))
		}
		unfinished = unfinished || !checks.agree(e.Checks)
	}
	_, err = out.Write(func(emit output.Emit) error { return emit("data/index.txt", []byte(index.String())) })
	return unfinished, err
}

// writeDay exports a day, unless the cache shows that the output already has it.
func (d *Data) writeDay(out *output.Pass, day store.Day, in intervals) (e export, err error) {
	region, date := filepath.Base(filepath.Dir(day.Dir)), filepath.Base(day.Dir)
	cache, stamp := filepath.Join(d.Workspace, ".cache", "published", region, date), store.StampOf([]string{day.Dir}, "")
	_, cached := store.LoadSummary(cache, stamp, &e)
	if cached && (in.agree(e.Checks) || d.rewrites.Add(1) > d.MaxRewrites) && out.Holds(e.Files) && out.Keep(e.Files) {
		return e, nil
	}
	e = export{Checks: intervals{}}
	var problems []error
	body := in.asItLies(day, e.Checks)
	if body == nil || concerns(d.Damage, day) {
		body, problems = in.filtered(day, d.Damage, e.Checks)
	}
	if slices.Max(slices.AppendSeq([]int32{0}, maps.Values(e.Checks))) > 0 {
		e.Files, err = out.Write(func(emit output.Emit) error {
			return emit("data/measured/"+region+"/"+date+"/rows.parquet", body)
		})
	}
	if err == nil && len(problems) == 0 {
		store.SaveSummary(cache, stamp, e)
	}
	return e, err
}

// asItLies returns a day's file if it is the only one, is ours, and has no row
// to leave out. That is the usual case, and far quicker than filtered.
// Both note in seen each check that they meet.
func (in intervals) asItLies(day store.Day, seen intervals) (body []byte) {
	service, check := &store.Column{Name: "service", Kind: store.Text}, &store.Column{Name: "check_id", Kind: store.Text}
	files, fit := 0, true
	problems := new(store.Tail).Read([]string{day.Dir}, func() { fit = false }, func(r *store.Reader) (err error) {
		if files++; files > 1 || !r.Ours() {
			fit = false
			return nil
		}
		body, err = os.ReadFile(r.Path())
		return cmp.Or(err, r.Scan([]*store.Column{service, check}, func(rows int) error {
			for i := 0; i < rows; i = check.RunEnd(i, service.RunEnd(i, rows)) {
				id := checkID{service.Text(i), check.Text(i)}
				seen[id], fit = in[id], fit && in[id] != 0
			}
			return nil
		}))
	})
	if !fit || len(problems) > 0 {
		return nil
	}
	return body
}

func (in intervals) filtered(day store.Day, damage []error, seen intervals) (body []byte, problems []error) {
	return store.Export(day, damage, func(row *measured.Row) bool {
		id := checkID{row.Service, row.Check}
		seen[id] = in[id]
		if row.Interval <= 0 {
			row.Interval = in[id]
		}
		return in[id] != 0
	})
}

func concerns(damage []error, day store.Day) bool {
	return slices.ContainsFunc(damage, func(problem error) bool {
		bad, ok := errors.AsType[*store.FileError](problem)
		return ok && filepath.Dir(bad.Path()) == day.Dir
	})
}

// agree reports whether the catalog still treats some checks as it did.
func (in intervals) agree(before intervals) bool {
	for id, interval := range before {
		if in[id] != interval {
			return false
		}
	}
	return true
}
