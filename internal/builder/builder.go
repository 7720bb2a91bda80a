// Package builder turns a workspace into a site, once or whenever it changes.
//
// Every build starts by looking at the workspace as it is: events from the file
// system and the clock only say when to look. A missed event therefore delays a
// page and never falsifies one.
package builder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"plumbline/internal/english"
	"plumbline/internal/input"
	"plumbline/internal/measured"
	"plumbline/internal/output"
	"plumbline/internal/publish"
	"plumbline/internal/reported"
)

// Options say what to build.
type Options struct {
	Workspace string
	Out       string    // relative to Workspace, unless absolute
	Now       time.Time // zero follows the clock
	Publish   Publishing
	Quiet     bool // report only what goes wrong
	Log       io.Writer
}

// Publishing says when the catalog's publish command may run.
type Publishing string

// The choices.
const (
	PublishAuto  Publishing = "auto" // after a change, as its intervals allow
	PublishNow   Publishing = "now"  // after the first build, changed or not; then as PublishAuto
	PublishNever Publishing = "never"
)

// Builder holds what one build can hand on to the next. Of its methods, only
// Health may be called while another runs.
type Builder struct {
	Options
	log      *log.Logger
	progress *progress
	command  publish.Command
	watching bool

	sources  *sources // the last good ones
	measured *measured.Log
	reported *reported.Log
	rendered *rendered // nil if the next build must render everything
	edition  publish.Edition

	shown  atomic.Pointer[shown]
	health atomic.Pointer[error]
}

// New loads a workspace's catalog, content and templates.
func New(o Options) (*Builder, error) {
	if !filepath.IsAbs(o.Out) {
		o.Out = filepath.Join(o.Workspace, o.Out)
	}
	out, err := filepath.Abs(o.Out)
	if err != nil {
		return nil, err
	}
	src, err := load(o.Workspace, o.Out)
	if err != nil {
		return nil, err
	}
	return &Builder{
		Options: o, sources: src, log: log.New(o.Log, "", 0), progress: newProgress(o.Log, o.Quiet),
		command:  publish.Command{Workspace: o.Workspace, Out: out, Log: o.Log},
		measured: measured.NewLog(o.Workspace), reported: reported.NewLog(o.Workspace),
	}, nil
}

// Once builds the site, and publishes it if that is due. Damaged data is named
// and left out, and makes it fail only once all the rest is done.
func (b *Builder) Once(ctx context.Context) error {
	b.progress.show()
	b.progress.step("waiting for another build into "+b.Out, 0)
	out, err := output.Begin(ctx, b.Out)
	if b.progress.clear(); err != nil {
		return err
	}
	defer out.Close()
	damage, err := b.build(ctx, out)
	for _, problem := range damage {
		b.log.Print(input.Printable(problem.Error()))
	}
	if err != nil {
		return err
	}
	if due, pending := b.publishDue(); pending && due.After(time.Now()) {
		b.note("not published: the next run may start at %s (--publish=now does not wait)", due.UTC().Format(time.RFC3339))
	} else if pending {
		err = b.publish(ctx)
	}
	return errors.Join(err, damageError(damage))
}

// build brings the output up to date with the data and the clock.
func (b *Builder) build(ctx context.Context, out *output.Pass) (damage []error, err error) {
	start, now := time.Now(), b.now()
	b.progress.show()
	defer b.progress.clear()

	changed, damage := b.read(now)
	previous := b.rendered
	if !previous.serves(b.sources, now) {
		previous = nil
	} else if len(changed) == 0 && now.Before(previous.until) && out.Keep(previous.shared) {
		return damage, nil
	}
	b.rendered = nil
	r, err := b.render(ctx, out, previous, changed, now)
	if err == nil && b.sources.cat.Publish.Data {
		err = b.writeData(ctx, out, r, previous == nil, damage)
	}
	if err != nil {
		return damage, err
	}
	result, err := out.Finish()
	if err != nil {
		return damage, err
	}
	b.rendered, b.edition = r, publish.Edition{Files: result.Digest, States: r.states()}
	b.shown.Store(&shown{base: b.sources.cat.Site.URL.Path, version: b.sources.version + b.edition.States})
	b.note("built %s into %s in %v: %d of %d files written, %d removed", english.Count(len(r.services), "service"),
		b.Out, time.Since(start).Round(time.Millisecond), result.Written, result.Files, result.Removed)
	return damage, nil
}

// writeData adds the finished days to the site. Rewriting them all without a service can take
// minutes, so under Watch its pages go first, and then each build does a few days and has r expire.
func (b *Builder) writeData(ctx context.Context, out *output.Pass, r *rendered, afresh bool, damage []error) error {
	b.progress.step("copying the finished days", 0)
	data := publish.Data{Workspace: b.Workspace, Catalog: b.sources.cat, Damage: damage, Now: r.at}
	if !b.watching {
		data.MaxRewrites = math.MaxInt64
	} else if !afresh {
		data.MaxRewrites = 2 * int64(runtime.GOMAXPROCS(0))
	}
	unfinished, err := data.Write(ctx, out)
	if unfinished {
		r.until = r.at
	}
	return err
}

// read takes in the new rows of both sources, and returns the services that they concern.
func (b *Builder) read(now time.Time) (changed map[string]bool, damage []error) {
	b.progress.step("reading data", 0)
	var reportedChanges map[string]bool
	var reportedDamage []error
	var wg sync.WaitGroup
	wg.Go(func() { reportedChanges, reportedDamage = b.reported.Update(b.sources.cat, now) })
	changed, damage = b.measured.Update(b.sources.cat, now)
	wg.Wait()
	maps.Copy(changed, reportedChanges)
	return changed, append(damage, reportedDamage...)
}

func (b *Builder) now() time.Time {
	if b.Now.IsZero() {
		return time.Now().UTC()
	}
	return b.Now.UTC()
}

// publishDue is when the last build may be published, if it is whole and the host lacks it.
func (b *Builder) publishDue() (due time.Time, pending bool) {
	settings := b.sources.cat.Publish
	switch {
	case b.Publish == PublishNever || b.rendered == nil || len(settings.Command) == 0:
		return time.Time{}, false
	case b.Publish == PublishNow:
		return time.Time{}, true
	}
	return b.command.Due(settings, b.edition)
}

// publish must be called while the output is held.
func (b *Builder) publish(ctx context.Context) error {
	start := time.Now()
	b.Publish = PublishAuto
	if err := b.command.Run(ctx, b.sources.cat.Publish, b.edition); err != nil {
		return err
	}
	b.note("published in %v", time.Since(start).Round(time.Millisecond))
	return nil
}

// note reports something that went well.
func (b *Builder) note(format string, args ...any) {
	if b.progress.clear(); !b.Quiet {
		b.log.Printf(format, args...)
	}
}

func damageError(damage []error) error {
	if len(damage) == 0 {
		return nil
	}
	return fmt.Errorf("%s in data/ cannot be read, and the site is built from the rest", english.Count(len(damage), "file"))
}
