// Package owner gives each run one writer, without relying on a file server's locks.
//
// The owner is whoever has a private folder in RUN.journal/owner. It gets there
// by renaming a prepared folder onto that name, which fails unless the place is
// empty. The owner publishes, adds and deletes only by renames from or into its
// private folder. Removing that folder therefore displaces the owner, and also
// makes those renames fail if it wakes up later.
package owner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"simrec/internal/disk"
	"simrec/schema"
)

const (
	ownerFolder = "owner"
	holderFile  = "holder.json"
	leavingFile = "leaving"
	claimPrefix = "claim-"

	beatsPerTimeout = 12
	// grace is the time that an agent gets to notice that its solver has died.
	grace = 2 * time.Second
	// longestWait bounds the wait for an owner that is completing its file.
	longestWait = 10 * time.Minute
)

// Lease is the ownership of a run.
type Lease struct {
	// Private is the owner's folder for working files.
	Private string

	dir      string
	folder   *os.Root // Private, even after a folder above it is renamed
	locked   *os.File // Private too, with the lock that shows this process to be alive
	stopBeat context.CancelFunc
}

// Claim says who wants a run.
type Claim struct {
	Job     string
	Timeout time.Duration
	Force   bool // displace even a living owner

	// Launcher names the mpirun or srun of a rank that records by itself. Its other ranks get ErrSameLaunch.
	Launcher, Rank string

	Waiting  func(why string)     // is told when a wait for another owner gets long
	Evicting func(private string) // may take files out of a dead owner's folder before that is removed
}

// ErrSameLaunch means that another rank of the same launch holds the run.
var ErrSameLaunch = errors.New("another rank holds the run")

