package feed

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/input"
	"plumbline/internal/reported"
)

// Status prints a table of all feeds. It makes no request, and the daemon may be running.
func Status(out io.Writer, cat *config.Catalog, o Options) error {
	l, err := loadLedger(o)
	if err != nil {
		return err
	}
	wanted := map[reported.Address]int64{}
	for _, svc := range cat.Services {
		if svc.Feed != nil && len(svc.Feed.Components) > 0 {
			wanted[current(svc)] = l.get(svc.ID).Current.Reading
		}
	}
	glances, now := reported.Glances(o.Workspace, wanted, false), o.clock().Wall

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SERVICE\tSTATE\tLAST FETCH\tREVIEWED\tNEXT STEP")
	for i, svc := range slices.Concat(cat.Services, cat.OptedOut) {
		if svc.Feed == nil {
			continue
		}
		s := l.get(svc.ID)
		state, step := s.describe(cat, svc, now)
		if g := glances[current(svc)]; g != nil && state == reported.FeedOK {
			if missing := g.Judge(svc.Feed.Components, now).Missing; missing != nil {
				step = strings.TrimSuffix(missingHint(svc.ID, missing)+"; "+step, "; ")
			}
		}
		if i >= len(cat.Services) {
			state, step = reported.FeedStopped, "address blocked: a host that it checks has opted out"
		}
		last, reviewed := "never", "no"
		if s.Fetched != 0 {
			last = time.UnixMilli(s.Fetched).UTC().Format(time.RFC3339)
		}
		if svc.Feed.Reviewed != nil {
			reviewed = svc.Feed.Reviewed.Date.Format(time.DateOnly)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", svc.ID, state, last, reviewed, input.Printable(cmp.Or(step, "-")))
	}
	return table.Flush()
}

func current(svc *config.Service) reported.Address {
	return reported.Address{Service: svc.ID, Role: reported.Current}
}

// describe returns a feed's state, in the words of its page, and the operator's next step.
func (s *state) describe(cat *config.Catalog, svc *config.Service, now time.Time) (reported.FeedState, string) {
	a, feed := &s.Current, svc.Feed
	switch {
	case cat.HasOptedOut(feed.URL.Hostname()):
		return reported.FeedStopped, "address blocked: its host has opted out"
	case feed.Reviewed == nil:
		return reported.FeedUnreviewed, reviewHint(feed)
	case a.stopped() && a.Last.Role == reported.History:
		return reported.FeedStopped, "history: " + a.nextStep(svc.ID)
	case a.stopped():
	case a.Last.Time == 0 || a.Last.Outcome == reported.Resumed || !a.serves(feed.URL):
		return reported.FeedUnread, "it is fetched at its next turn, if the feed reader is running"
	case a.Last.Outcome != reported.Read:
	case now.Sub(time.UnixMilli(a.Last.Time)) > cat.Freshness(cat.Feeds.Interval):
		return reported.FeedStale, "see that the feed reader is running"
	case feed.History != nil && s.History.nextStep(svc.ID) != "":
		return reported.FeedOK, "history: " + s.History.nextStep(svc.ID)
	}
	return a.Last.Outcome.FeedState(), a.nextStep(svc.ID)
}
