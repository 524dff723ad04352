package stats_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

const steadyChannels = "iteration,inner_iter,res_p,rms[U],Cd"

func steadyRow(i float64) []float64 {
	return []float64{i, 5, math.Pow(10, -i/50), -1 - i/98, 2 + math.Exp(-i/20)}
}

func TestRules(t *testing.T) {
	l := start(t)
	l.add("history", steadyChannels, 0, 401, steadyRow)
	l.expectRules(true, "res_p < 1e-7", "rms[U] < -4.9", "rms[U] < 2e-5", "history/r* < 1e-4", "history < 3", "iteration >= 400",
		"drop(res_p) > 7.9", "drop(r*) > 3.9", "cauchy(Cd, 100) < 1e-6", "cauchy(Cd, 200) < 0.01%", "u95(Cd) < 0.001%", "converged")
	l.expectRules(false, "res_p < 1e-9", "rms[U] < -5.1", "rms[U] < 1e-6", "history/r* < 1e-6", "iteration > 400", "drop(r*) > 4.1",
		"cauchy(Cd, 200) < 1e-6", "cauchy(Cd, 402) < 9", "u95(Cd) < 1e-12", "u95(rms[U]) < 9", "periodic", "stalled", "diverging", "nan", "nan(*)")

	if got := l.check(false, "converged", "periodic"); got.Met || !strings.HasPrefix(got.Reason, "periodic (converged: ") {
		t.Errorf("all: %+v", got)
	}
	if got := l.check(true, "periodic", "Cx > 1", "converged"); !got.Met || got.Alarm || len(got.Faults) != 1 {
		t.Errorf("any: %+v", got)
	}
	if !l.check(false, "converged", "nan").Met || l.check(false).Met || l.check(true).Met {
		t.Error("a silent alarm must not hold rules back, and no rules are never met")
	}

	l.add("history", steadyChannels, 401, 402, func(i float64) []float64 { return []float64{i, 5, 1, 1, math.NaN()} })
	l.add("history", steadyChannels, 402, 410, steadyRow)
	if got := l.check(false, "periodic", "nan"); !got.Met || !got.Alarm || got.Reason != "nan (history/Cd is NaN in row 401)" {
		t.Errorf("alarm: %+v", got)
	}
	l.expectRules(false, "nan(res_p)")
}

func TestResidualThatStartsAtRoundOff(t *testing.T) {
	l := start(t)
	l.add("history", "Time_Iter,rms[V]", 0, 1, func(float64) []float64 { return []float64{0, -16.7} })
	l.expectRules(false, "rms[V] < -8")
	l.add("history", "Time_Iter,rms[V]", 1, 5, func(i float64) []float64 { return []float64{0, -2.5 * i} })
	l.expectRules(true, "rms[V] < -8")
}

func TestInnerIterationsOfTheFirstStepAreNoSteps(t *testing.T) {
	l := start(t)
	l.add("forces", "step,Cd", 0, 100, func(float64) []float64 { return []float64{1, 2} })
	l.expectRules(false, "cauchy(Cd, 10) < 1e-3", "converged")
}

func TestRowsFromBeforeARestartMeetNoRule(t *testing.T) {
	l := start(t)
	// An event notes the lengths of the first streams only.
	for i := range 40 {
		l.must(l.Put(fmt.Sprint("counts/step", i), 1))
	}
	l.add("history", steadyChannels, 0, 100, steadyRow)
	l.must(l.Checkpoint(100))
	l.add("history", steadyChannels, 100, 200, func(i float64) []float64 {
		return []float64{i, 5, math.Pow(10, i-100), -9, math.Sqrt(190 - i)}
	})
	rules := []string{"nan", "nan(Cd)", "diverging", "rms[U] < -8"}
	l.expectRules(true, rules...)

	l.end(l.Abort)
	l.open(true)
	l.expectRules(false, rules...)
	l.must(l.Rewind(100))
	l.expectRules(false, append(rules, "iteration > 50")...)
	l.add("history", steadyChannels, 100, 101, steadyRow)
	l.expectRules(false, rules...)
	l.expectRules(true, "iteration > 50")
}

func TestResumeWithoutRewindForgivesTheOldBlowUp(t *testing.T) {
	l := start(t)
	l.add("history", steadyChannels, 0, 2000, func(i float64) []float64 {
		return []float64{i, 5, math.Pow(10, max(0, i-1900)/10), -1, math.Sqrt(1990 - i)}
	})
	l.end(l.Abort)
	l.open(true)
	l.add("history", steadyChannels, 0, 2, steadyRow)
	l.expectRules(false, "nan", "diverging")
}
