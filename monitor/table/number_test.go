package table

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"simrec/schema"
)

func text(t schema.Type, bits uint64) string {
	return string(appendNumber(nil, schema.Column{Type: t, Data: binary.LittleEndian.AppendUint64(nil, bits)}, 0))
}

func TestNumbersReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	patterns := []uint64{0, 1, 1 << 31, 1 << 63, doubleRounding, doubleRounding | 1<<31, math.MaxInt64}
	for range 20_000 {
		patterns = append(patterns, random.Uint64(), math.Float64bits(random.NormFloat64()))
	}
	for _, bits := range patterns {
		if v, _ := strconv.ParseFloat(text(schema.Float64, bits), 64); math.Float64bits(v) != bits && !math.IsNaN(math.Float64frombits(bits)) {
			t.Errorf("float64 %#x came back as %v", bits, v)
		}
		for _, parsedAs := range []int{32, 64} {
			v, _ := strconv.ParseFloat(text(schema.Float32, bits), parsedAs)
			if want := uint32(bits); math.Float32bits(float32(v)) != want && !math.IsNaN(float64(math.Float32frombits(want))) {
				t.Errorf("float32 %#x came back through float%d as %v", want, parsedAs, v)
			}
		}
		if v, _ := strconv.ParseInt(text(schema.Int64, bits), 10, 64); v != int64(bits) {
			t.Errorf("int64 %d came back as %d", int64(bits), v)
		}
	}
}

func TestNumbersAreWrittenPlainly(t *testing.T) {
	for want, v := range map[string]float64{
		"1234567": 1234567, "0.1": 0.1, "1e-09": 1e-9, "1e+300": 1e300, "-0.0": math.Copysign(0, -1),
		"NaN": math.NaN(), "Inf": math.Inf(1), "-Inf": math.Inf(-1),
	} {
		if got := text(schema.Float64, math.Float64bits(v)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
