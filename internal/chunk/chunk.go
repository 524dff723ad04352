// Package chunk encodes and decodes the chunks of a dataset as HDF5's shuffle
// and deflate filters do. Its functions are safe from any goroutine.
package chunk

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
)

// Encode appends values, each of size bytes, to dst, shuffled and deflated.
func Encode(dst, values []byte, size, level int) []byte {
	planes := make([]byte, len(values))
	n := len(values) / size
	for i, b := range values {
		planes[i%size*n+i/size] = b
	}
	out := bytes.NewBuffer(dst)
	w, _ := zlib.NewWriterLevel(out, level)
	_, _ = w.Write(planes)
	_ = w.Close()
	return out.Bytes()
}

// Decode fills values from an encoded chunk of exactly that length.
func Decode(values, encoded []byte, size int) error {
	r, err := zlib.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return fmt.Errorf("decode chunk: %w", err)
	}
	planes, err := io.ReadAll(io.LimitReader(r, int64(len(values))+1))
	if err != nil {
		return fmt.Errorf("decode chunk: %w", err)
	}
	if len(planes) != len(values) {
		return errors.New("decode chunk: wrong length")
	}
	n := len(values) / size
	for i := range values {
		values[i] = planes[i%size*n+i/size]
	}
	return nil
}

// Transpose writes value c of every row to columns[c].
func Transpose(columns [][]byte, rows []byte, stride, size int) {
	for c, column := range columns {
		for r := range len(rows) / stride {
			copy(column[r*size:][:size], rows[r*stride+c*size:])
		}
	}
}
