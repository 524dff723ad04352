package record

import (
	"bytes"
	"math"
	"testing"

	"simrec/schema"
)

func TestConversionToAChannelsType(t *testing.T) {
	for _, c := range []struct{ from, want any }{
		{2.5, int64(3)},
		{-7.0, int32(-7)},
		{math.NaN(), int64(math.MinInt64)},
		{1e19, int64(math.MinInt64)},
		{3e9, int32(math.MinInt32)},
		{int64(1<<53 + 1), int64(1<<53 + 1)},
		{int32(-5), int64(-5)},
		{int64(1 << 40), int32(math.MinInt32)},
		{int32(7), 7.0},
		{0.1, float32(0.1)},
		{float32(0.1), float64(float32(0.1))},
		{math.Float32frombits(0x7f800001), math.Float32frombits(0x7f800001)}, // signalling
	} {
		from, _ := schema.ValueOf(c.from)
		want, _ := schema.ValueOf(c.want)
		r := Record{Kind: KindRows, First: schema.Int32, Others: from.Type, Payload: append([]byte("axis"), from.Numbers...)}
		rows, err := r.Rows(2)
		if got := rows.AppendColumn(nil, 1, want.Type); err != nil || !bytes.Equal(got, want.Numbers) {
			t.Errorf("%T %v as %T: got %x, want %x (%v)", c.from, c.from, c.want, got, want.Numbers, err)
		}
	}
}
