package store

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Kind is how a column's values are delivered, whatever their type in the file.
type Kind int

// The kinds of column.
const (
	Int  Kind = iota // integers of any width, and booleans as 0 and 1
	Text             // strings
	Time             // timestamps of any unit
)

// Null stands for a missing value in an Int or Time column.
const Null = -1

// Column asks Scan for one column, and then holds its values for the current batch.
type Column struct {
	Name     string
	Kind     Kind
	Required bool // if not, a file without the column reads as all null

	decoder
	offset int // of the batch within the page
	runEnd int // within the page; see RunEnd
}

// Scan decodes columns side by side, and calls batch with the number of rows
// that they now hold. That is how to read many rows: nothing is done row by row.
func (r *Reader) Scan(columns []*Column, batch func(rows int) error) (err error) {
	defer r.blame(&err)
	for _, group := range r.parquet.RowGroups() {
		if err := r.scanGroup(group, columns, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) scanGroup(group parquet.RowGroup, columns []*Column, batch func(int) error) error {
	for _, c := range columns {
		defer c.close()
		if err := c.start(r.parquet, group); err != nil {
			return err
		}
	}
	for left := int(group.NumRows()); left > 0; {
		rows := left
		for _, c := range columns {
			for c.offset == c.rows {
				c.offset, c.runEnd = 0, 0
				if err := c.nextPage(c.Kind, left); err != nil {
					return fmt.Errorf("column %s: %w", c.Name, err)
				}
			}
			rows = min(rows, c.rows-c.offset)
		}
		if err := batch(rows); err != nil {
			return err
		}
		for _, c := range columns {
			c.offset += rows
		}
		left -= rows
	}
	return nil
}

func (c *Column) start(f *parquet.File, group parquet.RowGroup) error {
	c.offset, c.rows, c.constant, c.words = 0, 0, Null, append(c.words[:0], "")
	leaf, ok := f.Schema().Lookup(c.Name)
	if ok && leaf.MaxRepetitionLevel == 0 {
		return c.open(c.Name, c.Kind, group.ColumnChunks()[leaf.ColumnIndex])
	}
	for _, field := range f.Schema().Fields() {
		if strings.EqualFold(field.Name(), c.Name) { // which would otherwise pass for missing
			return fmt.Errorf("column %s must be named %s, and hold one value a row", field.Name(), c.Name)
		}
	}
	if c.Required {
		return fmt.Errorf("it has no column %q", c.Name)
	}
	return nil
}

// Int returns the value of an Int column in row i of the batch, or Null.
func (c *Column) Int(i int) int32 {
	v := c.values[c.offset+i]
	if c.indexed {
		return c.numbers[v+1]
	}
	return v
}

// Ints returns the values of an Int column in rows i up to j. They are valid during the batch.
func (c *Column) Ints(i, j int) []int32 {
	if c.indexed {
		c.values, c.indexed = lookUp(c.values, c.numbers, c.values), false
	}
	return c.values[c.offset+i : c.offset+j]
}

// Text returns the value of a Text column in row i. Null is the empty string.
func (c *Column) Text(i int) string { return c.words[c.values[c.offset+i]+1] }

// Time returns the value of a Time column in row i, in Unix milliseconds or Null.
func (c *Column) Time(i int) int64 {
	if c.indexed {
		return c.moments[c.values[c.offset+i]+1]
	}
	return c.times[c.offset+i]
}

// Times is to Time as Ints is to Int.
func (c *Column) Times(i, j int) []int64 {
	if c.indexed {
		c.times, c.indexed = lookUp(resize(&c.all, c.rows), c.moments, c.values), false
	}
	return c.times[c.offset+i : c.offset+j]
}

// RunEnd returns a row after i, at most limit, up to which the column keeps
// its value. Within a batch, i must not fall from call to call.
func (c *Column) RunEnd(i, limit int) int {
	switch i += c.offset; {
	case i < c.runEnd:
	case c.pages == nil:
		c.runEnd = c.rows
	case c.Kind == Time && !c.indexed:
		c.runEnd = i + runLength(c.times[i:])
	default:
		c.runEnd = i + runLength(c.values[i:])
	}
	return min(c.runEnd-c.offset, limit)
}

func runLength[V int32 | int64](v []V) int {
	const stride = 64 // arrays are compared with vector instructions
	n := 1
	if len(v) == 1 || v[1] != v[0] {
		return n
	}
	for n+stride <= len(v) && *(*[stride]V)(v[n-1:]) == *(*[stride]V)(v[n:]) {
		n += stride
	}
	for n < len(v) && v[n] == v[0] {
		n++
	}
	return n
}

// OnBeat counts the first times that fall one in each of a series of windows,
// which start step apart from start on. Scheduled rows nearly all do.
//
//go:noinline
func OnBeat(times []int64, start, step, width int64) int {
	for i, at := range times { // on its own, this loop stays in registers
		if uint64(at-start) >= uint64(width) {
			return i
		}
		start += step
	}
	return len(times)
}

func verifyChunk(chunk parquet.ColumnChunk, rows int64) error {
	pages := chunk.Pages()
	defer func() { _ = pages.Close() }() // it was only read
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) && rows == 0 {
			return nil
		} else if err != nil {
			return err
		}
		rows -= page.NumRows()
		parquet.Release(page)
	}
}
