package chunk

import (
	"bytes"
	"hash/adler32"
	"testing"
)

func noise(n int) []byte { return signals["noise"].values(n/8+1, 8)[:n:n] }

func TestVectorAndPortableShuffleAgree(t *testing.T) {
	for _, size := range []int{4, 8} {
		for rows := range 130 {
			values := noise(rows*size + 1)[1:] // not aligned
			want := plainShuffle(values, size)
			vector, portable := make([]byte, len(values)), make([]byte, len(values))
			shuffle(vector, values, size)
			shuffleFrom(0, portable, values, size)
			if !bytes.Equal(vector, want) || !bytes.Equal(portable, want) {
				t.Fatalf("shuffle of %d values of %d bytes", rows, size)
			}
			unshuffle(vector, want, size)
			unshuffleFrom(0, portable, want, size)
			if !bytes.Equal(vector, values) || !bytes.Equal(portable, values) {
				t.Fatalf("unshuffle of %d values of %d bytes", rows, size)
			}
		}
	}
}

func TestChecksumIsAdler32(t *testing.T) {
	for _, data := range [][]byte{noise(70_000), bytes.Repeat([]byte{0xff}, 70_000)} {
		for _, n := range []int{0, 1, 31, 32, 33, 4095, 4096, 4097, 5552, 70_000} {
			if got, want := checksum(data[:n]), adler32.Checksum(data[:n]); got != want {
				t.Errorf("%d bytes: %08x, want %08x", n, got, want)
			}
		}
	}
}

func TestTranspose(t *testing.T) {
	for _, size := range []int{4, 8} {
		for width := 1; width <= 9; width++ {
			for _, count := range []int{0, 1, 3, 4, 5, tileRows, 2*tileRows + 7} {
				for _, gap := range []int{0, 4} {
					stride := width*size + gap
					rows := noise(count * stride)
					checkTranspose(t, rows, width, count, stride, size)
					checkTranspose(t, rows[:max(len(rows)-gap, 0)], width, count, stride, size)
				}
			}
		}
	}
}

func checkTranspose(t *testing.T, rows []byte, width, count, stride, size int) {
	t.Helper()
	const fence = 32 // after each column, to stay zero
	length := count*size + fence
	got, want := make([]byte, width*length), make([]byte, width*length)
	columns := make([][]byte, width)
	for c := range columns {
		columns[c] = got[c*length:][:count*size]
		for r := range count {
			copy(want[c*length+r*size:][:size], rows[r*stride+c*size:])
		}
	}
	if Transpose(columns, rows, stride, size); !bytes.Equal(got, want) {
		t.Fatalf("%d rows of %d values of %d bytes, %d apart", count, width, size, stride)
	}
}
