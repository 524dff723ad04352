package monitor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"simrec/internal/catalog"
	"simrec/internal/disk"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/runfile"
	"simrec/schema"
)

// Reader is the [Run] of a simrec file. It reads the published file and the journal
// after it, so it is current however seldom the file is published. It needs only
// read access to the run's folder, takes no lock, and keeps 16 MiB of rows in memory at most.
type Reader struct {
	path string
	*snapshot
	alive                 bool
	owner                 *owner.Holder // if alive, unless it could not be read
	remote                *remoteWatch  // nil on a local disk
	lastAnswer, outageEnd time.Time     // of the file server
	paced                 bool          // Refresh does nothing within RemotePause of the last
	stale                 bool
	overwritten           bool // the snapshot's file is closed
}

// snapshot is one published file and the journal after it.
type snapshot struct {
	file    *runfile.File
	catalog *catalog.Catalog
	journal *journal.Reader
	index   *index

	isRemote bool
}

// Open opens the run at path. The error is [fs.ErrNotExist] if there is none
// yet, and [schema.ErrNotARun] for another kind of file.
func Open(path string) (*Reader, error) {
	r := &Reader{path: path}
	if _, err := r.Refresh(); err != nil {
		if r.snapshot != nil {
			r.file.Close()
		}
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
// taken the name. After an error the reader still has a prefix, and Refresh can be tried again.
func (r *Reader) Refresh() (reset bool, err error) {
	if r.snapshot == nil {
		return r.refreshFully()
	}
	cuts := r.catalog.Cuts
	done := r.refreshCheaply()
	r.noteOutage()
	wasCut := r.catalog.Cuts != cuts
	if !done {
		reset, err = r.refreshFully()
	}
	if reset || wasCut {
		return true, nil // report the reset now; the next call will meet any error again
	}
	return false, err
}

func (r *Reader) refreshFully() (reset bool, err error) {
	if r.snapshot == nil || r.remote != nil {
		disk.RevalidateAbove(r.path)
	}
	path, err := filepath.EvalSymlinks(r.path)
	if err != nil {
		return false, r.explainAbsence(err)
	}
	if r.snapshot == nil || r.remote != nil {
		r.remote = watchRemote(path)
	}
	// Ask before reading, or a recorder that finishes during this call would look crashed.
	ownerErr := r.findOwner(path)
	if r.snapshot != nil && !r.stale && r.isPublished(path) {
		cuts := r.catalog.Cuts
		err = r.follow()
		reset = r.catalog.Cuts != cuts
		if err == nil && r.isPublished(path) {
			return reset, r.ifRunning(ownerErr)
		}
	}
	if info, err := os.Stat(path); err == nil && r.snapshot != nil && os.SameFile(info, r.file.Identity) && !r.isPublished(path) {
		r.file.Close() // it was changed in place, and libhdf5 would go on with what it has cached
		r.overwritten = true
	}
	next, err := r.load(path)
	if err != nil {
		r.stale = true
		return reset, err
	}
	if r.snapshot != nil {
		reset = reset || r.overwritten || !extends(next.catalog, r.catalog)
		r.file.Close()
	}
	r.snapshot, r.stale, r.overwritten = next, false, false
	if !r.alive {
		ownerErr = r.findOwner(path)
	}
	return reset, r.ifRunning(ownerErr)
}

// ifRunning drops an error about the owner of a run that has ended, since its state is in the file.
func (r *Reader) ifRunning(ownerErr error) error {
	if r.catalog.State != schema.Running {
		return nil
	}
	return ownerErr
}

// findOwner counts an owner that it cannot read as alive, because a crash is reported only when it is known.
func (r *Reader) findOwner(path string) (err error) {
	r.owner, err = owner.Holding(journal.Dir(path))
	r.noteOutage()
	r.alive = err != nil || r.owner != nil && !r.owner.IsSilent(r.outageEnd)
	return err
}

func (r *Reader) explainAbsence(err error) error {
	if r.remote != nil {
		r.remote.looked = time.Time{} // so that the next look is a full one too
	}
	err = &fs.PathError{Op: "open", Path: r.path, Err: errors.Unwrap(err)}
	if errors.Is(err, fs.ErrNotExist) && len(journal.ListPublished(r.path)) > 0 {
		return fmt.Errorf("%w, but its journal has a copy: simrec recover restores it", err)
	}
	return err
}

// isPublished reports whether the snapshot's file is still the one at path.
func (snap *snapshot) isPublished(path string) bool {
	if snap.isRemote {
		disk.Revalidate(filepath.Dir(path))
	}
	return snap.isSameFile(path)
}

func (snap *snapshot) isSameFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, snap.file.Identity) && info.ModTime().Equal(snap.file.Identity.ModTime())
}

