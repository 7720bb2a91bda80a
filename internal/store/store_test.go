package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parquet-go/parquet-go"
)

type note struct {
	Time  int64  `parquet:"time,timestamp(millisecond),delta"`
	Topic string `parquet:"topic,dict"`
	ID    *int32 `parquet:"id"`
}

func (n *note) UnixMilli() int64 { return n.Time }
func (n *note) Compare(m *note) int {
	return cmp.Or(cmp.Compare(n.Topic, m.Topic), cmp.Compare(n.Time, m.Time))
}

var (
	quiet   = slog.New(slog.DiscardHandler)
	longAgo = time.Date(1999, 3, 4, 0, 0, 0, 0, time.UTC) // before synctest's epoch, too
)

func newNote(at time.Time, id int) note {
	return note{at.UnixMilli() + int64(id), string(rune('a' + id%3)), new(int32(id))}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// commitEach writes notes from up to to, a file for each.
func commitEach(t testing.TB, w *Writer[note, *note], at time.Time, from, to int) {
	t.Helper()
	for id := from; id < to; id++ {
		w.Add(newNote(at, id))
		must(t, w.Commit())
	}
}

// storedIDs returns the ids in a table, sorted.
func storedIDs(table string) (ids []int, problems []error) {
	days, problems := Days(table)
	for _, day := range days {
		rows, more := ReadDay[note](day)
		problems = append(problems, more...)
		for _, r := range rows {
			ids = append(ids, int(*r.ID))
		}
	}
	slices.Sort(ids)
	return ids, problems
}

func upTo(n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = i
	}
	return ids
}

func wantIDs(t testing.TB, table string, want []int) {
	t.Helper()
	if got, problems := storedIDs(table); !slices.Equal(got, want) || problems != nil {
		t.Fatalf("stored %v with problems %v, want %v", got, problems, want)
	}
}

func dataFiles(table string) []string {
	paths, _ := filepath.Glob(filepath.Join(table, "*", "*.parquet"))
	return paths
}

func TestAFinishedDayBecomesOneSortedFile(t *testing.T) {
	table := t.TempDir()
	for run := range 3 { // as under cron
		w := NewWriter[note](table, quiet)
		commitEach(t, w, longAgo, 11*run, 11*run+11)
		if run == 2 {
			must(t, w.Close())
		}
	}
	wantIDs(t, table, upTo(33))
	rows, _ := ReadDay[note](DayOf(table, longAgo))
	if files := dataFiles(table); len(files) != 1 || !slices.IsSortedFunc(rows, func(a, b note) int { return a.Compare(&b) }) {
		t.Errorf("want one sorted file, got %v holding %v", files, rows)
	}
}

func TestRunCommitsOnTimeAndKeepsFilesFew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := t.TempDir()
		w := NewWriter[note](table, quiet)
		w.disk = &faultyDisk{}
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { w.Run(ctx) })

		w.Add(newNote(time.Now(), 0))
		w.Hurry()
		time.Sleep(time.Second)
		wantIDs(t, table, upTo(1))

		const commits = 600
		for id := 1; id < commits; id++ {
			w.Add(newNote(time.Now(), id))
			time.Sleep(commitEvery)
			synctest.Wait()
			if id == 1 {
				wantIDs(t, table, upTo(2))
			}
			if n := len(dataFiles(table)); n > 30 {
				t.Fatalf("%d files after %d commits", n, id)
			}
		}
		time.Sleep(dayLength)
		synctest.Wait()
		if files := dataFiles(table); len(files) != 1 || len(w.sequences) != 0 {
			t.Errorf("the day is over, but has files %v, and %d days are tracked", files, len(w.sequences))
		}

		w.Add(newNote(time.Now(), commits))
		stop()
		running.Wait()
		wantIDs(t, table, upTo(commits+1))
	})
}

func TestACopyThatDeletesNothingCountsEachRowOnce(t *testing.T) {
	table, mirror := t.TempDir(), t.TempDir()
	w := NewWriter[note](table, quiet)
	for i := range 4 {
		commitEach(t, w, longAgo, 5*i, 5*i+5)
		copyFiles(t, table, mirror)
		must(t, w.Close())
		copyFiles(t, table, mirror)
		wantIDs(t, mirror, upTo(5*i+5))
	}
}

