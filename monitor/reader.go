// Package monitor reads runs, whether running, finished or crashed.
//
// A [Reader] sees the published file and the journal after it, so it is current
// whatever the publishing pace. It needs only read access to the run's folder,
// takes no lock and keeps no rows in memory.
package monitor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"simrec/internal/catalog"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/runfile"
	"simrec/schema"
)

// ErrStale means that the recorder has moved what was asked for. Refresh, then read again.
var ErrStale = errors.New("the run has moved on since the last refresh")

// Info describes a run.
type Info struct {
	UUID    string
	State   schema.State // Running and not Alive is a crash that awaits recovery
	Alive   bool         // a recorder holds the run
	Started time.Time
	Updated time.Time // when the last row arrived
	Refused int64     // rows that found no room
	Config  *schema.Config
}

// Reader is a view of a run, which stays as it is between two calls of
// Refresh. It is not safe for concurrent use.
type Reader struct {
	path string
	*view
	alive       bool
	stale       bool
	overwritten bool // the view's file is closed
}

// view is one published file and the journal after it.
type view struct {
	file    *runfile.File
	catalog *catalog.Catalog
	journal *journal.Reader
	index   *index
}

// Open opens the run at path. The error is [fs.ErrNotExist] if there is none
// yet, and [schema.ErrNotARun] for another kind of file.
func Open(path string) (*Reader, error) {
	r := &Reader{path: path}
	if _, err := r.Refresh(); err != nil {
		return nil, err
	}
	return r, nil
}

// Close releases the file.
func (r *Reader) Close() error {
	r.file.Close()
	return nil
}

// Refresh takes in what is new. It reports a reset if what was read before may
// no longer be a prefix of the run: after a rewind, or when another run has
// taken the name. After an error the view is still a prefix, and Refresh can be tried again.
func (r *Reader) Refresh() (reset bool, err error) {
	path, err := filepath.EvalSymlinks(r.path)
	if err != nil {
		return false, &fs.PathError{Op: "open", Path: r.path, Err: errors.Unwrap(err)}
	}
	// Asked first: a recorder that finishes during this call must not look crashed.
	r.alive = owner.Alive(journal.Dir(path))
	if r.view != nil && !r.stale && r.isPublished(path) {
		cuts := r.catalog.Cuts
		err = r.follow()
		if reset = r.catalog.Cuts != cuts; err == nil && r.isPublished(path) {
			return reset, nil
		}
	}
	if info, err := os.Stat(path); err == nil && r.view != nil && os.SameFile(info, r.file.Identity) && !r.isPublished(path) {
		r.file.Close() // it was changed in place, and libhdf5 would go on with what it has cached
		r.overwritten = true
	}
	next, err := r.load(path)
	if err != nil {
		if reset {
			err = nil // the reset must be heard; the next call meets the failure again
		}
		r.stale = true
		return reset, err
	}
	if r.view != nil {
		reset = reset || r.overwritten || !extends(next.catalog, r.catalog)
		r.file.Close()
	}
	r.view, r.stale, r.overwritten = next, false, false
	r.alive = r.alive || owner.Alive(journal.Dir(path))
	return reset, nil
}

func (v *view) isPublished(path string) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, v.file.Identity) && info.ModTime().Equal(v.file.Identity.ModTime())
}

// load tries again when the recorder publishes and deletes segments under it.
func (r *Reader) load(path string) (*view, error) {
	const attempts = 10
	for attempt := 1; ; attempt++ {
		file, err := runfile.Open(path)
		if err != nil {
			if isMoved(err) && !errors.Is(err, fs.ErrNotExist) && attempt < attempts {
				continue
			}
			return nil, err
		}
		// The recorder's own word holds while it runs; afterwards other tools may have changed the file.
		if file.Catalog.State != schema.Running {
			err = file.ReconcileIfChanged()
		}
		published := file.Catalog.Position
		v := &view{file, file.Catalog, journal.NewReader(journal.Dir(path), file.Catalog.UUID), newIndex(file)}
		if err == nil {
			err = v.follow()
		}
		if errors.Is(err, journal.ErrForeign) {
			err = nil
		}
		segments := v.journal.Segments()
		unbroken := len(segments) > 0 && segments[0].Start <= published && v.catalog.Position > published
		if err == nil && (unbroken || v.isPublished(path) || attempt == attempts) {
			return v, nil
		}
		if file.Close(); err != nil && (!isMoved(err) || attempt == attempts) {
			return nil, fmt.Errorf("read %s: %w", r.path, err)
		}
	}
}

// follow applies the frames that are new. A bad one means "not yet".
func (v *view) follow() error {
	c := v.catalog
	replaced, err := v.journal.Relist(c.Position)
	if err != nil {
		return err
	}
	if replaced {
		return ErrStale
	}
	c.Position, err = v.journal.Scan(c.Position, journal.End, func(frame journal.Frame) error {
		v.index.apply(c, frame)
		return nil
	})
	return err
}

func isMoved(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE) ||
		errors.Is(err, journal.ErrForeign) || errors.Is(err, ErrStale)
}

// extends reports whether all that old had is still the start of next. Frames
// that were never acknowledged can be withdrawn, and then come again as they were.
func extends(next, old *catalog.Catalog) bool {
	if next.UUID != old.UUID || next.Cuts != old.Cuts || next.Events < old.Events || len(next.Streams) < len(old.Streams) {
		return false
	}
	for i, s := range old.Streams {
		if n := next.Streams[i]; n.Name != s.Name || n.Rows < s.Rows || len(n.Channels) < len(s.Channels) {
			return false
		}
	}
	return true
}

// Info describes the run as of the last Refresh.
func (r *Reader) Info() Info {
	c := r.catalog
	return Info{c.UUID, c.State, r.alive && c.State == schema.Running, c.Started, c.Updated, c.Refused, c.Config}
}

// Streams lists the streams and stand-alone channels in their order of
// definition. Short of a reset, streams and channels are only ever added.
func (r *Reader) Streams() []schema.Stream {
	streams := make([]schema.Stream, len(r.catalog.Streams))
	for i, s := range r.catalog.Streams {
		streams[i] = s.Stream
	}
	return streams
}

// Attribute returns an attribute of the run (target ""), a stream or a channel.
func (r *Reader) Attribute(target, name string) (v schema.Value, ok bool, err error) {
	path, ok := r.catalog.Target(target)
	if !ok {
		return v, false, nil
	}
	if v, ok := r.index.attributes[[2]string{path, name}]; ok {
		return v, true, nil
	}
	if r.overwritten {
		return v, false, ErrStale
	}
	v, ok, err = r.file.Attribute(path, name)
	return v, ok, r.checkMoved(err)
}

// Events returns the events from index from on.
func (r *Reader) Events(from int) ([]schema.Event, error) {
	if r.overwritten {
		return nil, ErrStale
	}
	published := r.file.EventCount()
	events, err := r.file.Events(int64(max(from, 0)), published)
	later := r.index.events[min(max(from-int(published), 0), len(r.index.events)):]
	return append(events, later...), r.checkMoved(err)
}

func (r *Reader) checkMoved(err error) error {
	if isMoved(err) {
		r.stale = true
		return ErrStale
	}
	return err
}
