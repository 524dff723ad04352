package web

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"simrec/monitor"
	"simrec/monitor/internal/series"
	"simrec/monitor/stats"
	"simrec/schema"
)

const (
	crashed       = "crashed"
	journalSuffix = ".journal"
	endedInterval = time.Second // between two looks at the files of a run that has ended
)

// run is one file on show. Statistics have a reader of their own, so that a
// first pass over a long channel does not hold the charts up.
type run struct {
	name, path string
	view       sharedReader[*view]
	analysis   sharedReader[analysis]

	mu      sync.Mutex
	summary summary
	isRun   bool
	checked time.Time
	stamp   string // of the files when summary was made
}

func newRun(name, path string) *run {
	r := &run{name: name, path: path}
	r.view.path, r.view.derive = path, newView
	r.analysis.path = path
	r.analysis.derive = func(reader *monitor.Reader) analysis { return analysis{reader, stats.Track(reader)} }
	return r
}

// summary is a run's line in the list. It changes whenever the run does.
type summary struct {
	Run      string    `json:"run"`
	State    string    `json:"state"`
	Error    string    `json:"error,omitempty"`
	UUID     string    `json:"uuid,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Updated  time.Time `json:"updated,omitzero"`
	Rows     int64     `json:"rows"`
	Refused  int64     `json:"refused"`
	Channels int       `json:"channels"`
	Events   int       `json:"events"`
}

// hasEnded is false for a crash, which may turn out to be a slow recorder.
func (s summary) hasEnded() bool { return s.State != string(schema.Running) && s.State != crashed }

// summarize reports false for a file that is gone or is some other HDF5 file.
// A run that has ended costs no open file and is read only when it changes.
func (r *run) summarize() (s summary, isRun bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.summary.hasEnded() {
		if time.Since(r.checked) < endedInterval {
			return r.summary, r.isRun
		}
		stamp := stampOf(r.path) + stampOf(r.path+journalSuffix)
		r.checked = time.Now()
		if stamp == r.stamp && (r.summary.Error == "" || !r.isRun) {
			return r.summary, r.isRun
		}
		r.stamp = stamp
	}
	wasOpen := r.view.isOpen()
	err := r.view.use(func(v *view) (err error) {
		s, err = v.summarize()
		return err
	})
	if err != nil {
		s = summary{State: "unreadable", Error: err.Error()}
	}
	if !wasOpen && s.hasEnded() {
		r.view.close()
	}
	s.Run = r.name
	r.summary, r.isRun = s, !errors.Is(err, schema.ErrNotARun) && !errors.Is(err, fs.ErrNotExist)
	return r.summary, r.isRun
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

// view is what the charts know of a run since its last reset.
type view struct {
	*monitor.Reader
	cache  *series.Cache
	log    []schema.Event
	places map[eventOnStream]float64
}

type eventOnStream struct {
	event  int
	stream string
}

func newView(reader *monitor.Reader) *view {
	return &view{Reader: reader, cache: series.NewCache(reader), places: map[eventOnStream]float64{}}
}

func (v *view) events() ([]schema.Event, error) {
	added, err := v.Events(len(v.log))
	v.log = append(v.log, added...)
	return v.log, err
}

func (v *view) summarize() (summary, error) {
	info := v.Info()
	events, err := v.events()
	s := summary{
		State: string(info.State), UUID: info.UUID, Started: info.Started, Updated: info.Updated,
		Refused: info.Refused, Events: len(events),
	}
	if info.State == schema.Running && !info.Alive {
		s.State = crashed
	}
	for _, stream := range v.Streams() {
		s.Rows += stream.Rows
		s.Channels += len(stream.Channels)
	}
	return s, err
}

// findChannels returns, in the order asked for, those of the named channels
// that the streams have.
func findChannels(streams []schema.Stream, names []string) []series.Channel {
	var found []series.Channel
	for _, name := range names {
		for s := range streams {
			if stream := &streams[s]; strings.HasPrefix(name, stream.Name) {
				for i := range stream.Channels {
					if stream.ChannelName(i) == name {
						found = append(found, series.ChannelOf(stream, i))
					}
				}
			}
		}
	}
	return found
}
