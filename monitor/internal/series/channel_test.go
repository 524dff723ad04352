package series

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"simrec/schema"
)

func TestRolesAndScales(t *testing.T) {
	for _, c := range []struct {
		stream, channels string
		role             Role
		scale            schema.Scale
	}{
		{"history", "rms[P],max[U],bgs[Rho],Res_Flow[0]", Residual, schema.ScaleLog10},
		{"solverInfo", "Ux_initial,continuity,res_u,Residual", Residual, schema.ScaleLog},
		{"residuals", "p,T,Ux,k,x-momentum", Residual, schema.ScaleLog},
		{"history", "CD,Cl(f),CMz,CFx,Fx,CmPitch,Drag Monitor,RotTorque", Force, schema.ScaleLinear},
		{"hull/forces", "total_x,viscous_z", Force, schema.ScaleLinear},
		{"history", "Inner_Iter,Time(sec),Max CFL,Min DT,LinSolRes,RefForce,p_iters,p_final,cells:i64", Bookkeeping, schema.ScaleLinear},
		{"probes", "pressure,T,CEff,momentum,resistivity,clearance", Other, schema.ScaleLinear},
	} {
		s := stream(t, c.stream, "x,"+c.channels, 0)
		for _, channel := range Channels([]schema.Stream{s}) {
			if channel.Role != c.role || channel.Scale != c.scale {
				t.Errorf("%s has role %d and scale %s, want %d and %s", channel.Name, channel.Role, channel.Scale, c.role, c.scale)
			}
		}
	}
}

func TestADeclaredScaleWins(t *testing.T) {
	s := stream(t, "history", "iter,rms[P],error", 0)
	s.Channels[1].Scale, s.Channels[2].Scale = schema.ScaleLog, schema.ScaleLog10
	if a, b := ChannelOf(&s, 1), ChannelOf(&s, 2); a.Scale != schema.ScaleLog || b.Scale != schema.ScaleLog10 || b.Role != Residual {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func describe(panels []Panel) string {
	var parts []string
	for _, p := range panels {
		parts = append(parts, fmt.Sprintf("%s:%d", p.Title, len(p.Channels)))
	}
	return strings.Join(parts, " ")
}

func TestStandaloneResidualsShareAPanel(t *testing.T) {
	var streams []schema.Stream
	for _, name := range []string{"residuals/p", "lift", "residuals/u", "probes/p"} {
		streams = append(streams, schema.StandaloneChannel(name, schema.Float64))
	}
	if got, want := describe(Group(Channels(streams, "res*", "lift"))), "residuals:2 lift:1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDefaultPanels(t *testing.T) {
	factors := map[string]float64{"CD": 2, "copy_drag": 2, "CFx": 2.1, "CMx": 0, "CMz": 1e-17, "fixed": 0}
	for channels, want := range map[string]string{
		"iter,Max CFL,max[P],rms[P],rms[U],CFx,copy_drag,CMx,CMz,CL,CD,CEff": "residuals:2 s/CD:1 s/CL:1",
		"iter,Inner_Iter,fixed,depth":                                        "s/depth:1",
		"iter,fixed":                                                         "s/fixed:1",
		"iter":                                                               "s/iter:1",
	} {
		s := stream(t, "s", channels, 10)
		cache := NewCache(&formula{streams: []schema.Stream{s}, value: func(channel int, row int64) float64 {
			if factor, ok := factors[s.Channels[channel].Name]; ok {
				return factor * float64(row)
			}
			return float64(row)
		}})
		if panels, err := cache.DefaultPanels(4); describe(panels) != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", channels, describe(panels), err, want)
		}
	}
}

func lineOf(ys ...float64) []Line {
	line := Line{Y: ys}
	for i := range ys {
		line.X = append(line.X, float64(i))
	}
	return []Line{line}
}

func TestOnlyAStartUpSpikeIsCutOff(t *testing.T) {
	over := Range{0, 4}
	if r := YRange(lineOf(1000, 1, 2, 1, 2), over, false, true); r.Min >= 1 || r.Max <= 2 || r.Max > 3 {
		t.Errorf("a start-up spike gives %v", r)
	}
	if r := YRange(lineOf(1000, 1, 2, 1, 2), over, false, false); !r.Contains(1000) {
		t.Errorf("the full range is %v", r)
	}
	if r := YRange(lineOf(1, 2, 1000, 1, 2), over, false, true); !r.Contains(1000) {
		t.Errorf("a later spike gives %v", r)
	}
}

func TestYRangeCanAlwaysBeDrawn(t *testing.T) {
	values := []float64{math.NaN(), 0, 1, 1 + 1e-15, -1, 5e-324, 1e-300, math.MaxFloat64, -math.MaxFloat64}
	for _, a := range values {
		for _, b := range values {
			for _, log := range []bool{false, true} {
				r := YRange(lineOf(a, b, a), Range{0, 2}, log, true)
				if !(r.Span() > 0) || !finite(r.Span()) || r.Fraction(r.Max, log) != 1 || log && r.Min <= 0 {
					t.Errorf("%g and %g, log %v: %v", a, b, log, r)
				}
			}
		}
	}
}
