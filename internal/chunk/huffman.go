package chunk

import (
	"math/bits"
	"slices"
)

// The alphabets of RFC 1951.
const (
	endOfBlock      = 256
	literalSymbols  = 286 // bytes, the end of a block, and lengths
	distanceSymbols = 30
	headerSymbols   = 19
)

// longestCode is one less than deflate allows, so that four codes fit one write.
const longestCode = 14

// A code is a bit string, lowest bit first.
type code struct{ bits, length uint16 }

// lengthSymbol returns the symbol of a match's length and its extra bits.
func lengthSymbol(length uint16) (symbol int, extra code) {
	if length == longestCopy {
		return literalSymbols - 1, code{}
	}
	v := length - shortestCopy
	n := uint16(bits.Len16(v|4) - 3)
	return endOfBlock + 1 + int(4*n+v>>(n&15)), code{v & (1<<(n&15) - 1), n}
}

func distanceSymbol(distance uint16) (symbol int, extra code) {
	v := distance - 1
	n := uint16(bits.Len16(v|2) - 2)
	return int(2*n + v>>(n&15)), code{v & (1<<(n&15) - 1), n}
}

// codes are the two codes of a block.
type codes struct {
	literal  [literalSymbols]code
	distance [distanceSymbols]code
}

var fixedCodes = func() (c codes) {
	// First symbol, its bit string, and the length of that and the following ones.
	spans := [][3]uint16{{0, 0x30, 8}, {144, 0x190, 9}, {256, 0, 7}, {280, 0xc0, 8}}
	for _, span := range spans {
		for symbol := span[0]; symbol < literalSymbols; symbol++ {
			c.literal[symbol] = reversed(span[1]+symbol-span[0], span[2])
		}
	}
	for symbol := range uint16(distanceSymbols) {
		c.distance[symbol] = reversed(symbol, 5)
	}
	return c
}()

// reversed returns the code of a bit string that is given highest bit first.
func reversed(value, length uint16) code {
	return code{bits.Reverse16(value) >> ((16 - length) & 15), length}
}

// buildCode makes a Huffman code for counts, with no code longer than limit.
func buildCode(codes []code, counts []uint16, limit int) {
	var usedSpace, leafSpace [literalSymbols]uint32
	used := usedSpace[:0] // count<<16 | symbol
	for symbol, n := range counts {
		if n > 0 {
			used = append(used, uint32(n)<<16|uint32(symbol))
		}
	}
	// zlib accepts only a complete code, which takes two symbols.
	if len(used) < 2 {
		clear(codes)
		other := uint16(1)
		if len(used) == 1 {
			other = max(uint16(used[0]), 1)
		}
		codes[0], codes[other] = code{0, 1}, code{1, 1}
		return
	}
	leaves := append(leafSpace[:0], used...)
	sortLeaves(leaves)

	clear(codes)
	perLength := countLengths(leaves, limit)
	for length := limit; length > 0; length-- {
		for _, leaf := range leaves[:perLength[length]] {
			codes[uint16(leaf)].length = uint16(length)
		}
		leaves = leaves[perLength[length]:]
	}
	// Canonical bit strings count up, by length and then by symbol.
	var next [16]uint16
	for n := 1; n <= limit; n++ {
		next[n] = (next[n-1] + uint16(perLength[n-1])) << 1
	}
	for _, leaf := range used {
		c := &codes[uint16(leaf)]
		*c = reversed(next[c.length&15], c.length)
		next[c.length&15]++
	}
}

// sortLeaves sorts by count. Most counts are small, and those need no comparing.
func sortLeaves(leaves []uint32) {
	const large = 255
	if len(leaves) <= 16 {
		slices.Sort(leaves)
		return
	}
	var next [large + 1]uint16
	for _, leaf := range leaves {
		next[min(leaf>>16, large)]++
	}
	sum := uint16(0)
	for i, n := range next {
		next[i], sum = sum, sum+n
	}
	small := next[large]
	var sorted [literalSymbols]uint32
	for _, leaf := range leaves {
		place := &next[min(leaf>>16, large)]
		sorted[*place] = leaf
		*place++
	}
	copy(leaves, sorted[:])
	slices.Sort(leaves[small:])
}

// countLengths returns how many of the sorted leaves get a code of each length.
func countLengths(leaves []uint32, limit int) (perLength [16]int) {
	// Inner nodes are made in order of weight, so the two lightest nodes are
	// always at the front of the leaves or of the inner nodes.
	var weight [literalSymbols]uint32
	var parent, depth [literalSymbols]uint16
	root := len(leaves) - 2
	leaf, inner := 0, 0
	for node := range root + 1 {
		sum := uint32(0)
		for range 2 {
			if leaf < len(leaves) && (inner == node || leaves[leaf]>>16 <= weight[inner]) {
				sum += leaves[leaf] >> 16
				leaf++
			} else {
				sum += weight[inner]
				parent[inner] = uint16(node)
				inner++
			}
		}
		weight[node] = sum
	}
	// From the root down, each inner node splits a code in two. One that lies
	// too deep splits the longest code that can be split instead.
	perLength[1] = 2
	for node := root - 1; node >= 0; node-- {
		depth[node] = depth[parent[node]] + 1
		length := min(int(depth[node]), limit-1)
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		perLength[length+1] += 2
	}
	return perLength
}
