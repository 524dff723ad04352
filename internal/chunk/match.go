package chunk

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Limits of the deflate format.
const (
	shortestCopy = 3
	longestCopy  = 258
	window       = 32 << 10
)

const (
	hashBits    = 12
	hashedBytes = 5

	// A search's stride grows by one after every 1<<patience misses.
	hasty    = 2
	thorough = 5
)

// A match is some literal bytes, then length bytes that repeat those distance back.
type match struct{ literals, length, distance uint16 }

// A matcher remembers the low 16 bits of the place where each hash was last seen.
type matcher [1 << hashBits]uint16

// find appends the matches of data[start:], which may reach back before start.
// Bytes after the last match are literal. It strides ever faster while it finds
// nothing, so a hasty search looks at some 250 of 8,192 bytes of noise.
func (m *matcher) find(matches []match, data []byte, start int, patience uint) []match {
	done := start
	misses := 0
	for at := max(start, 1); at+8 <= len(data); {
		here := binary.LittleEndian.Uint64(data[at-1:])
		before := uint32(here)
		here >>= 8
		slot := &m[here<<(64-8*hashedBytes)*0x9e3779b185ebca87>>(64-hashBits)]
		distance := int(uint16(at) - *slot)
		*slot = uint16(at)

		// Any distance in range will do for a stale one, and a branch here would be unpredictable.
		distance = (distance-1)&(window-1) + 1
		distance -= (distance - at) &^ ((distance - at) >> 31) // min(distance, at)
		length := 0
		if binary.LittleEndian.Uint32(data[at-distance:]) == uint32(here) {
			length = repeated(data, at, distance)
		}
		if (before^uint32(here))<<8 == 0 && (length == 0 || distance > 1) {
			// A run has the cheapest distance, so it wins a near tie.
			if run := repeated(data, at, 1); run+2 >= length {
				length, distance = run, 1
			}
		}
		if length == 0 {
			misses++
			at += 1 + misses>>(patience&7)
			continue
		}
		for at > done && at > distance && data[at-1] == data[at-1-distance] {
			at--
			length++
		}
		literals := at - done
		at += length
		for length > longestCopy {
			part := min(longestCopy, length-shortestCopy)
			matches = append(matches, match{uint16(literals), uint16(part), uint16(distance)})
			literals, length = 0, length-part
		}
		matches = append(matches, match{uint16(literals), uint16(length), uint16(distance)})
		done, misses = at, 0
	}
	return matches
}

// repeated returns how many bytes from at on equal those distance back.
func repeated(data []byte, at, distance int) int {
	const leap = 256
	a, b := data[at:], data[at-distance:]
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if differ := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
		if n == 64 {
			for n+leap+8 <= len(a) && bytes.Equal(a[n+8:n+8+leap], b[n+8:n+8+leap]) {
				n += leap
			}
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