func TestAMergeNeverHidesAFileThatWasMovedAway(t *testing.T) {
	table, mirror := t.TempDir(), t.TempDir()
	w := NewWriter[note](table, quiet)
	commitEach(t, w, longAgo, 0, 5)
	copyFiles(t, table, mirror)
	must(t, os.Remove(dataFiles(table)[2]))
	must(t, w.Close())
	copyFiles(t, table, mirror)
	wantIDs(t, mirror, upTo(5))
}

func TestTwoMachinesShareAFolder(t *testing.T) {
	mirror := t.TempDir()
	for i := range 2 {
		table := t.TempDir()
		w := NewWriter[note](table, quiet)
		commitEach(t, w, longAgo, 3*i, 3*i+3)
		must(t, w.Close())
		copyFiles(t, table, mirror)
	}
	wantIDs(t, mirror, upTo(6))
}

func copyFiles(t testing.TB, from, to string) {
	t.Helper()
	for _, path := range dataFiles(from) {
		data, err := os.ReadFile(path)
		must(t, err)
		path = to + strings.TrimPrefix(path, from)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, data, 0o644))
	}
}

func TestTailReadsOnlyWhatIsNew(t *testing.T) {
	table := t.TempDir()
	w := NewWriter[note](table, quiet)
	var tail Tail
	var rows []note
	step := func(wantRows, wantFiles int) {
		t.Helper()
		files := 0
		problems := tail.Read([]string{DayOf(table, longAgo).Dir}, func() { rows = nil }, func(r *Reader) (err error) {
			files++
			rows, err = Rows(r, rows)
			return err
		})
		if len(rows) != wantRows || files != wantFiles || problems != nil {
			t.Fatalf("has %d rows after reading %d files, want %d and %d; problems %v", len(rows), files, wantRows, wantFiles, problems)
		}
	}
	commitEach(t, w, longAgo, 0, 3)
	step(3, 3)
	commitEach(t, w, longAgo, 3, 4)
	step(4, 1)
	must(t, w.Close())
	step(4, 0) // a merge of what was read
	commitEach(t, w, longAgo, 4, 5)
	must(t, w.Close())
	step(5, 1) // a merge of old and new
	must(t, os.Remove(dataFiles(table)[0]))
	step(0, 0)
}

func TestReadingDuringMergesMissesNothing(t *testing.T) {
	table := t.TempDir()
	w := NewWriter[note](table, quiet)
	w.disk = &faultyDisk{}
	for round := range 10 {
		commitEach(t, w, longAgo, 20*round, 20*round+20)
		done := make(chan error, 1)
		go func() { done <- w.Close() }()
		for len(done) == 0 {
			wantIDs(t, table, upTo(20*round+20))
		}
		must(t, <-done)
	}
}

func TestADamagedFileIsNamedAndNeverMergedAway(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":   func([]byte) []byte { return nil },
		"cut off": func(b []byte) []byte { return b[:len(b)/2] },
		"flipped": func(b []byte) []byte { b[len(b)-40] ^= 1; return b },
		"foreign": func([]byte) []byte { return []byte("<html>not found</html>") },
	} {
		t.Run(name, func(t *testing.T) {
			table := t.TempDir()
			w := NewWriter[note](table, quiet)
			commitEach(t, w, longAgo, 0, 5)
			path := dataFiles(table)[2]
			sound, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, damage(slices.Clone(sound)), 0o644))
			must(t, w.Close())

			ids, problems := storedIDs(table)
			if !slices.Equal(ids, []int{0, 1, 3, 4}) || len(problems) != 1 || !strings.Contains(problems[0].Error(), path) {
				t.Fatalf("read %v with problems %v", ids, problems)
			}
			must(t, os.WriteFile(path, sound, 0o644))
			wantIDs(t, table, upTo(5))
		})
	}
}

func TestAHalfCopiedMergeFallsBackOnItsInputs(t *testing.T) {
	table, mirror := t.TempDir(), t.TempDir()
	w := NewWriter[note](table, quiet)
	commitEach(t, w, longAgo, 0, 3)
	copyFiles(t, table, mirror)
	must(t, w.Close())
	must(t, os.Truncate(dataFiles(table)[0], 100))
	copyFiles(t, table, mirror)
	if ids, problems := storedIDs(mirror); !slices.Equal(ids, upTo(3)) || len(problems) != 1 {
		t.Errorf("read %v with problems %v", ids, problems)
	}
}

