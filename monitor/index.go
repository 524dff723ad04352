package monitor

import (
	"sort"

	"simrec/internal/catalog"
	"simrec/internal/journal"
	"simrec/internal/record"
	"simrec/internal/runfile"
	"simrec/schema"
)

// spanBytes is about the most of the journal that is read to find one row.
const spanBytes = 256 << 10

// index says where in the journal the rows are that the published file lacks.
type index struct {
	catalog.Discard
	file       *runfile.File
	streams    map[*catalog.Stream]*whereabouts
	events     []schema.Event
	attributes map[[2]string]schema.Value // by path and name

	frame    journal.Frame
	producer uint32
	frames   int // counts them from 1
}

type whereabouts struct {
	published int64 // rows to take from the file
	spans     []span
	open      bool // the last span can take more

	frame       int // the last that had rows of this stream
	rowsInFrame int64
}

// span is a run of rows that one producer sent, in a stretch of the journal.
type span struct {
	first, count int64
	skip         int64 // rows of the stream that precede them in the first frame
	from, to     int64
	// The catalog forgets a producer's bindings when it leaves.
	producer uint32
	columns  map[uint32][]int
}

func newIndex(file *runfile.File) *index {
	return &index{file: file, streams: map[*catalog.Stream]*whereabouts{}, attributes: map[[2]string]schema.Value{}}
}

func (x *index) of(s *catalog.Stream) *whereabouts {
	if x.streams[s] == nil {
		x.streams[s] = &whereabouts{published: x.file.Rows(s.Name)}
	}
	return x.streams[s]
}

func (x *index) apply(c *catalog.Catalog, frame journal.Frame) {
	preamble, _, _ := catalog.Split(frame.Payload)
	x.frame, x.producer = frame, preamble.Producer
	x.frames++
	c.Apply(frame.Payload, x)
	x.frame.Payload = nil
}

func (x *index) Rows(s *catalog.Stream, id uint32, columns []int, rows record.Rows) {
	w := x.of(s)
	if w.frame != x.frames {
		w.frame, w.rowsInFrame = x.frames, 0
	}
	if !w.open || x.frame.Start-w.last().from >= spanBytes || w.last().producer != x.producer {
		var known map[uint32][]int
		if len(w.spans) > 0 && w.last().producer == x.producer {
			known = w.last().columns
		} else {
			known = map[uint32][]int{}
		}
		w.spans = append(w.spans, span{first: s.Rows, skip: w.rowsInFrame, from: x.frame.Start, producer: x.producer, columns: known})
	}
	last := w.last()
	last.count, last.to, last.columns[id] = last.count+int64(rows.Count), x.frame.End, columns
	w.open, w.rowsInFrame = true, w.rowsInFrame+int64(rows.Count)
}

func (w *whereabouts) last() *span { return &w.spans[len(w.spans)-1] }

// from returns the spans that hold row and later ones.
func (w *whereabouts) from(row int64) []span {
	return w.spans[sort.Search(len(w.spans), func(i int) bool { return w.spans[i].first+w.spans[i].count > row }):]
}

func (x *index) Cut(lengths map[*catalog.Stream]int64, _ int) {
	for s, rows := range lengths {
		w := x.of(s)
		w.published, w.open = min(w.published, rows), false
		for len(w.spans) > 0 && w.last().first >= rows {
			w.spans = w.spans[:len(w.spans)-1]
		}
		if len(w.spans) > 0 {
			w.last().count = min(w.last().count, rows-w.last().first)
		}
	}
}

func (x *index) Attribute(a *schema.Attribute) { x.attributes[[2]string{a.Target, a.Name}] = a.Value }

func (x *index) Event(e schema.Event) { x.events = append(x.events, e) }
