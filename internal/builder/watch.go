package builder

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/input"
	"plumbline/internal/output"
)

const (
	rescanEvery = 5 * time.Second        // for file systems that send no events, and clocks that jump
	burstTime   = 10 * time.Millisecond  // lets the events of one commit or one save gather
	settleTime  = 100 * time.Millisecond // for which an edited file must stand still
)

// watch is the state of one call of Watch.
type watch struct {
	*Builder
	good       *sources // the last that were in force whole
	seen       string   // the version of the sources that was last tried
	editErr    error    // why that is not in force
	publishErr error    // of the last run
	said       map[string]bool
}

// Watch keeps the site up to date, and published, until ctx ends. Whatever goes
// wrong meanwhile is reported once, and the last good site stays up.
func (b *Builder) Watch(ctx context.Context) {
	b.log.SetFlags(log.Ldate | log.Ltime)
	wake := make(chan struct{}, 1)
	listen(ctx, b.Workspace, wake, func(err error) {
		b.log.Printf("cannot watch every folder (%v), so changes may take %v to show\n"+
			"  hint: on Linux, raise the fs.inotify limits with sysctl", err, rescanEvery)
	})
	b.watch(ctx, wake)
}

// watch looks at the workspace whenever wake or the clock says so.
func (b *Builder) watch(ctx context.Context, wake <-chan struct{}) {
	b.watching = true
	w := watch{Builder: b, good: b.sources, seen: b.sources.version}
	for ctx.Err() == nil {
		w.turn(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(w.idleTime()):
		case <-wake:
			time.Sleep(burstTime)
		}
		select {
		case <-wake: // the coming turn sees whatever this was about
		default:
		}
	}
}

// Health returns what is wrong under Watch, or nil.
func (b *Builder) Health() error {
	if err := b.health.Load(); err != nil {
		return *err
	}
	return errors.New("the first build has not finished")
}

// turn looks at the workspace once, and does whatever is due.
func (w *watch) turn(ctx context.Context) {
	edited := w.reload()
	damage, err := w.buildAndPublish(ctx)
	if err != nil && edited != nil {
		// Some mistakes in a template only show when a page is rendered.
		w.sources, w.editErr = w.good.within(edited.cat), err
		if damage, err = w.buildAndPublish(ctx); err != nil {
			w.sources, w.editErr = edited, nil // so the edit was not to blame
		}
	}
	if w.editErr == nil {
		w.good = w.sources
	}
	if ctx.Err() != nil {
		return
	}
	var editErr error
	if w.editErr != nil {
		editErr = fmt.Errorf("the last good site stays up until this is fixed:\n%w", w.editErr)
	}
	w.report(damage, editErr, err)
	w.health.Store(new(errors.Join(editErr, err, w.publishErr, damageError(damage))))
}

// reload puts edited sources in force and returns them, unless they are broken.
// Even then, a service that has left a sound catalog loses its pages, as its owner was promised.
func (w *watch) reload() *sources {
	version := sourceVersion(w.Workspace)
	if version == w.seen {
		return nil
	}
	// Half a catalog may be valid, and would take down the other half's pages.
	if time.Sleep(settleTime); sourceVersion(w.Workspace) != version {
		return nil
	}
	src, err := load(w.Workspace, w.Out)
	if w.seen, w.editErr = version, err; err == nil {
		w.sources = src
	} else if cat, err := config.Load(w.Workspace); err == nil {
		w.sources = w.good.within(cat)
	}
	return src
}

func (w *watch) buildAndPublish(ctx context.Context) (damage []error, err error) {
	out, err := output.Begin(ctx, w.Out)
	if err != nil {
		w.rendered = nil
		return nil, err
	}
	defer out.Close()
	damage, err = w.build(ctx, out)
	if due, pending := w.publishDue(); !pending {
		w.publishErr = nil
	} else if !due.After(time.Now()) {
		if w.publishErr = w.publish(ctx); w.publishErr != nil && ctx.Err() == nil {
			w.log.Printf("%v; it will be tried again", w.publishErr)
		}
	}
	return damage, err
}

// report logs the problems that the last turn did not have.
func (w *watch) report(damage []error, others ...error) {
	said := map[string]bool{}
	say := func(text string) {
		if said[text] = true; !w.said[text] {
			w.log.Print(text)
		}
	}
	for _, err := range damage {
		say(input.Printable(err.Error()))
	}
	for _, err := range others {
		if err != nil {
			say(err.Error())
		}
	}
	w.said = said
}

// idleTime is how long until something falls due by the clock alone.
func (w *watch) idleTime() time.Duration {
	idle := rescanEvery
	if w.rendered != nil && w.Now.IsZero() {
		idle = min(idle, time.Until(w.rendered.until))
	}
	if due, pending := w.publishDue(); pending {
		idle = min(idle, time.Until(due))
	}
	return max(idle, burstTime)
}
