package monitor

import (
	"path/filepath"
	"time"

	"simrec/internal/disk"
	"simrec/internal/journal"
)

// On a network file system the client's caches hide what other hosts have done, and every
// question that gets past them is work for a server that the whole cluster shares. So a
// reader there first asks for the stamps of two files, and looks further only if they call for it.

const (
	// RemotePause is the time that a follower leaves between two looks at a run on a network file system.
	RemotePause = 1300 * time.Millisecond
	// fullLookEvery bounds how long a change that no stamp shows can go unnoticed.
	fullLookEvery = time.Minute
)

// AbsencePause returns how long to wait before looking again for a run that is not there yet.
func AbsencePause(path string) time.Duration {
	if disk.IsRemote(path) {
		return RemotePause
	}
	return 25 * time.Millisecond
}

// remoteWatch is what a reader on a network file system saw at its last full look.
type remoteWatch struct {
	path            string // without links
	folder, journal disk.Stamp
	looked, asked   time.Time
}

// watchRemote returns nil for a local disk. Call it before reading, so that a change meanwhile is seen next time.
func watchRemote(path string) *remoteWatch {
	if !disk.IsRemote(path) {
		return nil
	}
	now := time.Now()
	return &remoteWatch{path, disk.Revalidate(filepath.Dir(path)), disk.Revalidate(journal.Dir(path)), now, now}
}

// refreshCheaply reports whether it has done all that Refresh must.
func (r *Reader) refreshCheaply() bool {
	w := r.remote
	if w == nil || r.snapshot == nil || r.stale {
		return false
	}
	if r.paced && time.Since(w.asked) < RemotePause {
		return true
	}
	w.asked = time.Now()
	if time.Since(w.looked) > fullLookEvery || r.alive && (r.owner == nil || !r.owner.IsStillAlive()) {
		return false
	}
	segments := r.journal.Segments()
	if len(segments) == 0 {
		return disk.Revalidate(filepath.Dir(w.path)) == w.folder && disk.Revalidate(journal.Dir(w.path)) == w.journal && r.isSameFile(w.path)
	}
	// Ending the run, or replacing it, deletes segments. Publishing alone changes nothing that we need.
	if disk.Revalidate(journal.Dir(w.path)) != w.journal {
		return false
	}
	last := segments[len(segments)-1]
	if disk.Revalidate(filepath.Join(journal.Dir(w.path), last.Name())).Size == last.Offset(r.catalog.Position) {
		return true
	}
	return r.alive && r.scan() == nil
}

// noteOutage is called whenever the server has answered. While it is away a follower's calls
// hang, and so do the recorder's heartbeats. The recorder's silence then counts from the server's return.
func (r *Reader) noteOutage() {
	const longestGap = 10 * time.Second
	if r.paced && r.remote != nil && r.alive && time.Since(r.lastAnswer) > longestGap {
		r.outageEnd = time.Now()
	}
	r.lastAnswer = time.Now()
}
