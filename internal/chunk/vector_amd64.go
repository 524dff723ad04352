//go:build !purego

package chunk

import (
	"hash/adler32"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2

// vectorBytes is the width of a register, and so the values shuffled in a step.
const vectorBytes = 32

//go:noescape
func shuffle8(planes, values *byte, planeBytes, steps int)

//go:noescape
func shuffle4(planes, values *byte, planeBytes, steps int)

//go:noescape
func unshuffle8(values, planes *byte, planeBytes, steps int)

//go:noescape
func unshuffle4(values, planes *byte, planeBytes, steps int)

//go:noescape
func transpose8(columns *[4]*byte, rows *byte, stride, steps int)

//go:noescape
func transpose4(columns *[4]*byte, rows *byte, stride, steps int)

// adlerSums returns the sum of the bytes, and their sum with each weighted by
// its distance from the end, the last by 1.
//
//go:noescape
func adlerSums(b *byte, steps int) (plain, weighted uint32)

// shuffleVector shuffles the leading values, and returns how many.
func shuffleVector(planes, values []byte, size int) int {
	return permute(shuffle4, shuffle8, planes, values, size)
}

func unshuffleVector(values, planes []byte, size int) int {
	return permute(unshuffle4, unshuffle8, values, planes, size)
}

func permute(by4, by8 func(to, from *byte, planeBytes, steps int), to, from []byte, size int) int {
	n := len(from) / size
	steps := n / vectorBytes
	switch {
	case !useAVX2 || steps == 0:
		return 0
	case size == 4:
		by4(&to[:n*size][0], &from[0], n, steps)
	case size == 8:
		by8(&to[:n*size][0], &from[0], n, steps)
	default:
		return 0
	}
	return steps * vectorBytes
}

// transposeVector moves count rows to the leading columns, from their value
// number first on, in squares of four by four. It returns how many columns.
func transposeVector(columns [][]byte, first int, rows []byte, count, stride, size int) int {
	if !useAVX2 || count < 4 {
		return 0
	}
	done := len(columns) &^ 3
	rows = rows[:(count-1)*stride+done*size]
	for c := 0; c < done; c += 4 {
		group := (*[4][]byte)(columns[c:])
		transposeSquares(group, first, rows[c*size:], count/4, stride, size)
		if last := count - 4; last%4 != 0 { // a square that overlaps the one before
			transposeSquares(group, first+last, rows[last*stride+c*size:], 1, stride, size)
		}
	}
	return done
}

func transposeSquares(columns *[4][]byte, first int, rows []byte, squares, stride, size int) {
	var to [4]*byte
	for i := range to {
		to[i] = &columns[i][first*size : (first+4*squares)*size][0]
	}
	if size == 8 {
		transpose8(&to, &rows[0], stride, squares)
	} else {
		transpose4(&to, &rows[0], stride, squares)
	}
}

// checksum is Adler-32.
func checksum(b []byte) uint32 {
	if !useAVX2 {
		return adler32.Checksum(b)
	}
	const modulus = 65521
	const span = 4096 // over which neither sum outgrows 32 bits
	low, high := uint64(1), uint64(0)
	for len(b) >= vectorBytes {
		n := min(len(b), span) &^ (vectorBytes - 1)
		plain, weighted := adlerSums(&b[0], n/vectorBytes)
		high = (high + uint64(n)*low + uint64(weighted)) % modulus
		low = (low + uint64(plain)) % modulus
		b = b[n:]
	}
	for _, v := range b {
		low += uint64(v)
		high += low
	}
	return uint32(high%modulus<<16 | low%modulus)
}
