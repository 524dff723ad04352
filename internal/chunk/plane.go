package chunk

import (
	"math"
	"slices"
)

const (
	// longestBlock keeps every count and length of a block within 16 bits.
	longestBlock = 32 << 10
	// shortestBlock joins planes too short to pay for blocks of their own.
	shortestBlock = 64
	// A slower kind of block must save 1/worthwhile of the block's bytes.
	worthwhile = 32
)

// A planeDeflater writes each plane in the cheapest kind of block: stored, with
// deflate's fixed codes, or with codes of its own.
type planeDeflater struct {
	matcher matcher
	matches []match
	codes   codes

	// What the block at hand consists of.
	literals  [literalSymbols]uint16
	distances [distanceSymbols]uint16
}

// deflate appends the deflate stream of planes, each of planeBytes, to dst.
func (d *planeDeflater) deflate(dst, planes []byte, planeBytes int) []byte {
	if planeBytes < shortestBlock {
		planeBytes = len(planes)
	}
	// No block is kept that is larger than stored, but one may be tried, and
	// no byte takes more than 12 bits on average.
	const header = 1024
	room := len(planes) + len(planes)/8 + min(len(planes), longestBlock)/2 + header
	dst = slices.Grow(dst, room)
	w := bitWriter{out: dst[:len(dst)+room], at: len(dst)}
	clear(d.matcher[:])

	written := 0 // neighbours that are stored share a block, so they wait
	for next := cut(planes, 0, planeBytes); next.start < len(planes); {
		b := next
		next = cut(planes, b.end, planeBytes)
		// Codes take long to build, and planes of long runs can share theirs.
		for b.longRuns && next.longRuns && next.end-b.start <= longestBlock {
			b.end, b.flat = next.end, false
			next = cut(planes, b.end, planeBytes)
		}
		patience := uint(hasty)
		if b.runs {
			patience = thorough
		}
		start, end, block := b.start, b.end, planes[b.start:b.end]
		d.matches = d.matcher.find(d.matches[:0], planes[:end], start, patience)
		kind := d.choose(block, b.flat)
		if kind == storedBlock {
			continue
		}
		w.putStored(planes[written:start])
		before := w
		d.write(&w, kind, block)
		written = end
		if w.at-before.at > len(block) {
			w, written = before, start
		}
	}
	w.putStored(planes[written:])
	w.put(lastBlock|fixedBlock, 3)
	w.putCode(fixedCodes.literal[endOfBlock])
	w.align()
	return w.out[:w.at]
}

func (d *planeDeflater) write(w *bitWriter, kind int, block []byte) {
	if kind == fixedBlock {
		w.put(fixedBlock, 3)
		w.putBody(&fixedCodes, block, d.matches)
		return
	}
	buildCode(d.codes.literal[:], d.literals[:], longestCode)
	buildCode(d.codes.distance[:], d.distances[:], longestCode)
	w.putHeader(&d.codes)
	w.putBody(&d.codes, block, d.matches)
}

// choose returns the kind of block for bytes whose matches have been found.
// If that is dynamicBlock, their symbols have been counted.
func (d *planeDeflater) choose(block []byte, flat bool) int {
	matched := 0
	for _, m := range d.matches {
		matched += int(m.length)
	}
	if flat && matched <= len(block)/worthwhile {
		return storedBlock
	}
	if symbols := len(block) - matched + 2*len(d.matches); symbols <= 24 && matched > symbols {
		return fixedBlock
	}

	extra := d.count(block)
	fixedLiterals, ownLiterals := cost(d.literals[:], fixedCodes.literal[:])
	fixedDistances, ownDistances := cost(d.distances[:], fixedCodes.distance[:])
	const header = 100 // bits, besides those that cost gives to each symbol
	stored := 8 * len(block)
	fixed := extra + fixedLiterals + fixedDistances
	own := extra + ownLiterals + ownDistances + header
	switch {
	case min(fixed, own) > stored-stored/worthwhile:
		return storedBlock
	case own > fixed-fixed/worthwhile:
		return fixedBlock
	}
	return dynamicBlock
}

// count counts the symbols of a block, and returns the extra bits of its matches.
func (d *planeDeflater) count(block []byte) (extraBits int) {
	clear(d.literals[:])
	clear(d.distances[:])
	at := 0
	for _, m := range d.matches {
		for _, b := range block[at : at+int(m.literals)] {
			d.literals[b]++
		}
		at += int(m.literals) + int(m.length)
		length, lengthExtra := lengthSymbol(m.length)
		distance, distanceExtra := distanceSymbol(m.distance)
		d.literals[length]++
		d.distances[distance]++
		extraBits += int(lengthExtra.length + distanceExtra.length)
	}
	for _, b := range block[at:] {
		d.literals[b]++
	}
	d.literals[endOfBlock]++
	return extraBits
}

// cost returns the bits that symbols take in the fixed code, and an estimate
// for a code of their own, its description included.
func cost(counts []uint16, fixedCode []code) (fixed, own int) {
	const description = 4 // bits a symbol
	total, used, information := 0, 0, 0
	for symbol, count := range counts {
		if count == 0 {
			continue
		}
		n := int(count)
		total += n
		used++
		fixed += n * int(fixedCode[symbol].length)
		information += n * log2(n)
	}
	return fixed, max(total, (total*log2(total)-information)>>logFraction) + used*description
}

const logFraction = 8

// log2 has logFraction bits after the point, and is off by at most 0.09: the
// bits of a float are a straight-line estimate of its logarithm.
func log2(n int) int {
	return int(math.Float32bits(float32(n))>>(23-logFraction)) - 127<<logFraction
}

// A piece is a plane, or part of a long one, and what a sample shows of it.
type piece struct {
	start, end     int
	flat           bool // all byte values seem equally likely
	runs, longRuns bool // bytes tend to repeat the one before
}

// cut returns the piece that begins at start.
func cut(planes []byte, start, planeBytes int) piece {
	if start == len(planes) {
		return piece{start: start}
	}
	end := min(start+longestBlock, (start/planeBytes+1)*planeBytes, len(planes))
	data := planes[start:end]

	const samples = 160
	var seen [256]uint16
	step := max(len(data)/samples, 2) | 1 // odd, to miss the periods of counters
	taken, pairs, repeats := 0, 0, 0
	for i := 0; i+1 < len(data); i += step {
		pairs += int(seen[data[i]])
		seen[data[i]]++
		repeats += int((uint32(data[i]^data[i+1]) - 1) >> 31) // 1 if equal, without a branch
		taken++
	}
	// In noise, one pair of bytes in 256 is equal.
	return piece{start, end, pairs*170 <= taken*(taken-1)/2, repeats*2 > taken, repeats*5 > taken*4}
}
