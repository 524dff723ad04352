package web

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"simrec/schema"
)

const (
	journalSuffix = ".journal"
	endedInterval = time.Second // between two looks at the files of a run that has ended
)

// States that a run has in the list, besides those of its file.
const (
	loading    = "loading"
	crashed    = "crashed"
	unreadable = "unreadable"
)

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

	notARun bool // the file is gone, or some other program's
}

// hasEnded is false for a crash, which may turn out to be a slow recorder.
func (s *summary) hasEnded() bool {
	return s.State != string(schema.Running) && s.State != crashed && s.State != loading
}

// update renews the summary; the caller holds r.updating. A run that has ended
// costs no open file and is read only when it changes.
func (r *run) update() {
	old := r.summary.Load()
	if old.hasEnded() && time.Since(r.checked) < endedInterval {
		return
	}
	stamp := stampOf(r.path) + stampOf(r.path+journalSuffix)
	r.checked = time.Now()
	if mayMend := old.State == unreadable && !old.notARun; old.hasEnded() && stamp == r.stamp && !mayMend {
		return
	}
	r.stamp = stamp

	var s summary
	wasOpen := r.view.isOpen()
	err := r.view.use(func(v *view) (err error) {
		s, err = v.summarize()
		return err
	})
	if err != nil {
		s = summary{State: unreadable, Error: err.Error(), notARun: errors.Is(err, schema.ErrNotARun) || errors.Is(err, fs.ErrNotExist)}
	}
	if !wasOpen && s.hasEnded() {
		r.view.close()
	}
	s.Run = r.name
	r.summary.Store(&s)
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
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
