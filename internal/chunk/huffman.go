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
	literal  [literalSymbols + 2]code // the fixed code has two symbols that are never used
	distance [distanceSymbols]code
}

var fixedCodes = func() (c codes) {
	from := 0
	for _, span := range [][2]int{{144, 8}, {256, 9}, {280, 7}, {288, 8}} {
		for ; from < span[0]; from++ {
			c.literal[from].length = uint16(span[1])
		}
	}
	for i := range c.distance {
		c.distance[i].length = 5
	}
	assignBits(c.literal[:])
	assignBits(c.distance[:])
	return c
}()

// assignBits gives canonical bit strings to codes that have their lengths.
func assignBits(codes []code) {
	var count, next [16]uint16
	for _, c := range codes {
		if c.length > 0 {
			count[c.length&15]++
		}
	}
	for n := 1; n < len(next); n++ {
		next[n] = (next[n-1] + count[n-1]) << 1
	}
	for i, c := range codes {
		if n := c.length & 15; n > 0 {
			codes[i].bits = bits.Reverse16(next[n]) >> (16 - n)
			next[n]++
		}
	}
}

// buildCode makes a Huffman code for counts, with no code longer than limit.
func buildCode(codes []code, counts []uint16, limit int) {
	var space [literalSymbols]uint32
	leaves := space[:0] // count<<16 | symbol
	for symbol, n := range counts {
		if n > 0 {
			leaves = append(leaves, uint32(n)<<16|uint32(symbol))
		}
	}
	// zlib accepts only a complete code, which takes two symbols.
	for symbol := 0; len(leaves) < 2; symbol++ {
		if counts[symbol] == 0 {
			leaves = append(leaves, uint32(symbol))
		}
	}
	sortLeaves(leaves)

	clear(codes)
	perLength := countLengths(leaves, limit)
	for length := limit; length > 0; length-- {
		for _, leaf := range leaves[:perLength[length]] {
			codes[uint16(leaf)].length = uint16(length)
		}
		leaves = leaves[perLength[length]:]
	}
	assignBits(codes)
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
