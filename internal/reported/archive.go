package reported

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"plumbline/internal/config"
	"plumbline/internal/store"
)

// archive stands in for the rows of old months with the point that each feed
// had reached by their end. So a longer history takes no more memory and, with
// the cache, next to no more time.
type archive struct {
	stamp    store.Stamp
	feeds    map[string]checkpoint // by service
	problems []error
}

type checkpoint struct {
	Chosen []string // the components that it was judged by
	Replay []byte   // encoded, so that each use has a copy of its own
}

// resume returns a feed as the archive leaves it.
func (a *archive) resume(service string) *replay {
	r := new(replay)
	if c, ok := a.feeds[service]; ok {
		mustGob(gob.NewDecoder(bytes.NewReader(c.Replay)).Decode(r))
	}
	return r
}

// update makes the archive that of some months, and notes the services that changed.
func (a *archive) update(old folders, cat *config.Catalog, freshness int64, cache string, changed map[string]bool) {
	var dirs []string
	for _, day := range slices.Concat(old.fetches, old.readings) {
		dirs = append(dirs, day.Dir)
	}
	chosen := map[string][]string{}
	for _, svc := range cat.Services {
		if svc.Feed != nil {
			chosen[svc.ID] = svc.Feed.Components
		}
	}
	stamp := store.StampOf(dirs, fmt.Sprint(freshness))
	if stamp == a.stamp && a.fits(chosen) {
		return
	}
	*a = archive{stamp: stamp}
	path := filepath.Join(cache, "archive")
	if _, cached := store.LoadSummary(path, stamp, &a.feeds); len(dirs) > 0 && (!cached || !a.fits(chosen)) {
		if a.read(old, chosen, freshness); a.problems == nil {
			store.SaveSummary(path, stamp, a.feeds)
		}
		for _, day := range old.fetches {
			_ = os.Remove(filepath.Join(cache, filepath.Base(day.Dir))) // if the day had a summary of its own
		}
	}
	for id := range chosen {
		changed[id] = true
	}
}

func (a *archive) fits(chosen map[string][]string) bool {
	for id, components := range chosen {
		if c, ok := a.feeds[id]; ok && !slices.Equal(c.Chosen, components) {
			return false
		}
	}
	return true
}

// read plays the rows a month at a time, those of services that the catalog lacks too.
func (a *archive) read(rest folders, chosen map[string][]string, freshness int64) {
	replays := map[string]*replay{}
	for len(rest.fetches)+len(rest.readings) > 0 {
		var month folders
		var rows days
		end, services := monthOf(rest.start()).AddDate(0, 1, 0), map[string]bool{}
		month, rest = rest.cut(end)
		a.problems = append(a.problems, rows.update(month, end.UnixMilli(), "", services)...)
		for id := range services {
			if replays[id] == nil {
				replays[id] = new(replay)
			}
			replays[id].play(&rows, id, chosen[id], freshness, end.UnixMilli())
			replays[id].prune(end.UnixMilli())
		}
	}
	a.feeds = map[string]checkpoint{}
	for id, r := range replays {
		var b bytes.Buffer
		mustGob(gob.NewEncoder(&b).Encode(r))
		a.feeds[id] = checkpoint{chosen[id], b.Bytes()}
	}
}

// mustGob is for a replay, which always encodes, and is decoded only from what this program encoded.
func mustGob(err error) {
	if err != nil {
		panic(err)
	}
}
