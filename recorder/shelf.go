package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"simrec/internal/disk"
	"simrec/internal/owner"
)

// replacedFor is how long a replaced file stays linked, so that NFS readers get no stale handle.
const replacedFor = time.Minute

// shelf puts finished files in their place. Each leaves the owner's private
// folder by a rename, which fails for an owner that has been displaced.
type shelf struct {
	path      string
	lease     *owner.Lease
	replaced  []time.Time // when each of the files that are still linked was
	dropped   int
	keepsMode bool // the file at path is of this run, so its permissions carry over
}

func (s *shelf) draft() string { return filepath.Join(s.lease.Private, "draft.h5") }

func (s *shelf) replacedName(i int) string {
	return filepath.Join(s.lease.Private, fmt.Sprintf("replaced-%d.h5", s.dropped+i))
}

// putCopy publishes a copy of the working file.
func (s *shelf) putCopy(working string) error {
	defer func() { _ = os.Remove(s.draft()) }()
	if err := disk.Copy(working, s.draft()); err != nil {
		return err
	}
	if disk.Link(s.path, s.replacedName(len(s.replaced))) == nil {
		s.replaced = append(s.replaced, time.Now())
	}
	return s.put(s.draft())
}

// putLast publishes the working file itself, with the time that its catalog names.
func (s *shelf) putLast(working string, modified time.Time) error {
	_ = os.Chtimes(working, time.Time{}, modified) // without it, readers only take longer
	if err := disk.SyncFile(working); err != nil {
		return err
	}
	return s.put(working)
}

func (s *shelf) put(file string) error {
	if err := s.lease.Check(); err != nil {
		return err
	}
	if old, err := os.Stat(s.path); err == nil && s.keepsMode {
		_ = os.Chmod(file, old.Mode().Perm()) // not every file system has modes
	}
	if err := disk.Rename(file, s.path); err != nil {
		return err
	}
	return syncFolderOf(s.path)
}

// keepCopy saves a copy of the working file under another name.
func (s *shelf) keepCopy(working, name string) error {
	defer func() { _ = os.Remove(s.draft()) }()
	if err := disk.Copy(working, s.draft()); err != nil {
		return err
	}
	if err := addName(s.draft(), name); err != nil {
		return err
	}
	return syncFolderOf(name)
}

func (s *shelf) dropReplaced(olderThan time.Duration) {
	for len(s.replaced) > 0 && time.Since(s.replaced[0]) >= olderThan {
		_ = os.Remove(s.replacedName(0))
		s.replaced, s.dropped = s.replaced[1:], s.dropped+1
	}
}
