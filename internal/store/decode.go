package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// decoder brings the pages of one column chunk into a single shape, whatever
// their encoding, width or unit. It copies values only to change them.
type decoder struct {
	pages    parquet.Pages // nil if every row holds constant, as the footer often tells
	constant int32
	page     parquet.Page
	dict     parquet.Dictionary // as last decoded
	perMs    int64              // time units in a millisecond

	// The current page.
	rows    int
	values  []int32 // integers or, for text and while indexed, positions in the dictionary
	times   []int64 // unless indexed
	indexed bool

	// The chunk's dictionary. Each list starts with a null, which is at position -1.
	words   []string
	numbers []int32
	moments []int64

	codes            map[string]int32 // positions in words, for text stored without a dictionary
	ints, full, same []int32          // scratch space
	longs, all       []int64
}

// nullTimes is a page of a Time column that the file lacks.
var nullTimes = slices.Repeat([]int64{Null}, 8192)

func (d *decoder) open(name string, kind Kind, chunk parquet.ColumnChunk) error {
	typ := chunk.Type()
	d.perMs = 0
	var fits, scaled bool
	if logical := typ.LogicalType(); logical != nil {
		switch t := logical.Value.(type) {
		case *format.TimestampType:
			d.perMs = int64(time.Millisecond / t.Unit.Value.Duration())
		case *format.DecimalType:
			scaled = t.Scale != 0 // it stores 12.5 as 125
		}
	}
	switch k := typ.Kind(); kind {
	case Int:
		fits = !scaled && slices.Contains([]parquet.Kind{parquet.Int32, parquet.Int64, parquet.Float, parquet.Double, parquet.Boolean}, k)
	case Text:
		fits = k == parquet.ByteArray
	case Time:
		fits = k == parquet.Int64 && d.perMs > 0 || k == parquet.Int96
	}
	stats := chunk.(*parquet.FileColumnChunk)
	least, most, known := stats.Bounds()
	switch same := known && stats.NullCount() == 0 && parquet.Equal(least, most); {
	case !fits && stats.NullCount() < stats.NumValues(): // tools give any type to a column of nulls
		return fmt.Errorf("column %s is of type %s, not %s", name, typ, [...]string{"integer", "string", "timestamp"}[kind])
	case !fits:
	case same && kind == Text:
		d.constant, d.words = 0, append(d.words, least.String())
	case same && kind == Int && least.Kind() == parquet.Int32:
		d.constant = least.Int32()
	default:
		d.pages, d.dict = chunk.Pages(), nil
		clear(d.codes)
	}
	return nil
}

func (d *decoder) close() {
	if d.pages != nil {
		parquet.Release(d.page)
		_ = d.pages.Close() // it was only read
	}
	d.pages, d.page = nil, nil
}

// nextPage takes the number of rows that the chunk has left.
func (d *decoder) nextPage(kind Kind, left int) (err error) {
	if d.pages == nil {
		if n := min(left, len(nullTimes)); len(d.same) < n || d.same[0] != d.constant {
			d.same = slices.Repeat([]int32{d.constant}, n)
		}
		d.rows, d.values, d.times, d.indexed = len(d.same), d.same, nullTimes, false
		return nil
	}
	parquet.Release(d.page)
	if d.page, err = d.pages.ReadPage(); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	d.rows = int(d.page.NumValues())
	data, dict := d.page.Data(), d.page.Dictionary()
	if dict != nil && dict != d.dict {
		d.readDictionary(kind, dict)
	}
	switch d.indexed = dict != nil; {
	case d.indexed:
		d.values = withNulls(&d.full, data.Int32(), d.page)
	case kind == Time:
		d.times = withNulls(&d.all, d.milliseconds(&d.longs, data), d.page)
	case kind == Int:
		d.values = withNulls(&d.full, integers(&d.ints, data), d.page)
	default:
		d.values = withNulls(&d.full, d.intern(data), d.page)
	}
	return nil
}

