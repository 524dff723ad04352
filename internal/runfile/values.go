package runfile

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"simrec/internal/chunk"
	"simrec/internal/hdf5"
	"simrec/internal/record"
	"simrec/schema"
)

// Values is an open channel.
type Values struct {
	Shape   hdf5.Shape // all zero for a channel that the file lacks
	channel schema.Channel
	dataset *hdf5.Dataset
}

// OpenValues opens a channel of file, which may be a working file.
func OpenValues(file *hdf5.File, channel schema.Channel) (*Values, error) {
	v := &Values{channel: channel}
	return v, hdf5.Do(func() error {
		dataset, shape, err := file.InspectDataset(channel.Path)
		if err == nil {
			v.dataset, v.Shape = dataset, shape
		} else if isSystemError(err) {
			return err
		}
		return nil
	})
}

// Close closes the channel.
func (v *Values) Close() {
	if v.dataset != nil {
		_ = hdf5.Do(v.dataset.Close)
	}
}

// Chunk returns the chunk that starts at row as it is stored, or nothing if it is not as we store them.
func (v *Values) Chunk(row int64, buffer []byte) (encoded []byte, err error) {
	if !v.Shape.Raw || v.Shape.Type != v.channel.Type || v.Shape.ChunkRows > schema.MaxChunkRows {
		return buffer[:0], nil
	}
	err = hdf5.Do(func() (err error) { encoded, err = v.dataset.ReadChunk(row, buffer); return err })
	return encoded, err
}

// Append appends count values from row from on to dst. Those past the dataset's end are missing values.
func (v *Values) Append(dst []byte, from, count int64) ([]byte, error) {
	size, stored := int64(v.channel.Type.Size()), min(count, max(v.Shape.Len-from, 0))
	start := int64(len(dst))
	dst = slices.Grow(dst, int(count*size))[:start+stored*size]
	step := int64(v.Shape.ChunkRows)
	if step == 0 {
		step = schema.MaxChunkRows
	}
	// Inflating is most of the work, and needs no libhdf5, so chunks go side by side.
	first := from - from%step
	chunks := (from + stored - first + step - 1) / step
	failures := make([]error, min(int64(runtime.GOMAXPROCS(0)), 4, chunks, stored))
	var workers sync.WaitGroup
	for worker := range failures {
		workers.Go(func() {
			buffers := scratches.Get().(*scratch)
			defer scratches.Put(buffers)
			for i := int64(worker); i < chunks && failures[worker] == nil; i += int64(len(failures)) {
				row := first + i*step
				low, high := max(row, from), min(row+step, from+stored)
				failures[worker] = v.read(dst[start+(low-from)*size:start+(high-from)*size], row, low, buffers)
			}
		})
	}
	workers.Wait()
	return record.AppendFill(dst, v.channel.Type, int(count-stored)), errors.Join(failures...)
}

type scratch struct{ encoded, whole []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// read fills part with the values from row low on, of the chunk that starts at row.
func (v *Values) read(part []byte, row, low int64, buffers *scratch) (err error) {
	if buffers.encoded, err = v.Chunk(row, buffers.encoded); err != nil {
		return err
	}
	if len(buffers.encoded) == 0 {
		return hdf5.Do(func() error { return v.dataset.Read(low, schema.Column{Type: v.channel.Type, Data: part}) })
	}
	size := v.channel.Type.Size()
	if whole := v.Shape.ChunkRows * size; len(part) == whole {
		err = chunk.Decode(part, buffers.encoded, size)
	} else {
		buffers.whole = slices.Grow(buffers.whole[:0], whole)[:whole]
		err = chunk.Decode(buffers.whole, buffers.encoded, size)
		copy(part, buffers.whole[int(low-row)*size:])
	}
	if err != nil {
		return fmt.Errorf("%s, chunk at row %d: %w", v.channel.Path, row, err)
	}
	return nil
}
