package builder

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"plumbline/internal/measured"
	"plumbline/internal/store"
	"plumbline/internal/testkit"
)

const catalog = `
site: {url: "https://status.example.org/", stale_after: 7m}
bot: {contact: bots@example.org}
services:
  - {id: acme, url: "https://acme.example/"}
  - {id: other, url: "https://other.example/"}
`

// watched is a workspace under a watch that gets no events, as on a network file system.
type watched struct {
	*testing.T
	dir string
}

// watchFrom runs test in a bubble, from some time after a midnight.
func watchFrom(t *testing.T, after time.Duration, files map[string]string, test func(watched)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(after)
		w := watched{t, testkit.Workspace(t, files)}
		b, err := New(Options{Workspace: w.dir, Out: "public", Publish: PublishAuto, Log: io.Discard})
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		go b.watch(ctx, nil)
		defer synctest.Wait()
		defer stop()
		synctest.Wait()
		test(w)
	})
}

func (w watched) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// measure adds a row, and lets the next rescan find it.
func (w watched) measure(service string, outcome measured.Outcome) {
	row := measured.Row{Time: time.Now().UnixMilli(), Service: service, Check: "main", Outcome: outcome, Interval: 60}
	if err := store.WriteDay(measured.Dir(w.dir, "main"), []measured.Row{row}); err != nil {
		w.Fatal(err)
	}
	w.pass(rescanEvery)
}

func (w watched) read(name string) string {
	body, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(body)
}

type page struct {
	State      string
	ValidUntil time.Time `json:"valid_until"`
	Checks     []struct{ Days []struct{ Day string } }
}

func (w watched) expect(service, state string) (p page) {
	w.Helper()
	if err := json.Unmarshal([]byte(w.read("public/measured/"+service+"/index.json")), &p); err != nil || p.State != state {
		w.Fatalf("at %v, %s is %q, want %q (%v)", time.Now().UTC(), service, p.State, state, err)
	}
	return p
}

func TestADeadProbeTurnsItsPagesUnknownOnTime(t *testing.T) {
	watchFrom(t, time.Hour+1500*time.Millisecond, map[string]string{"plumbline.yaml": catalog}, func(w watched) {
		w.measure("acme", measured.Up)
		w.pass(time.Until(w.expect("acme", "up").ValidUntil) - time.Second)
		w.expect("acme", "up")
		w.pass(2 * time.Second)
		w.expect("acme", "unknown")
	})
}

func TestMidnightStartsANewDay(t *testing.T) {
	watchFrom(t, 24*time.Hour-62*time.Second, map[string]string{"plumbline.yaml": catalog}, func(w watched) {
		w.measure("acme", measured.Up)
		w.pass(57*time.Second + burstTime)
		if days := w.expect("acme", "up").Checks[0].Days; days[len(days)-1].Day != "2000-01-02" {
			t.Errorf("the last day is %v", days[len(days)-1])
		}
	})
}

func TestOnlyServicesWithNewsAreRenderedAgain(t *testing.T) {
	watchFrom(t, time.Hour, map[string]string{"plumbline.yaml": catalog}, func(w watched) {
		for _, name := range []string{"index.html", "services/other/index.html"} {
			testkit.WriteFile(w.T, filepath.Join(w.dir, "public", name), "untouched")
		}
		w.pass(time.Minute)
		if w.read("public/index.html") != "untouched" {
			t.Error("a build ran with nothing new")
		}
		w.measure("acme", measured.Down)
		w.expect("acme", "failing")
		if w.read("public/index.html") == "untouched" || w.read("public/services/other/index.html") != "untouched" {
			t.Error("want a new index, and the other service left alone")
		}
		w.pass(refreshEvery)
		if w.read("public/services/other/index.html") == "untouched" {
			t.Error("the other service's figures were never refreshed")
		}
	})
}

func TestABrokenEditKeepsUpNoPageOfAServiceThatHasLeft(t *testing.T) {
	for name, broken := range map[string]string{"content/help.md": "[a link](/nowhere)", "site/templates/page.html": "{{.NoSuchField}}"} {
		watchFrom(t, time.Hour, map[string]string{"plumbline.yaml": catalog}, func(w watched) {
			save := func(name, text string) {
				testkit.WriteFile(w.T, filepath.Join(w.dir, name), text)
				w.pass(rescanEvery + settleTime)
			}
			save(name, broken)
			save("plumbline.yaml", catalog+"network: {opted_out: [other.example]}")
			if w.read("public/services/other/index.html") != "" || strings.Contains(w.read("public/index.html")+w.read("public/sitemap.xml"), "other/") {
				t.Errorf("with a broken %s, the service is still on the site", name)
			}
			w.measure("acme", measured.Up)
			w.expect("acme", "up")
			save("plumbline.yaml", catalog)
			w.expect("other", "unknown")
		})
	}
}

func TestPagesDoNotWaitForThePublishedDaysToBeRewritten(t *testing.T) {
	const published, days = catalog + "publish: {data: true}\n", 9
	watchFrom(t, days*24*time.Hour+time.Hour, map[string]string{"plumbline.yaml": published}, func(w watched) {
		var rows []measured.Row
		for day := range days {
			rows = append(rows, measured.Row{Time: time.Now().AddDate(0, 0, -1-day).UnixMilli(), Service: "other", Check: "main", Outcome: measured.Up})
		}
		if err := store.WriteDay(measured.Dir(w.dir, "main"), rows); err != nil {
			t.Fatal(err)
		}
		w.pass(rescanEvery)
		testkit.WriteFile(t, filepath.Join(w.dir, "plumbline.yaml"), published+"network: {opted_out: [other.example]}")
		w.pass(rescanEvery + settleTime)
		if listed := strings.Count(w.read("public/data/index.txt"), "\n"); w.read("public/services/other/index.html") != "" || listed != days {
			t.Errorf("want the pages gone while all days are still listed, and %d are", listed)
		}
		w.pass(days * burstTime)
		if left, _ := filepath.Glob(filepath.Join(w.dir, "public/data/measured/*")); len(left) > 0 || w.read("public/data/index.txt") != "" {
			t.Errorf("its rows are still published in %v", left)
		}
	})
}

func TestAChangeOfStateIsPublishedSooner(t *testing.T) {
	files := map[string]string{"plumbline.yaml": catalog + "publish: {command: [sh, -c, 'echo >>runs'], interval: 4m, change_interval: 21s}"}
	watchFrom(t, time.Hour, files, func(w watched) {
		expectRuns := func(second, want int) {
			t.Helper()
			w.pass(time.Until(time.Now().Truncate(time.Hour).Add(time.Duration(second) * time.Second)))
			if got := strings.Count(w.read("runs"), "\n"); got != want {
				t.Errorf("%d runs after %d s, want %d", got, second, want)
			}
		}
		w.measure("acme", measured.Up)
		expectRuns(20, 1)
		expectRuns(22, 2)
		expectRuns(60, 2)
		w.measure("acme", measured.Up)
		expectRuns(260, 2)
		expectRuns(262, 3)
	})
}

func TestPagesFromTheFutureAreNotKeptWhenTheClockIsSetBack(t *testing.T) {
	src, at := &sources{}, time.Date(2027, 1, 2, 3, 1, 0, 0, time.UTC)
	r := &rendered{sources: src, at: at}
	if !r.serves(src, at.Add(time.Second)) || r.serves(src, at.Add(-time.Second)) {
		t.Error("want pages kept a second later, but not a second earlier")
	}
}
