package store

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// An encoder writes rows in which an optional integer's zero is null.
//
// parquet-go v0.32.1 stores such zeros as values when they follow a run of
// values of a certain length within one Write. So a Write ends wherever a
// column turns null.
type encoder[T any] struct {
	*parquet.GenericWriter[T]
	optional []int // fields of T
}

func optionalIntegers[T any]() (fields []int) {
	for field := range reflect.TypeFor[T]().Fields() {
		if reflect.Zero(field.Type).CanInt() && slices.Contains(strings.Split(field.Tag.Get("parquet"), ","), "optional") {
			fields = append(fields, field.Index[0])
		}
	}
	return fields
}

func (e *encoder[T]) Write(rows []T) (written int, err error) {
	var before uint64 // a bit for each field that has a value
	for i := range rows {
		row, present := reflect.ValueOf(&rows[i]).Elem(), uint64(0)
		for bit, field := range e.optional {
			if row.Field(field).Int() != 0 {
				present |= 1 << bit
			}
		}
		if before&^present != 0 {
			if _, err := e.GenericWriter.Write(rows[written:i]); err != nil {
				return written, err
			}
			written = i
		}
		before = present
	}
	n, err := e.GenericWriter.Write(rows[written:])
	return written + n, err
}

// Millis turns a time into the value of an optional column, in which zero is null.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// FromMillis undoes Millis, in UTC.
func FromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
