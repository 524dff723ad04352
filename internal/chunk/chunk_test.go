package chunk

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A signal gives row i of a channel.
type signal func(i float64, r *rand.Rand) float64

var signals = map[string]signal{
	"time":     func(i float64, _ *rand.Rand) float64 { return i * 1e-3 },
	"held":     func(i float64, _ *rand.Rand) float64 { return math.Sqrt(math.Floor(i / 7)) },
	"brief":    func(i float64, _ *rand.Rand) float64 { return math.Sqrt(math.Floor(i / 4)) },
	"constant": func(float64, *rand.Rand) float64 { return 0.15 },
	"counter":  func(i float64, _ *rand.Rand) float64 { return math.Float64frombits(uint64(i)) },
	"small":    func(_ float64, r *rand.Rand) float64 { return float64(r.IntN(20)) },
	"noise":    func(_ float64, r *rand.Rand) float64 { return math.Float64frombits(r.Uint64()) },
	"force":    func(i float64, r *rand.Rand) float64 { return math.Sin(i/160) + 1e-6*r.Float64() },
	"cycle":    func(i float64, _ *rand.Rand) float64 { return math.Tan(math.Mod(i, 1500)) },
	"residual": func(i float64, r *rand.Rand) float64 {
		return math.Pow(10, -math.Mod(i, 25)/5) * (1 + 1e-3*r.Float64())
	},
	"padded": func(i float64, r *rand.Rand) float64 {
		if i < 200 {
			return r.Float64()
		}
		return math.NaN()
	},
}

func (s signal) values(rows, size int) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	var b []byte
	for i := range rows {
		if v := s(float64(i), r); size == 8 {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
		} else {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(v)))
		}
	}
	return b
}

func plainShuffle(values []byte, size int) []byte {
	planes := slices.Clone(values)
	n := len(values) / size
	for i, b := range values[:n*size] {
		planes[i%size*n+i/size] = b
	}
	return planes
}

func standardEncode(values []byte, size int) []byte {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	_, _ = w.Write(plainShuffle(values, size))
	_ = w.Close()
	return out.Bytes()
}

