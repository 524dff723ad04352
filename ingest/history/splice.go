package history

import (
	"fmt"
	"math"
	"slices"
)

// maxEvents bounds the events that a series' rows give rise to.
const maxEvents = 1000

// begin makes l, whose first row the table has just read, the current leg.
func (s *series) begin(l *leg) error {
	s.fresh, s.state.Shift = false, 0
	if len(s.state.Legs) > 0 {
		if err := s.splice(l); err != nil {
			return err
		}
	}
	s.state.Legs = append(slices.DeleteFunc(s.state.Legs, func(id string) bool { return id == l.id }), l.id)
	for _, track := range s.tracks {
		s.state.Starts[track.name] = track.rows
	}
	return s.saveState()
}

// splice cuts from the streams what the new leg replaces, if that can be known.
func (s *series) splice(l *leg) (err error) {
	t := s.table
	first := rowByName(t.channels, t.row)
	at, known := first[t.key]
	known = known && !math.IsNaN(at)
	keep := make([]int64, len(s.tracks))
	replaced := l.replaces
	for i, track := range s.tracks {
		if keep[i] = track.rows; known {
			if keep[i], err = track.rowsBefore(t.key, at); err != nil {
				return err
			}
		}
		replaced += track.rows - keep[i]
	}
	l.replaces = 0

	reason := fmt.Sprintf("%s: restart in %s at %s %v, which replaces %s", s.name, l.id, t.key, at, plural(replaced, "earlier row"))
	if !known {
		reason = fmt.Sprintf("%s: %s starts again; where it joins the earlier rows cannot be known, so every row is kept", s.name, l.id)
	}
	if _, timed := first[su2Time]; known && timed && len(keep) == 1 && keep[0] > 0 {
		before, err := s.tracks[0].rowAt(keep[0] - 1)
		if err != nil {
			return err
		}
		if s.state.Shift = su2Shift(before, first); s.state.Shift != 0 {
			reason += fmt.Sprintf("; %.9g s is added to its %s, which started again", s.state.Shift, su2Time)
		}
	}
	s.im.notes.add("", 0, "%s", reason)
	for i, track := range s.tracks {
		if i == 0 || keep[i] < track.rows {
			if err := track.cut(keep[i], clip(reason, 4096)); err != nil {
				return err
			}
		}
	}
	return nil
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// add records the table's row, with events for what a row cannot say.
func (s *series) add(track *track, t *table) error {
	if track.next > track.start && len(track.last) > 0 && t.row[0] < track.last[0] {
		t.note("the axis %q steps back; where a restart joins cannot be known, so every row is kept", track.axis)
		if s.spendEvent(t) {
			reason := fmt.Sprintf("%s: %s steps back from %v to %v in line %d; every row is kept", track.name, track.axis, track.last[0], t.row[0], t.line)
			if err := track.cut(track.rows, reason); err != nil {
				return err
			}
		}
	}
	for _, c := range t.changed {
		if err := s.addText(track, t, c); err != nil {
			return err
		}
	}
	return track.append(t.row)
}

func (s *series) addText(track *track, t *table, c *column) error {
	if track.texts[c.Name] == c.text {
		return nil
	}
	track.texts[c.Name] = c.text
	if track.rows == 0 {
		return track.setText(c.Name, c.text)
	}
	if !s.spendEvent(t) {
		return nil
	}
	if err := track.flush(); err != nil {
		return err
	}
	return s.im.run.Event(fmt.Sprintf("%s: %s is %s from %s %v", track.name, c.Name, clip(c.text, 4096), track.axis, t.row[0]))
}

func (s *series) spendEvent(t *table) bool {
	if s.events++; s.events == maxEvents+1 {
		t.note("from here on, changes of text and steps back are not recorded: there were %d events already", maxEvents)
	}
	return s.events <= maxEvents
}
