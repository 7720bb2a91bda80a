package site_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/prose"
	"plumbline/internal/reported"
	"plumbline/internal/store"
	"plumbline/internal/testkit"
	"plumbline/site"
)

const day = 24 * time.Hour

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

const settings = `
site: {title: Example Status, url: "https://status.example.org/status/"}
bot: {name: ExampleBot, contact: bots@example.org}
regions: [{id: eu, name: Europe}, {id: us, name: North America}, {id: ap, name: Asia}]
`

// service is a catalog line for a service with a check, a feed or both.
func service(id string, check, feed bool) string {
	line := fmt.Sprintf("  - {id: %s, name: %s", id, strings.ToUpper(id[:1])+id[1:])
	if check {
		line += fmt.Sprintf(`, url: "https://%s.example.com/health"`, id)
	}
	if feed {
		line += fmt.Sprintf(`, feed: {url: "https://status.%[1]s.example.com/feed", reviewed: {by: ops, date: 2026-01-01, host: status.%[1]s.example.com}}`, id)
	}
	return line + "}\n"
}

var acme = settings + "services:\n" + service("acme", true, true)

// world is a workspace in the making. Its measurements go through the real log.
type world struct {
	testing.TB
	dir     string
	rows    map[string][]measured.Row // by region
	reports map[string]*reported.Service
}

// newWorld takes the catalog, then the name and text of each other file.
func newWorld(t testing.TB, catalog string, files ...string) *world {
	all := map[string]string{config.File: catalog}
	for i := 0; i < len(files); i += 2 {
		all[files[i]] = files[i+1]
	}
	return &world{t, testkit.Workspace(t, all), map[string][]measured.Row{}, map[string]*reported.Service{}}
}

// measure adds a row from each region for every interval in a span. The check is "service" or "service/check".
func (w *world) measure(check string, from, to time.Time, interval time.Duration, outcome measured.Outcome, regions ...string) {
	id, checkID, named := strings.Cut(check, "/")
	if !named {
		checkID = "main"
	}
	if len(regions) == 0 {
		regions = []string{"eu", "us", "ap"}
	}
	noise := rand.New(rand.NewPCG(uint64(from.Unix()), 0))
	for i, region := range regions {
		for t := from; t.Before(to); t = t.Add(interval) {
			row := measured.Row{Time: t.UnixMilli(), Service: id, Check: checkID, Outcome: outcome, Interval: int32(interval.Seconds())}
			switch outcome {
			case measured.Down:
				row.Cause, row.Status = measured.CauseStatus, new(int32(503))
			case measured.Refused:
				row.Cause, row.Status = measured.CauseStatus, new(int32(403))
			case measured.Blocked:
				row.Cause = measured.CauseAddress
			default:
				wait := int32(40*(i+1)) + int32(noise.ExpFloat64()*60)
				row.Status, row.Total, row.DNS, row.Connect, row.TLS, row.Wait = new(int32(200)), new(wait+50), new(int32(5)), new(int32(15)), new(int32(25)), &wait
				row.CertExpires = noon.Add(60 * day).UnixMilli()
			}
			w.rows[region] = append(w.rows[region], row)
		}
	}
}

// minutes adds rounds of a minute that end at noon: u is up, s slow, d down, r refused, b blocked and . missing.
func (w *world) minutes(check, letters string, regions ...string) {
	outcomes := map[rune]measured.Outcome{'u': measured.Up, 's': measured.Slow, 'd': measured.Down, 'r': measured.Refused, 'b': measured.Blocked}
	for i, letter := range letters {
		if t := noon.Add(time.Duration(i-len(letters)+1) * time.Minute); letter != '.' {
			w.measure(check, t, t.Add(time.Minute), time.Minute, outcomes[letter], regions...)
		}
	}
}

// saying is a feed that has had one level for a month, fetched each minute up to noon.
func saying(level reported.Level, words string) *reported.Service {
	from, allClear := noon.Add(-30*day), level == reported.LevelOperational
	r := &reported.Service{
		Feed: reported.FeedOK, AsOf: noon, Expires: noon.Add(10 * time.Minute), Level: level, Since: from, Basis: reported.BasisOverall, Words: words,
		Timeline: []reported.Stretch{{From: from, To: noon, Level: level, Words: words, AllClear: allClear}},
	}
	if allClear {
		r.AllClear = reported.Runs{{First: from.UnixMilli(), Last: noon.UnixMilli(), Count: 30*24*60 + 1, Step: 60_000}}
	}
	return r
}

// inputs is a loaded world.
type inputs struct {
	cat      *config.Catalog
	content  *prose.Content
	site     *site.Site
	measured []*measured.Service
	reported []*reported.Service
}

func (w *world) load(now time.Time) (in inputs, err error) {
	for region, rows := range w.rows {
		w.must(store.WriteDay(measured.Dir(w.dir, region), rows))
	}
	clear(w.rows)
	in.cat, err = config.Load(w.dir)
	w.must(err)
	in.content, err = prose.Load(w.dir, in.cat)
	w.must(err)
	log := measured.NewLog(w.dir)
	_, problems := log.Update(in.cat, now)
	w.must(errors.Join(problems...))
	for _, svc := range in.cat.Services {
		var m *measured.Service
		if len(svc.Checks) > 0 {
			m = log.Service(svc, in.content.Maintenance(svc.ID), now)
		}
		unread := &reported.Service{Feed: reported.FeedUnread, Level: reported.LevelUnknown}
		in.measured, in.reported = append(in.measured, m), append(in.reported, cmp.Or(w.reports[svc.ID], unread))
	}
	in.site, err = site.New(w.dir, in.cat, in.content)
	return in, err
}

