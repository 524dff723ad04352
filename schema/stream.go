package schema

import (
	"strings"
	"time"
	"unicode/utf8"
)

// Scale says how a channel is best drawn.
type Scale string

// The scales. The empty one leaves the choice to the viewer.
const (
	ScaleLinear Scale = "linear"
	ScaleLog    Scale = "log"   // draw on a logarithmic axis
	ScaleLog10  Scale = "log10" // the values are base-10 logarithms already
)

// Channel is one column of a stream. A producer needs to give only the name.
type Channel struct {
	Name        string `json:"name"`
	Type        Type   `json:"type,omitempty"` // Float64 if zero
	Unit        string `json:"unit,omitempty"`
	Description string `json:"description,omitempty"`
	Scale       Scale  `json:"scale,omitempty"`

	// The recorder sets these.
	Path      string `json:"path,omitempty"` // of the dataset, such as "/forces/Fx"
	ChunkRows int    `json:"chunk_rows,omitempty"`
}

// Stream is a group of channels of equal length, the first being the axis.
type Stream struct {
	Name string `json:"name"` // may have several parts, as in "hull/forces"
	// Standalone marks what put makes: one channel, named as the last part of
	// Name, with no axis and no group of its own.
	Standalone bool      `json:"standalone,omitempty"`
	Channels   []Channel `json:"channels"`

	// The recorder sets these.
	Path string `json:"path,omitempty"` // of the group, or of a stand-alone channel's dataset
	Rows int64  `json:"rows,omitempty"`
}

// ChannelName returns the name that selects channel i in a run, such as
// "forces/Fx" or, for a stand-alone channel, the name that put was given.
func (s *Stream) ChannelName(i int) string {
	if s.Standalone {
		return s.Name
	}
	return s.Name + "/" + s.Channels[i].Name
}

// State is the stage of a run's life, as the root attribute simrec_state has it.
type State string

// The states.
const (
	Running  State = "running"
	Finished State = "finished"
	Aborted  State = "aborted"
)

// EventKind says where an event came from.
type EventKind string

// The kinds of event.
const (
	EventNote    EventKind = "note"    // the producer's own
	EventRestart EventKind = "restart" // a resume, rewind or splice
	EventStop    EventKind = "stop"    // a request that the solver stop
	EventFault   EventKind = "fault"   // a death, refused rows or damage
)

// Event is a line in a run's log.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
	// Rows has the lengths at that moment of the run's first streams (32 at
	// most), in the order of their definition. It places the event on a chart.
	Rows []int64 `json:"rows,omitempty"`
}

// ParseStream reads a definition as C and Fortran write it: channels such as
// "step:i64,Fx,Fy" and units such as ",N,N", which may be empty altogether.
func ParseStream(name, channels, units string) (Stream, error) {
	stream := Stream{Name: cleanPath(name)}
	count := strings.Count(channels, ",") + 1
	if count > MaxStreamChannels {
		return stream, tooManyChannels(stream.Name, count)
	}
	unitOf := make([]string, count)
	if strings.TrimSpace(units) != "" {
		if unitOf = strings.Split(units, ","); len(unitOf) != count {
			return stream, ErrArgument.Errorf(
				"stream %q has %d channels but %d units: give one for each, empty where there is none",
				stream.Name, count, len(unitOf))
		}
	}
	for i, field := range strings.Split(channels, ",") {
		channelName, typeName, _ := strings.Cut(field, ":")
		channel := Channel{Name: strings.TrimSpace(channelName), Unit: strings.TrimSpace(unitOf[i])}
		if err := channel.Type.UnmarshalText([]byte(strings.TrimSpace(typeName))); err != nil {
			return stream, ErrName.Errorf("stream %q, channel %q: %w", stream.Name, channel.Name, err)
		}
		stream.Channels = append(stream.Channels, channel)
	}
	return stream, stream.Validate()
}

// StandaloneChannel returns the definition that the first put to path makes.
func StandaloneChannel(path string, t Type) Stream {
	path = cleanPath(path)
	last := path[strings.LastIndexByte(path, '/')+1:]
	return Stream{Name: path, Standalone: true, Channels: []Channel{{Name: last, Type: t}}}
}

// Validate checks the names, types and sizes in a producer's definition.
func (s *Stream) Validate() error {
	if err := CheckPath(s.Name); err != nil {
		return err
	}
	switch n := len(s.Channels); {
	case n > MaxStreamChannels:
		return tooManyChannels(s.Name, n)
	case n == 0, s.Standalone && n != 1:
		return ErrArgument.Errorf("%q has %d channels: a stream needs one at least, a stand-alone channel exactly one", s.Name, n)
	}
	seen := make(map[string]bool, len(s.Channels))
	for i, c := range s.Channels {
		if err := c.validate(); err != nil {
			return CodeOf(err).Errorf("stream %q, channel %d: %w", s.Name, i+1, err)
		}
		if seen[c.Name] {
			return ErrClash.Errorf("stream %q names the channel %q twice: give each its own name", s.Name, c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

func (c *Channel) validate() error {
	switch {
	case c.Type != 0 && c.Type.Size() == 0:
		return ErrArgument.Errorf("a channel cannot be of type %v: use f64, f32, i64 or i32", c.Type)
	case len(c.Unit) > MaxNameBytes, len(c.Description) > MaxEventBytes:
		return ErrLimit.Errorf("a unit may have %d bytes and a description %d: shorten it", MaxNameBytes, MaxEventBytes)
	case !isText(c.Unit), !isText(c.Description):
		return ErrArgument.Errorf("the unit %q or its description is not UTF-8 text: save the source as UTF-8", c.Unit)
	case c.Scale != "" && c.Scale != ScaleLinear && c.Scale != ScaleLog && c.Scale != ScaleLog10:
		return ErrArgument.Errorf("unknown scale %.40q: use linear, log or log10", c.Scale)
	}
	return CheckName(c.Name)
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func tooManyChannels(name string, n int) error {
	return ErrLimit.Errorf("stream %.80q has %d channels and the limit is %d: split it", name, n, MaxStreamChannels)
}