// load opens the published file and indexes the journal after it. It starts again
// if the recorder publishes a newer file and deletes journal segments meanwhile.
func (r *Reader) load(path string) (*snapshot, error) {
	for attempt := 1; ; attempt++ {
		file, err := runfile.Open(path)
		if err != nil {
			if isMoved(err) && !errors.Is(err, fs.ErrNotExist) && attempt < maxAttempts {
				continue
			}
			return nil, err
		}
		// Once a run has ended, other tools may have edited the file, so check it against its catalog.
		if file.Catalog.State != schema.Running {
			err = file.ReconcileIfChanged()
		}
		published := file.Catalog.Position
		snap := &snapshot{
			file: file, catalog: file.Catalog, index: newIndex(file), isRemote: r.remote != nil,
			journal: journal.NewReader(journal.Dir(path), file.Catalog.UUID),
		}
		if err == nil {
			err = snap.follow()
		}
		if errors.Is(err, journal.ErrForeign) {
			err = nil
		}
		segments := snap.journal.Segments()
		unbroken := len(segments) > 0 && segments[0].Start <= published && snap.catalog.Position > published
		if err == nil && (unbroken || snap.isPublished(path) || attempt == maxAttempts) {
			return snap, nil
		}
		file.Close()
		if err != nil && (!isMoved(err) || attempt == maxAttempts) {
			return nil, fmt.Errorf("read %s: %w", r.path, err)
		}
	}
}

// follow applies the new frames. It stops at a damaged one, which may still be being written.
func (snap *snapshot) follow() error {
	replaced, err := snap.journal.Relist(snap.catalog.Position)
	if err != nil {
		return err
	}
	if replaced {
		return ErrStale
	}
	return snap.scan()
}

// scan is follow within the segments that are known.
func (snap *snapshot) scan() (err error) {
	c := snap.catalog
	c.Position, err = snap.journal.Scan(c.Position, journal.End, func(frame journal.Frame) error {
		snap.index.apply(c, frame)
		return nil
	})
	return err
}

func isMoved(err error) bool {
	return disk.IsGone(err) || errors.Is(err, journal.ErrForeign) || errors.Is(err, ErrStale)
}

// extends reports whether old is a prefix of next. A run can shrink without a
// rewind, since recovery drops frames that were never acknowledged.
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
	var launch *schema.Origin
	if len(c.Origins) > 0 && !c.Config.Recording.OmitOrigin {
		launch = &c.Origins[len(c.Origins)-1]
	}
	return Info{
		UUID: c.UUID, State: c.State, Alive: r.alive && c.State == schema.Running, Started: c.Started, Updated: c.Updated,
		Refused: c.Refused, Config: c.Config, Launch: launch, Cuts: c.Cuts, Modified: r.file.Identity.ModTime(),
	}
}

// Streams lists the streams and stand-alone channels in their order of
// definition. Until a reset, streams and channels are only ever added.
func (r *Reader) Streams() []schema.Stream {
	streams := make([]schema.Stream, len(r.catalog.Streams))
	for i, s := range r.catalog.Streams {
		streams[i] = s.Stream
		streams[i].Channels = slices.Clip(s.Channels) // the catalog goes on appending to the list
		if s.Current != nil {
			streams[i].Channels = markDropped(s.Channels, s.Current)
		}
	}
	return streams
}

// markDropped returns a copy of the channels, in which all but the current ones are Dropped.
func markDropped(channels []schema.Channel, current []int) []schema.Channel {
	channels = slices.Clone(channels)
	for i := range channels {
		channels[i].Dropped = true
	}
	for _, i := range current {
		channels[i].Dropped = false
	}
	return channels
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
