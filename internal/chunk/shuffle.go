package chunk

import "encoding/binary"

// shuffle writes byte k of every value to plane k. As in libhdf5, bytes past
// the last whole value stay where they are.
func shuffle(planes, values []byte, size int) {
	n := len(values) / size
	shuffleFrom(shuffleVector(planes, values, size), planes, values, size)
	copy(planes[n*size:], values[n*size:])
}

func unshuffle(values, planes []byte, size int) {
	n := len(values) / size
	unshuffleFrom(unshuffleVector(values, planes, size), values, planes, size)
	copy(values[n*size:], planes[n*size:])
}

// shuffleFrom is the portable shuffle, of the values from number first on.
func shuffleFrom(first int, planes, values []byte, size int) {
	n := len(values) / size
	for k := range size {
		plane := planes[k*n:][:n]
		for i := first; i < n; i++ {
			plane[i] = values[i*size+k]
		}
	}
}

func unshuffleFrom(first int, values, planes []byte, size int) {
	n := len(values) / size
	for k := range size {
		plane := planes[k*n:][:n]
		for i := first; i < n; i++ {
			values[i*size+k] = plane[i]
		}
	}
}

// tileRows is how many rows stay in the cache while their columns are taken.
const tileRows = 128

// Transpose writes value c of every row to columns[c], which must have room
// for them. Rows are stride bytes apart, and each starts with len(columns)
// values of size bytes, 4 or 8. The last row may end with its values.
func Transpose(columns [][]byte, rows []byte, stride, size int) {
	width := len(columns) * size
	if width == 0 || len(rows) < width {
		return
	}
	total := (len(rows)-width)/stride + 1
	if stride == size {
		copy(columns[0][:total*size], rows)
		return
	}
	for first := 0; first < total; first += tileRows {
		count := min(tileRows, total-first)
		tile := rows[first*stride:]
		for c := transposeVector(columns, first, tile, count, stride, size); c < len(columns); c++ {
			gather(columns[c][first*size:(first+count)*size], tile[c*size:], stride, size)
		}
	}
}

// gather fills column with values that are stride bytes apart.
func gather(column, rows []byte, stride, size int) {
	le := binary.LittleEndian
	if size == 8 {
		for to, from := 0, 0; to < len(column); to, from = to+8, from+stride {
			le.PutUint64(column[to:], le.Uint64(rows[from:]))
		}
		return
	}
	for to, from := 0, 0; to < len(column); to, from = to+4, from+stride {
		le.PutUint32(column[to:], le.Uint32(rows[from:]))
	}
}
