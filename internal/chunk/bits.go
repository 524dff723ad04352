package chunk

import "encoding/binary"

// A bitWriter writes the blocks of RFC 1951 to a buffer that has room for
// them and for 8 bytes more.
type bitWriter struct {
	out     []byte
	at      int    // whole bytes written
	pending uint64 // bits after them, already in out
	count   uint   // of these bits, under 8
}

// The kinds of block, above the bit that marks the last.
const (
	storedBlock  = 0 << 1
	fixedBlock   = 1 << 1
	dynamicBlock = 2 << 1
	lastBlock    = 1
)

// put writes up to 56 bits.
func (w *bitWriter) put(bits uint64, count uint) {
	bits = w.pending | bits<<(w.count&7)
	count += w.count
	binary.LittleEndian.PutUint64(w.out[w.at:], bits)
	w.at += int(count / 8)
	w.pending, w.count = bits>>(count&56), count&7
}

func (w *bitWriter) putCode(c code) { w.put(uint64(c.bits), uint(c.length)) }

func (w *bitWriter) align() { w.put(0, -w.count&7) }

func (w *bitWriter) putStored(data []byte) {
	for len(data) > 0 {
		n := min(len(data), 0xffff)
		w.put(storedBlock, 3)
		w.align()
		w.put(uint64(n)|uint64(n^0xffff)<<16, 32)
		w.at += copy(w.out[w.at:], data[:n])
		data = data[n:]
	}
}

// join returns the bits of two codes, one after the other.
func join(a, b code) (bits uint64, count uint) {
	return uint64(a.bits) | uint64(b.bits)<<(a.length&63), uint(a.length) + uint(b.length)
}

func (w *bitWriter) putLiterals(c *codes, data []byte) {
	out, at, pending, count := w.out, w.at, w.pending, w.count
	for ; len(data) >= 4; data = data[4:] {
		first, n := join(c.literal[data[0]], c.literal[data[1]])
		second, m := join(c.literal[data[2]], c.literal[data[3]])
		pending |= (first | second<<(n&63)) << (count & 63)
		count += n + m
		binary.LittleEndian.PutUint64(out[at:at+8], pending)
		at += int(count / 8)
		pending, count = pending>>(count&56), count&7
	}
	w.at, w.pending, w.count = at, pending, count
	for _, b := range data {
		w.putCode(c.literal[b])
	}
}

// putBody writes data, as its matches describe it, and ends the block.
func (w *bitWriter) putBody(c *codes, data []byte, matches []match) {
	at := 0
	for _, m := range matches {
		if m.literals == 1 { // what starts a run
			w.putCode(c.literal[data[at]])
		} else if m.literals > 0 {
			w.putLiterals(c, data[at:at+int(m.literals)])
		}
		at += int(m.literals) + int(m.length)
		symbol, extra := lengthSymbol(m.length)
		length, n := join(c.literal[symbol], extra)
		symbol, extra = distanceSymbol(m.distance)
		distance, k := join(c.distance[symbol], extra)
		w.put(length|distance<<(n&63), n+k)
	}
	w.putLiterals(c, data[at:])
	w.putCode(c.literal[endOfBlock])
}

// putHeader starts a block that brings its own codes.
func (w *bitWriter) putHeader(c *codes) {
	literals, distances := trimUnused(c.literal[:]), trimUnused(c.distance[:])
	var all [literalSymbols + distanceSymbols]code
	lengths := append(append(all[:0], literals...), distances...)

	type item struct{ symbol, extra uint8 }
	var space [len(all)]item
	items := space[:0]
	var counts [headerSymbols]uint16
	for i := 0; i < len(lengths); {
		length := lengths[i].length
		run := 1
		for i+run < len(lengths) && lengths[i+run].length == length && run < 138 && (length == 0 || run < 6) {
			run++
		}
		var next item
		switch {
		case length == 0 && run >= 11:
			next = item{18, uint8(run - 11)}
		case length == 0 && run >= 3:
			next = item{17, uint8(run - 3)}
		case run >= 3 && i > 0 && lengths[i-1].length == length:
			next = item{16, uint8(run - 3)}
		default:
			next, run = item{uint8(length), 0}, 1
		}
		items = append(items, next)
		counts[next.symbol]++
		i += run
	}

	var header [headerSymbols]code
	buildCode(header[:], counts[:], 7)
	order := []uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	for header[order[len(order)-1]].length == 0 {
		order = order[:len(order)-1]
	}
	w.put(uint64(dynamicBlock|(len(literals)-257)<<3|(len(distances)-1)<<8|(len(order)-4)<<13), 17)
	for _, symbol := range order {
		w.put(uint64(header[symbol].length), 3)
	}
	extraBits := [headerSymbols]uint16{16: 2, 17: 3, 18: 7}
	for _, it := range items {
		w.put(join(header[it.symbol], code{uint16(it.extra), extraBits[it.symbol]}))
	}
}

func trimUnused(codes []code) []code {
	for codes[len(codes)-1].length == 0 {
		codes = codes[:len(codes)-1]
	}
	return codes
}
