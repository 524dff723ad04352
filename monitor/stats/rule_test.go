package stats

import (
	"errors"
	"strings"
	"testing"

	"simrec/schema"
)

func TestParseRule(t *testing.T) {
	for text, want := range map[string]rule{
		"rms[P] < -8":                    {pattern: "rms[P]", below: true, limit: -8},
		"residuals/*<=1.0D-06":           {pattern: "residuals/*", below: true, orEqual: true, limit: 1e-6},
		"Cd(f) > 2":                      {pattern: "Cd(f)", limit: 2},
		"drag and lift > 2":              {pattern: "drag and lift", limit: 2},
		"Drop( p ) >= 4":                 {kind: dropRule, pattern: "p", orEqual: true, limit: 4},
		"cauchy(U(1,2), 50) < 50 %":      {kind: cauchyRule, pattern: "U(1,2)", steps: 50, below: true, limit: 0.5, relative: true},
		"u95 (forces/Drag force) < 1e-3": {kind: u95Rule, pattern: "forces/Drag force", below: true, limit: 1e-3},
		"Periodic":                       {kind: verdictRule, verdict: Periodic},
		"NaN":                            {kind: nanRule},
		"nan(*)":                         {kind: nanRule, pattern: "*"},
		"diverging":                      {kind: divergingRule},
	} {
		want.text = text
		if got, err := parseRule(text); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadRules(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "write CHANNEL < LEVEL",
		"convergd":                "write CHANNEL < LEVEL",
		"p = 3":                   "write CHANNEL < LEVEL",
		"nan()":                   "write CHANNEL < LEVEL",
		"mean(forces/Cd) < 1":     "write CHANNEL < LEVEL",
		"u95(Cd < 1":              "write CHANNEL < LEVEL",
		"p < 1e-6 and U < 1e-6":   "one condition",
		"p < 1e-6 or nan":         "one condition",
		"nan or p < 1e-6":         "one condition",
		"p < 0,5":                 "not a number",
		"p < nan":                 "not a number",
		"< 3":                     "names no channel",
		"p < 3%":                  "percentage",
		"drop(p) < 3":             "decades",
		"cauchy(Cd) < 1":          "window",
		"cauchy(Cd, 1000000) < 1": "window",
		"u95(Cd) > 1%":            "positive limit",
		strings.Repeat("p", 3000): "longer",
	} {
		if _, err := ParseRules([]string{text}, false); !errors.Is(err, schema.ErrConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("cauchy(a(b), 10) <= 1%")
	f.Add("nan(x)")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ParseRules([]string{text}, false); err != nil && !errors.Is(err, schema.ErrConfig) {
			t.Error(err)
		}
	})
}

func TestMeasure(t *testing.T) {
	for want, in := range map[string][2]float64{
		"1.337367 ± 0.000047":     {1.3373674, 4.72e-5},
		"-1235 ± 120":             {-1234.6, 120},
		"0.0000 ± 0.0026":         {-6e-6, 2.55e-3},
		"3 ± 0":                   {3, 0},
		"1.2346e+09 ± 2.5e+06":    {1.23456e9, 2.5e6},
		"-1.03e-16 ± 8.6e-17":     {-1.031e-16, 8.6e-17},
		"0.00050108 ± 0.00000021": {5.010758e-4, 2.06e-7},
	} {
		if got := Measure(in[0], in[1]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