// Another tool's file has no checksum of ours, so damage must be survived while decoding.
func TestNoFlippedBitInAForeignFilePanics(t *testing.T) {
	day := DayOf(t.TempDir(), longAgo)
	must(t, os.Mkdir(day.Dir, 0o755))
	var sound bytes.Buffer
	w := newEncoder[note](&sound)
	_, err := w.Write([]note{newNote(longAgo, 0), newNote(longAgo, 1), {Time: longAgo.UnixMilli()}})
	must(t, errors.Join(err, w.Close()))
	named := 0
	for i := range sound.Len() {
		data := slices.Clone(sound.Bytes())
		data[i] ^= 1 << (i % 8)
		must(t, os.WriteFile(filepath.Join(day.Dir, "x.parquet"), data, 0o644))
		named += len(new(Tail).Read([]string{day.Dir}, func() {}, func(r *Reader) error {
			topic := &Column{Name: "topic", Kind: Text}
			return r.Scan([]*Column{{Name: "time", Kind: Time}, topic, {Name: "id"}}, func(rows int) error {
				topic.Text(rows - 1)
				return nil
			})
		}))
	}
	if named < sound.Len()/4 {
		t.Errorf("only %d of %d flips were noticed", named, sound.Len())
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	type wide struct {
		Text string `parquet:"text,plain,zstd"`
	}
	for want, write := range map[string]func(path string) error{
		`format version "2" (this one knows 1); its rows are left out: upgrade`: func(path string) error {
			return parquet.WriteFile(path, []note{{}}, parquet.KeyValueMetadata(versionKey, "2"))
		},
		"past the limit of 64 MiB": func(path string) error {
			return parquet.WriteFile(path, []wide{{strings.Repeat("x", maxPageBytes)}}, parquet.SkipPageBounds("text"), parquet.SkipPageStatistics("text"))
		},
		"no such file": func(path string) error { return os.Symlink("nowhere", path) },
	} {
		day := DayOf(t.TempDir(), longAgo)
		must(t, os.Mkdir(day.Dir, 0o755))
		must(t, write(filepath.Join(day.Dir, "x.parquet")))
		if problems := Verify(day); len(problems) != 1 || !strings.Contains(problems[0].Error(), want) {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}

func TestASummaryIsLoadedOnlyIfSoundAndCurrent(t *testing.T) {
	table := t.TempDir()
	dirs, path := []string{DayOf(table, longAgo).Dir}, filepath.Join(t.TempDir(), "cache", "day")
	w := NewWriter[note](table, quiet)
	commitEach(t, w, longAgo, 0, 1)
	stamp := StampOf(dirs, "")
	blocks := [][]byte{[]byte("odd"), {}, []byte("8 bytes.")}
	SaveSummary(path, stamp, "kept", blocks...)
	var got string
	if loaded, ok := LoadSummary(path, StampOf(dirs, ""), &got); !ok || got != "kept" || !slices.EqualFunc(loaded, blocks, bytes.Equal) {
		t.Fatalf("loaded %q and %q", got, loaded)
	}
	commitEach(t, w, longAgo, 1, 2)
	if _, ok := LoadSummary(path, StampOf(dirs, ""), &got); ok {
		t.Error("loaded a summary that lacks a file")
	}
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(data, []byte("kept"), []byte("kelp"), 1), 0o644))
	if _, ok := LoadSummary(path, stamp, &got); ok {
		t.Error("loaded a damaged summary")
	}
}

func FuzzFileNames(f *testing.F) {
	f.Add("w0123456789ab-1798901372940-1798901375592-0cca6192.parquet")
	f.Add("w0123456789ab-1798901375592-1798901372940-0cca6192.parquet")
	f.Add("w0123456789ab-+798901372940-1798901375592-0CCA6192.parquet")
	f.Add("data_0.parquet")
	f.Fuzz(func(t *testing.T, s string) {
		if n := parseName(s); n != (name{}) && (!strings.EqualFold(n.String(), s) || n.first > n.last) {
			t.Errorf("%q reads as %+v", s, n)
		}
	})
}
