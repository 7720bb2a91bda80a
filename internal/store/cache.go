package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
)

// Stamp stands for the files in some folders as they are at one moment.
type Stamp [sha256.Size]byte

// StampOf returns a Stamp that changes when a data file in dirs does, or the
// settings, or the program itself.
func StampOf(dirs []string, settings string) Stamp {
	h := sha256.New()
	files, _, err := list(dirs, func(file) bool { return true })
	_, _ = fmt.Fprintln(h, program(), settings, err)
	for _, f := range files {
		_, _ = fmt.Fprintln(h, f.dir, f.base, f.size, f.modified)
	}
	return Stamp(h.Sum(nil))
}

var program = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// A summary's file is its stamp, then each block after its length, and then a checksum. The last block is the value.
const blockAlign = 8

// LoadSummary decodes into v, and returns the blocks, that SaveSummary kept at
// path. It fails if that is missing or damaged, or was made under another stamp.
func LoadSummary(path string, stamp Stamp, v any) (blocks [][]byte, ok bool) {
	data, _ := os.ReadFile(path)
	end := len(data) - crc32.Size
	if end <= len(stamp) || Stamp(data) != stamp || binary.LittleEndian.Uint32(data[end:]) != crc32.Checksum(data[:end], castagnoli) {
		return nil, false
	}
	for data = data[len(stamp):end]; len(data) > 0; {
		n := int(binary.LittleEndian.Uint64(data))
		data = data[blockAlign:]
		blocks, data = append(blocks, data[:n:n]), data[n+padding(n):]
	}
	last := len(blocks) - 1
	return blocks[:last], gob.NewDecoder(bytes.NewReader(blocks[last])).Decode(v) == nil
}

// SaveSummary keeps v, which was made from the files that stamp stands for.
// Bulk goes in blocks, which are not encoded, and come back aligned for any type.
// It is neither atomic nor durable, and may fail silently: a summary can be made again.
func SaveSummary(path string, stamp Stamp, v any, blocks ...[]byte) {
	var value bytes.Buffer
	if gob.NewEncoder(&value).Encode(v) != nil || os.MkdirAll(filepath.Dir(path), 0o755) != nil {
		return
	}
	buf := summaryBuffers.Get().(*[]byte)
	defer summaryBuffers.Put(buf)
	data := (*buf)[:0]
	data = append(data, stamp[:]...)
	for _, block := range append(blocks, value.Bytes()) {
		data = binary.LittleEndian.AppendUint64(data, uint64(len(block)))
		data = append(append(data, block...), make([]byte, padding(len(block)))...)
	}
	*buf = binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
	_ = os.WriteFile(path, *buf, 0o644)
}

var summaryBuffers = sync.Pool{New: func() any { return new([]byte) }}

func padding(n int) int { return -n & (blockAlign - 1) }
