// Package store keeps tables as folders of immutable Parquet files.
//
// A table is a folder of day=YYYY-MM-DD folders. To add rows is to add a file,
// and a file's name says who wrote it, which sequence numbers it holds, and
// what its bytes sum to. Three rules make every crash and every copy safe:
//
//   - A file gets its name only once its bytes are durable.
//   - A merged file takes the whole range of its inputs, and they are removed
//     only once its name is durable.
//   - Readers skip a file whose range lies within that of another sound file.
//
// The package knows nothing of what the rows mean.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	dayFolder = "day=2006-01-02"
	extension = ".parquet"
	dayLength = 24 * time.Hour
)

// Day is one UTC day of a table.
type Day struct {
	Start time.Time
	Dir   string
}

// DayOf returns the day of a table that t falls in. Its folder need not exist.
func DayOf(table string, t time.Time) Day {
	t = t.UTC().Truncate(dayLength)
	return Day{t, filepath.Join(table, t.Format(dayFolder))}
}

// Days lists a table's days, oldest first. A table that does not exist has none.
// The problems name anything that looks like data but lies where no reader finds it.
func Days(table string) (days []Day, problems []error) {
	entries, err := os.ReadDir(table)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{err}
	}
	for _, e := range entries {
		path := filepath.Join(table, e.Name())
		if start, err := time.Parse(dayFolder, e.Name()); err == nil {
			days = append(days, Day{start, path})
		} else if isData(e.Name()) || strings.HasPrefix(e.Name(), "day=") {
			problems = append(problems, fmt.Errorf("%s: not read; rows belong in folders named like %s", path, dayFolder))
		}
	}
	return days, problems
}

func isData(name string) bool {
	return strings.EqualFold(filepath.Ext(name), extension) && name[0] != '.'
}

// name is what one of our file names says. It is zero for another tool's file.
type name struct {
	writer      string
	first, last int64
	sum         uint32 // CRC-32C of the whole file
}

// parseName reads names such as w0123456789ab-1798901372940-1798901375592-0cca6192.parquet.
func parseName(s string) name {
	if len(s) != 50+len(extension) || s[0] != 'w' || s[13] != '-' || s[27] != '-' || s[41] != '-' || s[50:] != extension {
		return name{}
	}
	_, err1 := strconv.ParseUint(s[1:13], 16, 48)
	first, err2 := strconv.ParseUint(s[14:27], 10, 63)
	last, err3 := strconv.ParseUint(s[28:41], 10, 63)
	sum, err4 := strconv.ParseUint(s[42:50], 16, 32)
	if cmp.Or(err1, err2, err3, err4) != nil || first > last {
		return name{}
	}
	return name{s[:13], int64(first), int64(last), uint32(sum)}
}

func (n name) String() string {
	return fmt.Sprintf("%s-%013d-%013d-%08x%s", n.writer, n.first, n.last, n.sum, extension)
}

// file is a data file as it was when listed. Two are equal only if nothing changed in between.
type file struct {
	name
	dir, base      string
	size, modified int64 // zero for a file that is covered
}

func (f file) path() string { return filepath.Join(f.dir, f.base) }

func (f file) covers(g file) bool {
	return f.writer != "" && f.writer == g.writer && f.dir == g.dir && f.first <= g.first && g.last <= f.last
}

// list returns the data files in some folders, each folder's in the order they
// were written. Live files hold every row once, and cover the others. A file
// that is not usable is in neither list, and covers nothing.
func list(dirs []string, usable func(file) bool) (live, covered []file, err error) {
	for _, dir := range dirs {
		files, err := listFolder(dir)
		if err != nil {
			return nil, nil, err
		}
		widest := map[string]file{} // by writer
		for _, f := range files {
			// A copy that deletes nothing leaves thousands of these, so they are not even looked at.
			if widest[f.writer].covers(f) {
				covered = append(covered, f)
				continue
			}
			if info, err := os.Stat(f.path()); err == nil {
				f.size, f.modified = info.Size(), info.ModTime().UnixNano()
			} else if f.vanished() {
				return list(dirs, usable)
			} // or else opening it will say what is wrong
			if usable(f) {
				widest[f.writer] = f
				live = append(live, f)
			}
		}
	}
	return live, covered, nil
}

// listFolder puts each file before any that it covers.
func listFolder(dir string) ([]file, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []file
	for _, entry := range entries {
		if base := entry.Name(); isData(base) {
			files = append(files, file{name: parseName(base), dir: dir, base: base})
		}
	}
	slices.SortFunc(files, func(f, g file) int {
		return cmp.Or(cmp.Compare(f.first, g.first), cmp.Compare(g.last, f.last), cmp.Compare(f.base, g.base))
	})
	return files, err
}

// vanished reports whether a listed file has since been removed, as a merge does.
func (f file) vanished() bool {
	_, err := os.Lstat(f.path())
	return errors.Is(err, fs.ErrNotExist)
}
