package schema

import (
	"errors"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"rms[P]", "rms[P]", true}, {"rms[P]", "rmsP", false}, {"*", "a/b", true}, {"F?", "Fé", true}, {"F?", "F", false},
		{"*/C*d", "forces/Cd", true}, {"a*b*c", "abab", false}, {"", "a", false}, {"a**", "a", true},
	} {
		if Match(c.pattern, c.name) != c.want {
			t.Errorf("Match(%q, %q) is not %v", c.pattern, c.name, c.want)
		}
	}
}

func TestParseStreamNamesEachFault(t *testing.T) {
	for _, c := range []struct {
		name, channels, units string
		want                  error
	}{
		{" /hull/forces ", " step : i64 , Fx", " , N ", nil},
		{"", "t", "", ErrName},
		{"a/../b", "t", "", ErrName},
		{"a//b", "t", "", ErrName},
		{"a", "t,,x", "", ErrName},
		{"a", "t,x/y", "", ErrName},
		{"a", "t,x:f16", "", ErrName},
		{"a", "t,caf\xe9", "", ErrName},
		{"a", "t,x,x", "", ErrClash},
		{"a", "t,x", "s", ErrArgument},
		{"a", strings.Repeat("x", MaxNameBytes+1), "", ErrLimit},
		{strings.Repeat("a/", MaxPathDepth) + "a", "t", "", ErrLimit},
		{"a", strings.Repeat(",", MaxStreamChannels), "", ErrLimit},
	} {
		s, err := ParseStream(c.name, c.channels, c.units)
		if !errors.Is(err, c.want) {
			t.Errorf("%.20q, %.20q: got %v, want %v", c.name, c.channels, err, c.want)
		}
		if err == nil && (s.Name != "hull/forces" || s.Channels[0].Type != Int64 || s.Channels[1] != Channel{Name: "Fx", Unit: "N"}) {
			t.Errorf("got %+v", s)
		}
	}
}
