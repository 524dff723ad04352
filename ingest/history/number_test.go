package history

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNumbers(t *testing.T) {
	nan := math.NaN()
	for text, want := range map[string]float64{
		"0.484672-155": 0.484672e-155, "-.5+100": -.5e100, "1.0D-03": 1e-3, "2.5Q+01": 25, "+7.": 7,
		"2.2250738585072011e-308": 2.2250738585072011e-308, "9007199254740993": 1 << 53, "1e999": math.Inf(1),
		"-Infinity": math.Inf(-1), "1.#INF": math.Inf(1), "-1.#IND00": nan, "-nan(ind)": nan, "N/A": nan, "***": nan,
	} {
		for _, mark := range []byte{0, '.'} {
			got, kind := (&numberReader{mark: mark}).read([]byte(text))
			if kind == cellText || kind == cellAmbiguous || math.Float64bits(got) != math.Float64bits(want) {
				t.Errorf("%q is read as %v, of kind %d", text, got, kind)
			}
		}
	}
	for _, text := range []string{"1.5-2", "2024-155", "1_000", "1.0E+00-2.0E+00", "10.0.0.1", "192.168.100.200", "1 2", "1d", "."} {
		if got, kind := new(numberReader).read([]byte(text)); kind != cellText {
			t.Errorf("%q is read as %v, of kind %d", text, got, kind)
		}
	}
}

// spellings returns ways to write v in full, with the decimal mark of each.
func spellings(v float64) map[string]byte {
	text := strconv.FormatFloat(v, 'E', 17, 64)
	all := map[string]byte{text: '.', strings.Replace(text, "E", "D", 1): '.', strings.Replace(text, ".", ",", 1): ','}
	if len(text)-strings.IndexByte(text, 'E') == 5 {
		all[strings.Replace(text, "E", "", 1)] = '.'
	}
	return all
}

func checkRoundTrip(t *testing.T, v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return
	}
	for text, mark := range spellings(v) {
		for _, r := range []numberReader{{}, {mark: mark}} {
			if got, _ := r.read([]byte(text)); math.Float64bits(got) != math.Float64bits(v) {
				t.Fatalf("%q is read as %v", text, got)
			}
		}
	}
}

func TestEverySpellingRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		checkRoundTrip(t, math.Float64frombits(random.Uint64()))
	}
}

func TestShortNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50_000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		text := strconv.FormatFloat(v, "eEfg"[random.IntN(4)], random.IntN(16), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := parseShort([]byte(text)); ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q is read as %v", text, got)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"1.0D-03", "0.48-155", "1.234,5", "12:00:00.5", "2024-01-01T00:00:00Z", "-nan", "-1.25e-07"} {
		f.Add(seed, 0.1)
	}
	f.Fuzz(func(t *testing.T, text string, v float64) {
		checkRoundTrip(t, v)
		got, kind := (&numberReader{mark: '.'}).read([]byte(text))
		if want, err := strconv.ParseFloat(text, 64); err == nil && kind == cellNumber && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q is read as %v", text, got)
		}
		if math.IsNaN(got) != (!kind.isValue() || kind == cellAmbiguous) {
			t.Fatalf("%q is read as %v, of kind %d", text, got, kind)
		}
	})
}
