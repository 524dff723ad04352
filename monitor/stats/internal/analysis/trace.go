package analysis

import "slices"

const (
	detailedBlocks = 16384 // a detailed trace of up to this many steps is exact
	recentBlocks   = 8192
	middleSteps    = 64 // steps in a block of the view between the finest and the whole
	outlineBlocks  = 512
)

// view holds a bounded number of blocks of equally many steps.
type view struct {
	limit   int
	size    float64 // steps in a block
	sliding bool    // when full, forget the older half instead of merging pairs
	blocks  []block
	open    block
}

func (v *view) add(step *block) {
	if v.open.absorb(step); v.open.steps < v.size {
		return
	}
	v.blocks = append(v.blocks, v.open)
	v.open = block{}
	if len(v.blocks) < v.limit {
		return
	}
	half := v.limit / 2
	if v.sliding {
		copy(v.blocks, v.blocks[half:])
	} else {
		for i := range half {
			v.blocks[i] = v.blocks[2*i]
			v.blocks[i].absorb(&v.blocks[2*i+1])
		}
		v.size *= 2
	}
	v.blocks = v.blocks[:half]
}

// Trace is a signal's history in bounded memory: all of it in blocks that grow
// with it, and its latest part finely.
type Trace struct {
	views  []view // the whole first, then finer and finer
	steps  int
	last   block // held back, since its weight depends on the next step's time
	before float64
}

// NewDetailed returns a trace for [Trace.Estimate], of 2 MB at most.
func NewDetailed() *Trace {
	return &Trace{views: []view{
		{limit: detailedBlocks, size: 1},
		{limit: recentBlocks, size: middleSteps, sliding: true},
		{limit: recentBlocks, size: 1, sliding: true},
	}}
}

// NewOutline returns a small trace that has at least the given number of latest steps exactly.
func NewOutline(recent int) *Trace {
	return &Trace{views: []view{
		{limit: outlineBlocks, size: 1},
		{limit: max(2*recent, outlineBlocks), size: 1, sliding: true},
	}}
}

// Add appends a step. Time must grow, and value must be finite.
func (t *Trace) Add(row int64, time, value float64) {
	if t.steps > 0 {
		after := time - t.last.at
		if t.steps == 1 {
			t.before = after
		}
		t.last.weight = (t.before + after) / 2
		t.before = after
		for i := range t.views {
			t.views[i].add(&t.last)
		}
	}
	t.steps++
	t.last = block{row: row, at: time, steps: 1, weight: 1, mean: value, min: value, max: value}
}

// Steps returns how many steps were added.
func (t *Trace) Steps() int { return t.steps }

// snapshot returns view i with every step so far.
func (t *Trace) snapshot(i int) []block {
	if t.steps == 0 {
		return nil
	}
	v := &t.views[i]
	open, last := v.open, t.last
	if t.steps > 1 {
		last.weight = t.before
	}
	open.absorb(&last)
	return append(slices.Clip(v.blocks), open)
}

func (t *Trace) whole() []block  { return t.snapshot(0) }
func (t *Trace) recent() []block { return t.snapshot(len(t.views) - 1) }

// Highest returns the largest value of a trace that is not empty.
func (t *Trace) Highest() float64 { return total(t.whole()).max }

// Window returns the range and the mean of the latest steps, which the trace must have.
func (t *Trace) Window(steps int) (span, mean float64) {
	recent := t.recent()
	window := total(recent[len(recent)-steps:])
	return window.span(), window.mean
}
