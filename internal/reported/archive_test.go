package reported

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"plumbline/internal/feed/format"
	"plumbline/internal/store"
)

const minutesADay = 24 * 60

// ramble records a feed, fetched every five days, whose incidents open, are edited, close and vanish at random.
func (v *vendor) ramble(random *rand.Rand, days int) {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	var listed, past []format.Event
	var fetches []Fetch
	var items []Item
	overall, api := "none", "operational"
	for at := 0; at < days*minutesADay; at += 5 * minutesADay {
		switch random.IntN(12) {
		case 0, 1:
			listed = append(listed, format.Event{ID: fmt.Sprint(at), Title: "Errors", Status: status("minor"), Phase: format.Open, Started: minute(at)})
		case 2:
			overall, api = pick("none", "major"), pick("operational", "major_outage")
		case 3, 4, 5:
			if len(listed) > 0 {
				e := &listed[random.IntN(len(listed))]
				e.Title, e.Updates = pick("Errors", "Delays"), append(e.Updates, format.Update{ID: fmt.Sprint(at), Time: minute(at), Body: "More"})
			}
		case 6:
			if len(listed) > 0 {
				if listed[0].Phase = format.Closed; random.IntN(2) == 0 {
					past = append(past[len(past)/3:], listed[0])
				}
				listed = listed[1:]
			}
		case 7:
			fetches = append(fetches, Fetch{Time: minute(at).UnixMilli(), Service: "acme", Role: Current, Outcome: Unreadable, Cause: CauseHTML})
			continue
		}
		reading := summary(overall, listed...)
		reading.Components = []format.Component{{ID: "a", Name: "API", Status: status(api)}}
		fetch, changes := v.current.Record(minute(at), &reading)
		_, more := v.history.Record(minute(at+1), &format.Reading{Format: "statuspage-incidents", Incidents: past})
		fetches, items = append(fetches, fetch), slices.Concat(items, changes, more)
	}
	if err := store.WriteDay(ReadingsDir(v.workspace), items); err != nil {
		v.Fatal(err)
	}
	v.fetched(fetches...)
}

// unarchived judges the feed from all of its rows at once.
func (v *vendor) unarchived(now time.Time) *Service {
	var all folders
	all.fetches, _ = store.Days(FetchesDir(v.workspace))
	all.readings, _ = store.Days(ReadingsDir(v.workspace))
	all, _ = all.cut(now.Add(time.Nanosecond))
	rows, r, chosen := new(days), new(replay), v.cat.Services[0].Feed.Components
	rows.update(all, now.UnixMilli(), "", map[string]bool{})
	r.play(rows, "acme", chosen, v.cat.Site.StaleAfter.Milliseconds(), now.UnixMilli())
	return r.finish(chosen, now)
}

func TestTheArchiveChangesNoReport(t *testing.T) {
	for seed := range uint64(4) {
		v := newVendor(t)
		v.ramble(rand.New(rand.NewPCG(seed, 0)), 330)
		for i, day := range []int{150, 260, 325, 325, 325, 500, 200} {
			// The catalog changes under the cache, too.
			v.cat.Services[0].Feed.Components = [][]string{nil, {"API"}}[i/3%2]
			v.cat.Site.StaleAfter = []time.Duration{7 * 24 * time.Hour, time.Hour}[i/4%2]
			got, _ := json.MarshalIndent(v.report(day*minutesADay), "", " ")
			want, _ := json.MarshalIndent(v.unarchived(minute(day*minutesADay)), "", " ")
			if string(got) != string(want) || len(v.watching.archive.feeds) != 1 {
				t.Fatalf("seed %d, day %d: got %s\nwant %s", seed, day, got, want)
			}
		}
	}
}

func TestALevelKeepsItsStartAcrossTheArchive(t *testing.T) {
	v := newVendor(t)
	v.cat.Site.StaleAfter = 7 * 24 * time.Hour
	v.says(0, summary("minor"))
	var fetches []Fetch
	for day := 5; day <= 200; day += 5 {
		fetches = append(fetches, v.current.Unchanged(minute(day*minutesADay), 304))
	}
	v.fetched(fetches...)
	if s := v.want(200*minutesADay, FeedOK, LevelDegraded); s.Since != minute(0) {
		t.Errorf("degraded since %v", s.Since)
	}

	// Damage is noticed however old the file is.
	files, _ := filepath.Glob(filepath.Join(ReadingsDir(v.workspace), "*", "*"))
	if err := os.Truncate(files[0], 99); err != nil {
		t.Fatal(err)
	}
	for _, log := range []*Log{v.watching, NewLog(v.workspace), NewLog(v.workspace)} {
		changed, problems := log.Update(v.cat, minute(200*minutesADay))
		s := log.Service(v.cat.Services[0], minute(200*minutesADay))
		if !changed["acme"] || len(problems) != 1 || !strings.Contains(problems[0].Error(), files[0]) || s.Cause != CauseDamage {
			t.Errorf("got %v, %v and %+v", changed, problems, s)
		}
	}
}

func TestTheArchiveForgetsWhatNoPageShows(t *testing.T) {
	v := newVendor(t)
	v.says(0, summary("minor", incident("Errors", "minor", format.Open)))
	v.says(1, summary("none"))
	v.says(130*minutesADay, summary("none"))
	for day, want := range map[int]int{150: 1, 300: 0} {
		if v.report(day * minutesADay); len(v.watching.archive.resume("acme").Events.Order) != want {
			t.Errorf("on day %d, it should hold %d incidents", day, want)
		}
	}
}
