package measured

import (
	"maps"
	"slices"

	"plumbline/internal/store"

	"github.com/parquet-go/bitpack/unsafecast"
)

// summary is all that judging needs of one period. It is flat so that it can be cached as it lies in memory.
type summary struct {
	regions []string
	keys    []key // sorted
	checks  []checkPart
	tracks  []regionPart
	runs    []run

	// assumed identifies the catalog's intervals, if any row took its own from there.
	assumed string
}

// checkPart is one check's part of a summary.
type checkPart struct {
	from, to int32 // in tracks
	latency  Latency
}

// regionPart is one region's part of a checkPart.
type regionPart struct {
	heard    int64
	days     uint32 // a bit for each day of the period that has a row
	region   int32  // in regions
	from, to int32  // in runs
	latency  Latency
}

// summarise takes folders that are in order of region and then day, and the number of the period's first day.
func summarise(folders []*folder, first int64) *summary {
	s := &summary{}
	keys := map[key]bool{}
	var runs int
	for _, f := range folders {
		s.regions = append(s.regions, f.region)
		for k, t := range f.tracks {
			if runs += len(t.runs); len(t.runs) > 0 {
				keys[k] = true
			}
		}
		if f.assumed {
			s.assumed = f.intervals.id
		}
	}
	s.regions = slices.Compact(s.regions)
	s.keys = slices.SortedFunc(maps.Keys(keys), key.compare)
	s.checks = make([]checkPart, 0, len(keys))
	s.tracks = make([]regionPart, 0, len(keys)*len(s.regions))
	s.runs = make([]run, 0, runs)
	for _, k := range s.keys {
		s.addCheck(k, folders, first)
	}
	return s
}

func (s *summary) addCheck(k key, folders []*folder, first int64) {
	var totals histogram
	var part *regionPart
	from := len(s.tracks)
	for _, f := range folders {
		t := f.tracks[k]
		if t == nil || len(t.runs) == 0 {
			continue
		}
		runs := t.runs
		if part == nil || s.regions[part.region] != f.region {
			s.tracks = append(s.tracks, regionPart{region: int32(slices.Index(s.regions, f.region)), from: int32(len(s.runs))})
			part = &s.tracks[len(s.tracks)-1]
		} else if last := &s.runs[len(s.runs)-1]; last.end == runs[0].start && last.interval == runs[0].interval && last.finding == runs[0].finding {
			last.end, runs = runs[0].end, runs[1:]
		}
		s.runs = append(s.runs, runs...)
		part.to, part.heard = int32(len(s.runs)), max(part.heard, t.heard)
		part.days |= 1 << (dayNumber(f.day.Start) - first)
		if t.totals != nil {
			part.latency = t.totals.latency()
			totals.merge(t.totals)
		}
	}
	s.checks = append(s.checks, checkPart{int32(from), int32(len(s.tracks)), totals.latency()})
}

// find returns a check's latency and tracks, if it has rows in the period.
func (s *summary) find(k key) (Latency, []regionPart) {
	i, ok := slices.BinarySearchFunc(s.keys, k, key.compare)
	if !ok {
		return Latency{}, nil
	}
	c := s.checks[i]
	return c.latency, s.tracks[c.from:c.to]
}

// names is the part of a summary that is not cached as it lies in memory.
type names struct {
	Regions []string
	Keys    []key
	Assumed string
}

func (s *summary) save(path string, stamp store.Stamp) {
	store.SaveSummary(path, stamp, names{s.regions, s.keys, s.assumed},
		unsafecast.Slice[byte](s.checks), unsafecast.Slice[byte](s.tracks), unsafecast.Slice[byte](s.runs))
}

// loadSummary returns nil if there is none to be had.
func loadSummary(path string, stamp store.Stamp) *summary {
	var n names
	blocks, ok := store.LoadSummary(path, stamp, &n)
	if !ok {
		return nil
	}
	return &summary{
		n.Regions, n.Keys,
		unsafecast.Slice[checkPart](blocks[0]), unsafecast.Slice[regionPart](blocks[1]), unsafecast.Slice[run](blocks[2]),
		n.Assumed,
	}
}