// Acquire takes the run whose journal is in dir. It waits for an owner that is
// leaving, or silent but not yet expired; a living one is ErrBusy.
func Acquire(ctx context.Context, dir string, claim Claim) (*Lease, error) {
	var first *Holder // the present owner as it was first seen
	var since time.Time
	for {
		lease, now, err := tryAcquire(dir, claim)
		if lease != nil || err != nil {
			return lease, err
		}
		h, err := current(dir)
		if err != nil {
			return nil, err
		}
		if h != nil {
			if first == nil || first.dir != h.dir {
				first, since = h, time.Now()
			}
			displace, err := claim.judge(h, now, !h.beat.Equal(first.beat), time.Since(since))
			if displace {
				err = claim.displace(h)
			}
			if err != nil {
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, schema.ErrBusy.Errorf("gave up waiting for the run's last owner: %w", ctx.Err())
		case <-time.After(min(20*time.Millisecond+time.Since(since)/10, 200*time.Millisecond)):
		}
	}
}

// judge decides between displacing an owner, giving up and waiting on.
func (claim Claim) judge(h *Holder, now time.Time, hasBeaten bool, waited time.Duration) (displace bool, err error) {
	ended, known := h.askKernel()
	// The time that we have waited counts too, because a heartbeat can be dated in the future.
	silence := now.Sub(h.beat)
	if !hasBeaten {
		silence = max(silence, waited)
	}
	if claim.Force || ended || !known && silence > h.Timeout {
		return true, nil
	}
	leaving := h.isLeaving()
	switch {
	case !leaving && claim.Launcher != "" && claim.Launcher == h.Launcher && claim.Rank != h.Rank:
		return false, ErrSameLaunch
	case waited <= grace:
	case !leaving && (known || hasBeaten), waited > max(longestWait, h.Timeout):
		return false, schema.ErrBusy.Errorf("%v is recording it: wait for that to end, or record to another file", h)
	case claim.Waiting == nil:
	case leaving && (known || hasBeaten):
		claim.Waiting(fmt.Sprintf("waiting for %v to complete the file", h))
	default:
		claim.Waiting(fmt.Sprintf("waiting to learn whether %v, which held it last, is alive: it counts as dead after %v of silence", h, h.Timeout))
	}
	return false, nil
}

func (claim Claim) displace(h *Holder) error {
	// The description goes first: from then on its owner's Check fails.
	if err := ignoreAbsent(os.Remove(filepath.Join(h.dir, holderFile))); err != nil {
		return err
	}
	if claim.Evicting != nil {
		claim.Evicting(h.dir)
	}
	return evict(h.dir)
}

// tryAcquire returns neither a lease nor an error if the run has an owner. It also returns the file server's time.
func tryAcquire(dir string, claim Claim) (lease *Lease, now time.Time, err error) {
	if err := disk.Mkdir(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, now, err
	}
	if entry, err := os.Lstat(dir); err == nil && !entry.IsDir() {
		if target, err := os.Stat(dir); err != nil || !target.IsDir() {
			return nil, now, schema.ErrStorage.Errorf("%s is in the way of the run's journal, and is no folder: move it", dir)
		}
	}
	token := rand.Text()
	draft := filepath.Join(dir, claimPrefix+token)
	defer func() {
		_ = os.RemoveAll(draft)
		if err != nil {
			_ = syscall.Rmdir(dir) // if it is empty
		}
	}()
	locked, now, err := prepare(draft, token, claim)
	defer func() {
		if lease == nil {
			_ = locked.Close() // it may be nil, which Close allows
		}
	}()
	if err == nil {
		err = disk.Rename(draft, filepath.Join(dir, ownerFolder))
	}
	if err != nil {
		// The last owner may just have removed the journal's folder, or our draft in it.
		if errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, fs.ErrExist) || disk.IsGone(err) {
			err = nil
		}
		return nil, now, err
	}
	lease = &Lease{Private: filepath.Join(dir, ownerFolder, token), dir: dir, locked: locked}
	if lease.folder, err = os.OpenRoot(lease.Private); err != nil {
		return nil, now, errors.Join(ignoreAbsent(err), evict(lease.Private))
	}
	if lease.Check() != nil {
		lease.giveUp()
		return nil, now, nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	lease.stopBeat = cancel
	go lease.beat(ctx, claim.Timeout/beatsPerTimeout)
	return lease, now, nil
}

// prepare makes the private folder inside a draft, and returns it open and locked.
func prepare(draft, token string, claim Claim) (locked *os.File, now time.Time, err error) {
	private := filepath.Join(draft, token)
	if err := cmp.Or(disk.Mkdir(draft), disk.Mkdir(private)); err != nil {
		return nil, now, err
	}
	if locked, err = os.Open(private); err != nil {
		return nil, now, err
	}
	description, err := json.Marshal(describeSelf(locked, claim))
	if err != nil {
		return locked, now, err
	}
	path := filepath.Join(private, holderFile)
	if err := os.WriteFile(path, description, 0o666); err != nil {
		return locked, now, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return locked, now, err
	}
	return locked, info.ModTime(), nil
}

func evict(private string) error {
	if err := os.RemoveAll(private); !errors.Is(err, syscall.ENOTEMPTY) {
		return ignoreAbsent(err)
	}
	return nil // its owner has just made a file; the next round removes it
}

func (l *Lease) beat(ctx context.Context, every time.Duration) {
	ticks := time.Tick(every)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			_ = unix.Utimes(filepath.Join(l.Private, holderFile), nil) // nil: by the file server's clock
		}
	}
}

// Check returns ErrBusy once the run has been taken over.
func (l *Lease) Check() error {
	file, err := os.Open(filepath.Join(l.Private, holderFile)) // unlike stat, open asks an NFS server
	if disk.IsGone(err) {
		return schema.ErrBusy.Errorf("another recorder has taken the run over, or %s was removed", l.dir)
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Resign makes Check fail, as if the owner had been displaced. Release must still follow.
func (l *Lease) Resign() { _ = l.folder.Remove(holderFile) }

// Leaving marks the owner as about to release the run, so that Acquire waits for it instead of failing.
func (l *Lease) Leaving() { _ = os.WriteFile(filepath.Join(l.Private, leavingFile), nil, 0o666) }

// Release gives the run up, and removes the journal's folder if nothing is left in it.
func (l *Lease) Release() {
	l.stopBeat()
	if l.Check() == nil {
		entries, _ := os.ReadDir(l.dir)
		for _, entry := range entries {
			if abandoned, _ := filepath.Match(claimPrefix+"*", entry.Name()); abandoned {
				_ = os.RemoveAll(filepath.Join(l.dir, entry.Name()))
			}
		}
	}
	l.giveUp()
	_ = syscall.Rmdir(filepath.Join(l.dir, ownerFolder))
	_ = syscall.Rmdir(l.dir)
}

func (l *Lease) giveUp() {
	l.Resign()
	_ = l.folder.Close()
	_ = l.locked.Close()
	_ = evict(l.Private)
}

func ignoreAbsent(err error) error {
	if disk.IsGone(err) {
		return nil
	}
	return err
}