func standardInflate(encoded []byte) ([]byte, error) {
	r, err := zlib.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func checkRoundTrip(t *testing.T, values []byte, size, level int) {
	t.Helper()
	encoded, kept := bytes.CutPrefix(Encode([]byte("before"), values, size, level), []byte("before"))
	if !kept {
		t.Fatal("Encode changed what dst held")
	}
	if planes, err := standardInflate(encoded); err != nil || !bytes.Equal(planes, plainShuffle(values, size)) {
		t.Fatalf("%d bytes of size %d at level %d: zlib reads other planes; error %v", len(values), size, level, err)
	}
	decoded := make([]byte, len(values))
	if err := Decode(decoded, encoded, size); err != nil || !bytes.Equal(decoded, values) {
		t.Fatalf("%d bytes of size %d at level %d: Decode gives other values; error %v", len(values), size, level, err)
	}
	if limit := len(values) + len(values)/1000 + 64; level == 1 && len(encoded) > limit {
		t.Fatalf("%d bytes grew to %d", len(values), len(encoded))
	}
}

func TestRoundTrip(t *testing.T) {
	for name, s := range signals {
		t.Run(name, func(t *testing.T) {
			for _, rows := range []int{0, 1, 31, 32, 33, 63, 64, 256, 259, 260, 261, 8192} {
				checkRoundTrip(t, s.values(rows, 4), 4, 1)
				checkRoundTrip(t, s.values(rows, 8), 8, 1)
			}
			checkRoundTrip(t, s.values(2*longestBlock+1, 4), 4, 1)
		})
	}
}

func TestEveryLevel(t *testing.T) {
	for level := -1; level <= 10; level++ {
		checkRoundTrip(t, signals["force"].values(1000, 8), 8, level)
		checkRoundTrip(t, nil, 4, level)
	}
}

func TestSizeIsCloseToZlibs(t *testing.T) {
	for name, s := range signals {
		for _, rows := range []int{256, 8192} {
			values := s.values(rows, 8)
			ours, standard := len(Encode(nil, values, 8, 1)), len(standardEncode(values, 8))
			const blockHeaders = 8 * 16 // every plane has its own
			if ours > standard+standard/10+blockHeaders {
				t.Errorf("%s, %d rows: %d bytes, zlib has %d", name, rows, ours, standard)
			}
		}
	}
}

func TestOutputDependsOnInputAlone(t *testing.T) {
	var d planeDeflater
	planes := plainShuffle(signals["time"].values(8192, 8), 8)
	first := d.deflate(nil, planes, 8192)
	if !bytes.Equal(d.deflate(nil, planes, 8192), first) {
		t.Error("the same chunk is encoded differently the second time")
	}
}

func TestCodesAreCompleteAndLimited(t *testing.T) {
	fibonacci := []uint16{1, 1} // the counts that make the deepest tree
	for n := 2; n < 22; n++ {
		fibonacci = append(fibonacci, fibonacci[n-1]+fibonacci[n-2])
	}
	for _, counts := range [][]uint16{{0, 0, 0}, {5, 0, 0}, {0, 0, 5}, fibonacci, slices.Repeat(fibonacci[:12], 10)} {
		for _, limit := range []int{7, longestCode} {
			codes := make([]code, len(counts))
			buildCode(codes, counts, limit)
			covered := 0
			for symbol, c := range codes {
				if int(c.length) > limit || c.length == 0 && counts[symbol] > 0 {
					t.Fatalf("%v, limit %d: symbol %d has %d bits", counts, limit, symbol, c.length)
				}
				if c.length > 0 {
					covered += 1 << (limit - int(c.length))
				}
			}
			if covered != 1<<limit {
				t.Errorf("%v, limit %d: the code covers %d of %d strings", counts, limit, covered, 1<<limit)
			}
		}
	}
}

func TestDecodeReadsOtherEncodersAndSizes(t *testing.T) {
	values := signals["force"].values(1000, 8)
	for _, size := range []int{1, 2, 4, 8, 12} {
		decoded := make([]byte, len(values))
		if err := Decode(decoded, standardEncode(values, size), size); err != nil || !bytes.Equal(decoded, values) {
			t.Errorf("size %d: other values; error %v", size, err)
		}
	}
}

func TestDecodeRefusesDamage(t *testing.T) {
	values := signals["residual"].values(100, 8)
	encoded := Encode(nil, values, 8, 1)
	decoded := make([]byte, len(values))
	for i := range encoded {
		if Decode(decoded, encoded[:i], 8) == nil {
			t.Errorf("accepted the first %d of %d bytes", i, len(encoded))
		}
		damaged := slices.Clone(encoded)
		damaged[i] ^= 1
		if Decode(decoded, damaged, 8) == nil && !bytes.Equal(decoded, values) {
			t.Errorf("a changed byte %d gave other values", i)
		}
	}
	for _, length := range []int{0, len(values) - 8, len(values) + 8} {
		if Decode(make([]byte, length), encoded, 8) == nil {
			t.Errorf("filled %d bytes from a chunk of %d", length, len(values))
		}
	}
}

// FuzzRoundTrip reads its input as a recipe for planes, since a fuzzer would
// not come upon long runs and far repeats by itself.
func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("\x00\xff\x20\x01\x80\x07\x02\xc0\x90\x03\xff\x03\x02\xff\x00"), true)
	f.Add([]byte("\x03\xff\xff\x02\x20\xff\x00\x40\x02"), false)
	f.Fuzz(func(t *testing.T, recipe []byte, wide bool) {
		size := 4
		if wide {
			size = 8
		}
		checkRoundTrip(t, recipe, size, 1)
		r := rand.New(rand.NewPCG(3, 4))
		planes := []byte{0}
		for ; len(recipe) >= 3 && len(planes) < 200_000; recipe = recipe[3:] {
			a, b := int(recipe[1]), int(recipe[2])
			for range a * a / 4 {
				choices := [...]int{r.IntN(b + 1), b, int(planes[max(len(planes)-1-b*b, 0)]), int(r.ExpFloat64() * float64(b) / 16)}
				planes = append(planes, byte(choices[recipe[0]%4]))
			}
		}
		values := make([]byte, len(planes))
		unshuffle(values, planes, size)
		checkRoundTrip(t, values, size, 1)
	})
}

func FuzzDecode(f *testing.F) {
	for _, s := range signals {
		f.Add(Encode(nil, s.values(64, 8), 8, 1), uint16(512))
	}
	f.Fuzz(func(t *testing.T, encoded []byte, length uint16) {
		values := make([]byte, length)
		if Decode(values, encoded, 8) != nil {
			return
		}
		if planes, err := standardInflate(encoded); err != nil || !bytes.Equal(planes, plainShuffle(values, 8)) {
			t.Fatalf("accepted what zlib reads otherwise; its error: %v", err)
		}
	})
}

func BenchmarkCodec(b *testing.B) {
	for _, name := range []string{"time", "residual", "force", "constant", "padded"} {
		for _, rows := range []int{256, 8192} {
			values := signals[name].values(rows, 8)
			encoded := Encode(nil, values, 8, 1)
			b.Run(fmt.Sprintf("encode/%s/%d", name, rows), func(b *testing.B) {
				b.SetBytes(int64(len(values)))
				for b.Loop() {
					encoded = Encode(encoded[:0], values, 8, 1)
				}
			})
			b.Run(fmt.Sprintf("decode/%s/%d", name, rows), func(b *testing.B) {
				b.SetBytes(int64(len(values)))
				for b.Loop() {
					if err := Decode(values, encoded, 8); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
