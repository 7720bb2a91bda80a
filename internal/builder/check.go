package builder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumbline/internal/english"
	"plumbline/internal/input"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
	"plumbline/internal/store"
)

// Summary says in one line what the sound sources hold.
func (b *Builder) Summary() string {
	cat := b.sources.cat
	var checks, feeds, unreviewed int
	for _, svc := range cat.Services {
		checks += len(svc.Checks)
		if svc.Feed != nil {
			if feeds++; svc.Feed.Reviewed == nil {
				unreviewed++
			}
		}
	}
	unread := ""
	if unreviewed > 0 {
		unread = fmt.Sprintf(" (%d not read until reviewed)", unreviewed)
	}
	return fmt.Sprintf("%s, %s, %s%s, %s, %s", english.Count(len(cat.Services), "service"), english.Count(checks, "check"), english.Count(feeds, "feed"), unread,
		english.Count(len(cat.Regions), "region"), english.Count(len(b.sources.content.Notices), "notice"))
}

// Verify names every data file that a build would leave out, and decodes all
// of the others too, whatever the cache says of them.
func (b *Builder) Verify(ctx context.Context) error {
	b.progress.show()
	defer b.progress.clear()
	var days []store.Day
	for _, table := range append(measured.Tables(b.Workspace), reported.FetchesDir(b.Workspace), reported.ReadingsDir(b.Workspace)) {
		found, _ := store.Days(table) // read names the strays
		days = append(days, found...)
	}
	_, damage := b.read(b.now())
	b.progress.step("verifying data", len(days))
	found := make([][]error, len(days))
	if err := b.inParallel(ctx, len(days), func(i int) error { found[i] = store.Verify(days[i]); return nil }); err != nil {
		return err
	}
	var lines []string
	for _, problem := range append(damage, slices.Concat(found...)...) {
		lines = append(lines, input.Printable(problem.Error()))
	}
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines)
	return errors.New(strings.Join(slices.Compact(lines), "\n"))
}
