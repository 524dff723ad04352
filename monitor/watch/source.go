package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"simrec/monitor/internal/scene"
)

// source reads the run, away from the goroutine that answers keys.
type source struct {
	path    string
	reading sync.Mutex
	run     *scene.Run
}

// read calls f on the run, which it opens once that exists.
func read[T any](s *source, f func(*scene.Run) (*T, error)) (_ *T, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.run == nil {
		if s.run, err = scene.Open(s.path); err != nil {
			return nil, err
		}
	}
	return f(s.run)
}

// check reports, before the screen is taken over, what waiting cannot mend.
func (s *source) check(patterns []string) error {
	first, err := read(s, func(r *scene.Run) (*scene.Scene, error) { return r.Compose(scene.Request{}) })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || first.Info.Alive:
		return err
	}
	if err := first.CheckPatterns(patterns); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	return nil
}

// close does not keep the user waiting for a long read, but follows it.
func (s *source) close() {
	go func() {
		s.reading.Lock()
		defer s.reading.Unlock()
		if s.run != nil {
			s.run.Close()
		}
	}()
}
