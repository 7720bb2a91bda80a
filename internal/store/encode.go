package store

import (
	"hash/crc32"
	"io"
	"path/filepath"
	"reflect"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

// Every file that we write names its format version under versionKey.
const (
	versionKey = "plumbline.format"
	version    = 1
)

// A merge holds a page of each column of each input, and one row group of its output.
const (
	pagesBytes = 512 << 10 // for all columns together
	groupRows  = 320 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// smallZstd is zstd with a window about the size of a page. With parquet-go's own settings, an encoder takes 16 MiB.
type smallZstd struct{ compress.Codec }

var encoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(32<<10), zstd.WithLowerEncoderMem(true),
		zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false))
	return e
}}

func (smallZstd) Encode(dst, src []byte) ([]byte, error) {
	e := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(e)
	return e.EncodeAll(src, dst[:0]), nil
}

// Row is a pointer to a struct with parquet-go tags.
type Row[T any] interface {
	*T
	UnixMilli() int64 // decides which day the row belongs to
	Compare(*T) int   // the order of rows within a file
}

// writeRows durably adds to dir a file with n's writer and range, holding what
// fill writes. Calls that may overlap must differ in job.
func writeRows[T any](d disk, dir, job string, n name, fill func(*encoder[T]) error) error {
	return place(d, tempPath(dir, n.writer, job), 0o644, func(out io.Writer) (string, error) {
		sum := crc32.New(castagnoli)
		w := newEncoder[T](io.MultiWriter(out, sum))
		if err := fill(w); err != nil {
			return "", err
		}
		err := w.Close()
		n.sum = sum.Sum32()
		return n.String(), err
	})
}

func tempPath(dir, writer, job string) string {
	return filepath.Join(dir, "."+writer+"."+job+".tmp")
}

func newEncoder[T any](out io.Writer) *encoder[T] {
	w := parquet.NewGenericWriter[T](out,
		parquet.KeyValueMetadata(versionKey, strconv.Itoa(version)),
		parquet.Compression(smallZstd{&parquet.Zstd}),
		parquet.DefaultEncodingFor(parquet.Int32, &parquet.DeltaBinaryPacked), // a tag cannot ask this for a pointer
		parquet.PageBufferSize(pagesBytes/reflect.TypeFor[T]().NumField()),
		parquet.MaxRowsPerRowGroup(groupRows),
		parquet.DataPageStatistics(false),
	)
	return &encoder[T]{w, optionalIntegers[T]()}
}
