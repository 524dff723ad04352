package analysis

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

var signals = flag.Int("signals", 0, "measure the coverage on this many signals of each kind, and print the manual's table")

// trueMean is the mean of every signal.
const trueMean = 5.0

// kind is a family of signals.
type kind struct {
	name        string
	steps       int
	correlation float64 // of the noise from one step to the next
	noise       float64 // its standard deviation
	amplitude   float64 // of a sine with a period of 20 to 80 steps
}

// kinds are the families in the manual's table.
var kinds = []kind{
	{"white", 200, 0, 1, 0},
	{"white", 4000, 0, 1, 0},
	{"correlated, 0.9", 4000, 0.9, 1, 0},
	{"correlated, 0.99", 1000, 0.99, 1, 0},
	{"correlated, 0.99", 4000, 0.99, 1, 0},
	{"correlated, 0.99", 20000, 0.99, 1, 0},
	{"periodic, 1% white", 4000, 0, 0.01, 1},
	{"periodic, 30% white", 4000, 0, 0.3, 1},
	{"periodic, 30% correlated, 0.95", 4000, 0.95, 0.3, 1},
}

// signal returns the kind's signal for a seed. A transient starts 2 to 20 times
// the fluctuations' size away from the mean and decays by a factor e every 1 to
// 5% of the steps; the sine grows to its amplitude at the same pace.
func (k kind) signal(seed uint64, transient bool) []float64 {
	random := rand.New(rand.NewPCG(seed, uint64(k.steps)))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	period, phase := between(20, 80), between(0, 2*math.Pi)
	offset, decay := between(2, 20)*max(k.noise, k.amplitude), between(0.01, 0.05)*float64(k.steps)
	noise, kick := random.NormFloat64(), math.Sqrt(1-k.correlation*k.correlation)
	signal := make([]float64, k.steps)
	for i := range signal {
		left := 0.0
		if transient {
			left = math.Exp(-float64(i) / decay)
		}
		noise = k.correlation*noise + kick*random.NormFloat64()
		signal[i] = trueMean + offset*left + k.noise*noise + (1-left)*k.amplitude*math.Sin(2*math.Pi*float64(i)/period+phase)
	}
	return signal
}

// tally counts signals: all, those given a mean, and those whose interval covers the truth.
type tally struct{ all, answered, covered, published int }

func (c *tally) add(trace *Trace) {
	covers := func(e Estimate) bool { return math.Abs(e.Mean-trueMean) <= e.U95 }
	c.all++
	if e := trace.Estimate(true); e.State == Settled {
		if c.answered++; covers(e) {
			c.covered++
		}
	}
	if covers(trace.Published(true)) {
		c.published++
	}
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

func TestCoverage(t *testing.T) {
	t.Parallel()
	var c tally
	for _, k := range kinds {
		if k.correlation > 0.95 {
			continue
		}
		k.steps = min(k.steps, 1000)
		for seed := range uint64(24) {
			c.add(traceOf(k.signal(seed, seed%2 == 0)))
		}
	}
	if percent(c.answered, c.all) < 95 || percent(c.covered, c.answered) < 93 || percent(c.published, c.all) > 75 {
		t.Errorf("%+v", c)
	}
}

func TestCoverageTable(t *testing.T) {
	if *signals == 0 {
		t.Skip("needs -signals")
	}
	// The factors were chosen on lower seeds.
	const firstSeed = 1_000_000
	fmt.Println("| Signal | Steps | Transient | Given a mean | Covered | Covered, as published |\n|---|--:|---|--:|--:|--:|")
	for _, k := range kinds {
		for i, transient := range []string{"no", "yes"} {
			var c tally
			for n := range *signals {
				c.add(traceOf(k.signal(uint64(firstSeed+n), i == 1)))
			}
			fmt.Printf("| %s | %d | %s | %.1f%% | %.1f%% | %.1f%% |\n", k.name, k.steps, transient,
				percent(c.answered, c.all), percent(c.covered, c.answered), percent(c.published, c.all))
			if percent(c.covered, c.answered) < 90 {
				t.Errorf("%s, %d steps: under 90%%", k.name, k.steps)
			}
		}
	}
}