func (w *world) tryRender(now time.Time) (output, error) {
	in, err := w.load(now)
	if err != nil {
		return nil, err
	}
	out, build := output{}, in.site.At(now)
	emit := func(path string, body []byte) error {
		if _, again := out[path]; again {
			return fmt.Errorf("%s came twice", path)
		}
		out[path] = string(body)
		return nil
	}
	sums := make([]*site.Summary, len(in.cat.Services))
	for i, svc := range in.cat.Services {
		if sums[i], err = build.Service(svc, in.measured[i], in.reported[i], emit); err != nil {
			return nil, err
		}
	}
	docs, files := in.content.Render(now, nil)
	for _, f := range files {
		out[f.Path] = string(f.Body)
	}
	return out, build.Shared(sums, docs, emit)
}

func (w *world) render(now time.Time) output {
	w.Helper()
	out, err := w.tryRender(now)
	w.must(err)
	return out
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// history gives a service a past with noise, outages, single failures, refusals, a gap and incidents.
func (w *world) history(id string, length time.Duration) {
	const interval = 20 * time.Minute
	r := saying(reported.LevelOperational, "All Systems Operational")
	calm, from := r.Timeline[0], noon.Add(-length)
	r.Timeline, r.AllClear[0].First = nil, from.UnixMilli()
	for n := 0; from.Before(noon.Add(-3 * day)); n++ {
		trouble := from.Add(70 * time.Hour)
		w.measure(id, from, trouble, interval, measured.Up)
		end := trouble.Add(time.Duration(1+n%4) * interval)
		if n%9 != 8 {
			w.measure(id, trouble, end, interval, []measured.Outcome{measured.Down, measured.Down, measured.Down, measured.Slow, measured.Refused}[n%5])
		}
		calm.From, calm.To = from, end
		if n%2 == 0 {
			calm.To = from.Add(60 * time.Hour)
		}
		r.Timeline = append(r.Timeline, calm)
		if n%2 == 0 {
			r.Timeline = append(r.Timeline, reported.Stretch{From: calm.To, To: end, Level: reported.LevelDegraded, Words: "Partially Degraded Service"})
			r.Incidents = slices.Insert(r.Incidents, 0, incident(fmt.Sprint("i", n), fmt.Sprintf("Elevated errors in zone %d", n), calm.To, end))
		}
		from = end
	}
	w.measure(id, from, noon.Add(time.Second), interval, measured.Up)
	calm.From, calm.To = from, noon
	r.Timeline = append(r.Timeline, calm)
	for i := range 8 {
		r.Components = append(r.Components, reported.Component{ID: fmt.Sprint("c", i), Name: fmt.Sprint("Part ", i), Level: reported.LevelOperational, Words: "operational"})
	}
	w.reports[id] = r
}

func incident(id, title string, from, to time.Time) reported.Event {
	return reported.Event{
		ID: id, Title: title, URL: "https://status.acme.example.com/incidents/" + id, Words: "resolved", Impact: "minor", Level: reported.LevelDegraded,
		Resolved: true, Started: from, Ended: to, FirstSeen: from.Add(time.Minute), SeenResolved: to.Add(time.Minute),
		Updates: []reported.Update{
			{Words: "resolved", Body: "A fix is in place and error rates are back to normal.", Time: to, FirstSeen: to.Add(time.Minute)},
			{Words: "investigating", Body: "Some requests are failing, and we are looking into it.", Time: from, FirstSeen: from.Add(time.Minute)},
		},
	}
}

// varied has every kind of service, and most states.
func varied(t testing.TB) *world {
	catalog := acme + service("down", true, true) + service("checked", true, false) + service("quoted", false, true) + service("new", true, true) +
		service("slow", true, true) + service("shy", true, false) +
		"  - {id: two, group: Ours, own: true, checks: [{id: api, url: 'https://a.example.com/'}, {id: db, url: 'tcp://b.example.com:5432'}]}\n"
	w := newWorld(t, catalog,
		"content/notices/move.md", "---\ntitle: Database move\nkind: maintenance\nservices: [two]\nfrom: 2027-01-03T02:00:00Z\nto: 2027-01-03T04:00:00Z\n---\nSee the [method](/method/).\n",
		"content/notices/old.md", "---\ntitle: A wrong figure\nkind: correction\nservices: [acme]\nfrom: 2026-12-01T02:00:00Z\n---\nIt is right now.\n")
	w.history("acme", 16*day)
	w.minutes("down", "uuduuudddd")
	w.minutes("checked", "uuuu")
	w.minutes("slow", "uuuuss")
	w.minutes("shy", "uurr")
	w.minutes("two/api", "uuuu")
	w.minutes("two/db", "uuuu", "eu", "us")
	w.minutes("two/db", "dddd", "ap")
	w.reports["down"] = saying(reported.LevelOperational, "All Systems Operational")
	w.reports["slow"] = saying(reported.LevelDegraded, "Minor Service Outage")
	open := incident("long", "Delayed webhooks", noon.Add(-100*day), noon)
	open.Open, open.Resolved, open.Ended, open.SeenResolved = true, false, time.Time{}, time.Time{}
	open.Edits = []reported.Edit{{Seen: noon.Add(-day), Field: "title", From: "Lost webhooks", To: "Delayed webhooks"}}
	w.reports["slow"].Incidents = []reported.Event{open}
	w.reports["quoted"] = &reported.Service{
		Feed: reported.FeedOK, AsOf: noon, Expires: noon.Add(10 * time.Minute), Level: reported.LevelUnknown,
		Posts: []reported.Post{{ID: "p", Title: "Network work is done", Body: "All is back.", Time: noon.Add(-day), FirstSeen: noon.Add(-day)}},
	}
	return w
}
