// Package series turns a run's channels into what a chart needs, for the
// terminal, the browser and the printed plot alike: which channels to show and
// on what scale, their rows reduced to a few points a pixel, and axis ranges.
package series

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"simrec/schema"
)

// Role is what a channel is to an engineer, as far as its name and scale tell.
type Role int

// The roles.
const (
	Other       Role = iota
	Residual         // falls by decades as a run converges
	Force            // a force, a moment or a coefficient of one
	Bookkeeping      // the axis, counters, clocks, step sizes, the linear solver
)

// word matches one of the alternatives with no letter on either side.
func word(alternatives string) string { return `(^|[^a-z])(` + alternatives + `)($|[^a-z])` }

// Every agent is this binary too, so patterns are compiled on first use.
func lazily(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })
	return func(s string) bool { return compiled().MatchString(s) }
}

var (
	isBookkeeping = lazily(word(`iters?|iterations?|steps?|timestep|time|walltime|wall_clock|cputime|cycles?|`+
		`dt|deltat|cfl|courant|converged|solver`) + `|^((?-i:t|n)|it|ref_?force)$|linsol|_final$`)
	isLog10Residual = lazily(`^(rms|max|bgs|rel_?rms|avg)\[|^res_(flow|turb|adjflow|adjturb|heat)\[`)
	isResidual      = lazily(word(`res|resid|continuity`) + `|residual|_initial$`)
	inResidualGroup = lazily(word(`res|resid`) + `|residual`)
	isForce         = lazily(word(`c[dlms]|csf|c?[fm]_?[xyz]|cm(roll|pitch|yaw)|c_[dlm]`) +
		`|drag|lift|thrust|torque|force|moment($|[^u])`)
	inForceGroup = lazily(`force|moment($|[^u])|coeff|` + word(`loads?`))
)

// guess is what a channel's name and group tell.
type guess struct {
	role  Role
	log10 bool
}

// guesses spares the patterns, which take a quarter of a second on ten
// thousand channels, at each refresh of a view.
var guesses = struct {
	sync.Mutex
	byName map[[2]string]guess
}{byName: map[[2]string]guess{}}

func guessOf(group, name string) guess {
	guesses.Lock()
	defer guesses.Unlock()
	g, ok := guesses.byName[[2]string{group, name}]
	if ok {
		return g
	}
	switch g.log10 = isLog10Residual(name); {
	case isBookkeeping(name):
		g.role = Bookkeeping
	case g.log10, isResidual(name), inResidualGroup(group):
		g.role = Residual
	case isForce(name), inForceGroup(group):
		g.role = Force
	}
	if len(guesses.byName) > schema.MaxRunChannels {
		clear(guesses.byName)
	}
	guesses.byName[[2]string{group, name}] = g
	return g
}

// groupOf returns a stream's name, or the folder of a stand-alone channel.
func groupOf(s *schema.Stream) string {
	if s.Standalone {
		return path.Dir(s.Name)
	}
	return s.Name
}

// Channel is a channel with what a chart needs to know of it.
type Channel struct {
	Stream         string // with Index, what to read
	Index          int
	Name           string // "forces/Fx"
	Label          string // "Fx"
	Unit           string
	Axis, AxisUnit string // "row" for a stand-alone channel, whose x is 0, 1, 2...
	Standalone     bool
	Role           Role
	Scale          schema.Scale // never empty
}

// ChannelOf describes a stream's channel i.
func ChannelOf(s *schema.Stream, i int) Channel {
	c := s.Channels[i]
	guessed := guessOf(groupOf(s), c.Name)
	channel := Channel{
		Stream: s.Name, Index: i, Name: s.ChannelName(i), Label: c.Name, Unit: c.Unit,
		Axis: "row", Standalone: s.Standalone, Role: guessed.role, Scale: c.Scale,
	}
	if !s.Standalone {
		channel.Axis, channel.AxisUnit = s.Channels[0].Name, s.Channels[0].Unit
	}
	if i == 0 && !s.Standalone || c.Type.IsInteger() {
		channel.Role = Bookkeeping
	} else if channel.Role == Other && (c.Scale == schema.ScaleLog || c.Scale == schema.ScaleLog10) {
		channel.Role = Residual
	}
	switch {
	case c.Scale != "":
	case guessed.log10:
		channel.Scale = schema.ScaleLog10
	case channel.Role == Residual:
		channel.Scale = schema.ScaleLog
	default:
		channel.Scale = schema.ScaleLinear
	}
	return channel
}

// Channels returns the channels that any of the patterns selects, or all of
// them without a pattern. An axis is left out unless it is all its stream has.
func Channels(streams []schema.Stream, patterns ...string) []Channel {
	var channels []Channel
	for n := range streams {
		s := &streams[n]
		for i := min(1, len(s.Channels)-1); i < len(s.Channels); i++ {
			if len(patterns) == 0 || slices.ContainsFunc(patterns, func(p string) bool { return s.Selects(p, i) }) {
				channels = append(channels, ChannelOf(s, i))
			}
		}
	}
	return channels
}

// group returns the stream's name, or the folder of a stand-alone channel.
func (c Channel) group() string {
	if c.Standalone {
		return strings.TrimSuffix(strings.TrimSuffix(c.Name, c.Label), "/")
	}
	return c.Stream
}
