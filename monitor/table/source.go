package table

import (
	"errors"

	"simrec/monitor"
	"simrec/schema"
)

// staleRetries bounds how often a read is tried while the run's files move on.
const staleRetries = 20

var errCut = errors.New("the run was rewound or replaced while it was being read: try again")

// source is a reader that remembers enough to tell what a reset changed.
type source struct {
	*monitor.Reader
	uuid   string
	events int  // seen so far
	reset  bool // and not yet reported
}

func newSource(reader *monitor.Reader) (*source, error) {
	events, err := reader.Events(0)
	return &source{Reader: reader, uuid: reader.Info().UUID, events: len(events)}, err
}

// change is what a refresh found.
type change struct {
	reset    bool
	replaced bool // by another run
	restarts []schema.Event
}

func (s *source) refresh() (change, error) {
	reset, err := s.Refresh()
	if s.reset = s.reset || reset; err != nil {
		return change{}, err
	}
	c := change{reset: s.reset, replaced: s.Info().UUID != s.uuid}
	from := s.events
	if c.reset {
		from = 0 // there may be fewer events than before
	}
	events, err := s.Events(from)
	if err != nil {
		return change{}, err
	}
	for i, event := range events {
		if from+i >= s.events && event.Kind == schema.EventRestart {
			c.restarts = append(c.restarts, event)
		}
	}
	s.uuid, s.events, s.reset = s.Info().UUID, from+len(events), false
	return c, nil
}

// intact returns how many of the first rows of stream number index the change
// is known to have left as they were. Rows that vanish with no restart were
// not yet acknowledged, and will come again the same.
func (c change) intact(index int, rows int64) int64 {
	if c.replaced {
		return 0
	}
	for _, restart := range c.restarts {
		if index < len(restart.Rows) {
			rows = min(rows, restart.Rows[index])
		} else if c.reset {
			return 0
		}
	}
	return rows
}

// snapshot returns a readFunc for the parts' present rows. It fails only if
// some of those are cut meanwhile.
func (s *source) snapshot(parts []part) readFunc {
	return func(stream string, channels []int, from, count int64) ([]schema.Column, error) {
		for attempt := 0; ; attempt++ {
			columns, err := s.Read(stream, channels, from, count)
			if !errors.Is(err, monitor.ErrStale) || attempt == staleRetries {
				return columns, err
			}
			change, err := s.refresh()
			if err != nil {
				return nil, err
			}
			for _, p := range parts {
				if change.intact(p.index, p.stream.Rows) < p.stream.Rows {
					return nil, errCut
				}
			}
		}
	}
}