func (d *decoder) readDictionary(kind Kind, dict parquet.Dictionary) {
	d.dict = dict
	switch data := dict.Page().Data(); kind {
	case Int:
		d.numbers = append(append(d.numbers[:0], Null), integers(&d.ints, data)...)
	case Time:
		d.moments = append(append(d.moments[:0], Null), d.milliseconds(&d.longs, data)...)
	case Text:
		text, offsets := data.ByteArray()
		all := string(text)
		d.words = d.words[:1]
		clear(d.codes)
		for i := range len(offsets) - 1 {
			d.words = append(d.words, all[offsets[i]:offsets[i+1]])
		}
	}
}

// lookUp fills out with what some positions in a dictionary stand for.
//
//go:noinline
func lookUp[V any](out, dict []V, positions []int32) []V {
	out = out[:len(positions)]
	for i, p := range positions {
		out[i] = dict[p+1]
	}
	return out
}

func (d *decoder) intern(data encoding.Values) []int32 {
	if d.codes == nil {
		d.codes = map[string]int32{}
	}
	text, offsets := data.ByteArray()
	d.ints = d.ints[:0]
	code, known := int32(0), false
	for i := range len(offsets) - 1 {
		word := text[offsets[i]:offsets[i+1]]
		if !known || d.words[code+1] != string(word) {
			if code, known = d.codes[string(word)]; !known {
				code, known = int32(len(d.words))-1, true
				d.words = append(d.words, string(word))
				d.codes[d.words[code+1]] = code
			}
		}
		d.ints = append(d.ints, code)
	}
	return d.ints
}

func (d *decoder) milliseconds(scratch *[]int64, data encoding.Values) []int64 {
	if data.Kind() == encoding.Int96 {
		out := (*scratch)[:0]
		for _, v := range data.Int96() {
			out = append(out, int96Millis(v))
		}
		*scratch = out
		return out
	}
	values := data.Int64()
	switch d.perMs { // dividing by a constant is much the faster
	case 1e3:
		for i, v := range values {
			values[i] = v / 1e3
		}
	case 1e6:
		for i, v := range values {
			values[i] = v / 1e6
		}
	}
	return values
}

func integers(scratch *[]int32, data encoding.Values) []int32 {
	switch data.Kind() {
	case encoding.Int64:
		return narrow(scratch, data.Int64())
	case encoding.Double: // pandas makes these of integers with nulls among them
		return narrow(scratch, data.Double())
	case encoding.Float:
		return narrow(scratch, data.Float())
	case encoding.Boolean: // one bit each, and some to spare
		bits := data.Boolean()
		out := resize(scratch, 8*len(bits))
		for i := range out {
			out[i] = int32(bits[i/8] >> (i % 8) & 1)
		}
		return out
	default:
		return data.Int32()
	}
}

func narrow[V int64 | float32 | float64](scratch *[]int32, values []V) []int32 {
	out := resize(scratch, len(values))
	for i, v := range values {
		if out[i] = Null; v >= 0 {
			out[i] = int32(min(float64(v), math.MaxInt32))
		}
	}
	return out
}

// withNulls returns one value for each row of a page: Null where it has none, or else the next of values.
func withNulls[V int32 | int64](scratch *[]V, values []V, page parquet.Page) []V {
	if page.NumNulls() == 0 {
		return values[:page.NumValues():len(values)]
	}
	levels := page.DefinitionLevels()
	out := resize(scratch, len(levels))
	for i := 0; i < len(levels); {
		if levels[i] == 0 {
			out[i] = Null
			i++
			continue
		}
		n := bytes.IndexByte(levels[i:], 0)
		if n < 0 {
			n = len(levels) - i
		}
		i += copy(out[i:], values[:n:len(values)])
		values = values[n:]
	}
	return out
}

func resize[V any](scratch *[]V, n int) []V {
	*scratch = slices.Grow((*scratch)[:0], n)[:n]
	return *scratch
}
