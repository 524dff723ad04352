package web

import (
	"errors"
	"sync"
	"time"

	"simrec/monitor"
)

const (
	idleTimeout  = 2 * time.Minute
	staleRetries = 20
)

// sharedReader lets requests take turns on a run's reader and on the state
// that is derived from it. The reader is closed when nobody has used it lately.
type sharedReader[State any] struct {
	path   string
	derive func(*monitor.Reader) State // called again after every reset

	mu     sync.Mutex
	reader *monitor.Reader
	state  State
	idle   *time.Timer
}

// use refreshes the reader and calls do, again if the run's files moved on
// under it.
func (s *sharedReader[State]) use(do func(State) error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range staleRetries {
		if err = s.refresh(); err == nil {
			err = do(s.state)
		}
		if !errors.Is(err, monitor.ErrStale) {
			break
		}
	}
	return err
}

func (s *sharedReader[State]) refresh() error {
	if s.reader == nil {
		reader, err := monitor.Open(s.path)
		if err != nil {
			return err
		}
		s.reader, s.state, s.idle = reader, s.derive(reader), time.AfterFunc(idleTimeout, s.close)
		return nil
	}
	s.idle.Reset(idleTimeout)
	reset, err := s.reader.Refresh()
	if err != nil {
		s.release()
	} else if reset {
		s.state = s.derive(s.reader)
	}
	return err
}

func (s *sharedReader[State]) isOpen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reader != nil
}

func (s *sharedReader[State]) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release()
}

func (s *sharedReader[State]) release() {
	if s.reader != nil {
		s.idle.Stop()
		s.reader.Close()
		var none State
		s.reader, s.state = nil, none
	}
}
