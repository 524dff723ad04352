package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"simrec/internal/disk"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/runfile"
	"simrec/monitor/campaign"
	"simrec/monitor/internal/scene"
	"simrec/monitor/table"
	"simrec/schema"
)

// endedInterval is the time between two looks at the files of a run that has ended.
const endedInterval = time.Second

// States that a run has in the list, besides those of its file.
const (
	loading    = "loading"
	unreadable = campaign.Unreadable
)

// run is one file on show. Its statistics open the file separately, so that their
// first pass over a long channel does not delay the charts.
type run struct {
	charts, analysis scene.Source

	file     atomic.Pointer[campaign.File] // as the latest search found it
	summary  atomic.Pointer[summary]
	updating sync.Mutex
	checked  time.Time

	judgement atomic.Pointer[judgement]
	isJudging atomic.Bool
}

// newRun shows another program's file only if the user named it: a folder may hold meshes and fields by the thousand.
func newRun(name, path string, named bool, config *schema.Config) *run {
	r := &run{
		charts:   scene.Source{Path: path, Name: name, OwnOnly: !named, Config: config},
		analysis: scene.Source{Path: path, Name: name, OwnOnly: !named, Config: config},
	}
	r.summary.Store(&summary{Run: name, State: loading})
	return r
}

func (r *run) caseName() string { return r.file.Load().Name }

// summary is a run's line in the list. It changes whenever the run does.
type summary struct {
	Run      string    `json:"run"`
	Case     string    `json:"case"`
	State    string    `json:"state"`
	Error    string    `json:"error,omitempty"`
	Stale    bool      `json:"stale,omitempty"`   // it is alive, but seems to hang
	Earlier  bool      `json:"earlier,omitempty"` // it keeps another run as it was before a rewind or a new start
	UUID     string    `json:"uuid,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Updated  time.Time `json:"updated,omitzero"`
	Rows     int64     `json:"rows"`
	Refused  int64     `json:"refused"`
	Channels int       `json:"channels"`
	Events   int       `json:"events"`

	Attributes map[string]any `json:"attributes,omitzero"`

	ended   bool   // it has no live recorder
	crashed bool   // it may yet turn out to have a slow one
	notARun bool   // the file is gone, or some other program's
	stamp   string // of the files
}

// update renews the summary; the caller holds r.updating. A run that has ended
// is not kept open, and is read only when it changes.
func (r *run) update() {
	old := r.summary.Load()
	if old.ended && time.Since(r.checked) < endedInterval {
		return
	}
	isRemote := old.ended && disk.IsRemote(r.charts.Path)
	if isRemote {
		disk.Revalidate(filepath.Dir(r.charts.Path)) // or a rerun on another host would go unseen for half a minute
	}
	stamp := stampOf(r.charts.Path) + stampOf(journal.Dir(r.charts.Path))
	r.checked = time.Now()
	mayMend := old.State == unreadable && !old.notARun || old.crashed && mayHaveRecorder(r.charts.Path)
	if old.ended && stamp == old.stamp && !mayMend {
		return
	}
	if isRemote {
		r.charts.Close() // an open run might skip this refresh, and no other would follow
	}

	var s summary
	wasOpen := r.charts.IsOpen()
	err := r.charts.Use(func(open *scene.Run) error {
		info := open.Info()
		s = summary{
			State: info.StateName(), UUID: info.UUID, Started: info.Started, Updated: info.Updated,
			Refused: info.Refused, Events: open.EventCount, Stale: campaign.IsStale(open),
			ended: info.State != schema.Running || info.Crashed(), crashed: info.Crashed(),
		}
		for _, stream := range open.Streams() {
			s.Rows += stream.Rows
			s.Channels += len(stream.Channels)
		}
		attributes, err := campaign.AttributesOf(open)
		s.Attributes = table.AttributesAsJSON(attributes)
		return err
	})
	if err != nil {
		s = summary{State: unreadable, Error: err.Error(), ended: true}
		s.notARun = errors.Is(err, runfile.ErrForeign) || isGone(r.charts.Path)
		if target, notLink := os.Readlink(r.charts.Path); notLink == nil {
			s.Error += fmt.Sprintf(" (it is a link to %s)", target)
		}
	}
	file := r.file.Load()
	if file.Err != nil {
		s.Error = file.Err.Error()
	}
	if !wasOpen && s.ended {
		r.charts.Close()
	}
	s.Run, s.Earlier, s.stamp = r.charts.Name, old.Earlier, stamp
	if stamp != old.stamp && !file.Named {
		s.Earlier = !s.isRunning() && campaign.IsEarlier(file.Path)
	}
	if !s.equal(old) { // the overview tells a change by the pointer
		r.summary.Store(&s)
	}
}

// equal compares the JSON, in which an attribute that is NaN equals itself.
func (s *summary) equal(other *summary) bool {
	a, errA := json.Marshal(s)
	b, errB := json.Marshal(other)
	return errA == nil && errB == nil && bytes.Equal(a, b) && s.stamp == other.stamp && s.notARun == other.notARun
}

func mayHaveRecorder(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	isHeld, err := owner.IsHeld(journal.Dir(path))
	return isHeld || err != nil
}

// isGone is false for a link whose run is missing.
func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}
