package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"simrec/internal/catalog"
	"simrec/internal/disk"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/runfile"
	"simrec/schema"
)

// snapshotAttempts bounds how often a snapshot starts again because the recorder has moved the run's files.
const snapshotAttempts = 10

var errMoved = errors.New("the recorder kept replacing the run's file faster than it could be copied")

// Snapshot writes all that the run at path holds now to a file of its own at out, and only reads the run.
// Out appears whole or not at all. It replaces an earlier snapshot or, with force, any file that is not the
// run's and has no journal. The note, if there is one, says why the run may have more rows than the snapshot.
func Snapshot(ctx context.Context, path, out string, force bool) (note string, err error) {
	disk.RevalidateAbove(path)
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	if out, err = resolveOutput(out); err != nil {
		return "", err
	}
	s := &snapshot{path: path, out: out, force: force}
	if err := s.checkOutput(); err != nil {
		return "", err
	}
	// Only we can enter the folder. Whoever opened the draft before it has its mode could go on reading it.
	folder, err := os.MkdirTemp(filepath.Dir(out), ".simrec-snapshot-")
	if err != nil {
		return "", fmt.Errorf("%s was not written: %w", out, err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	s.draft = filepath.Join(folder, "draft")
	err = errMoved
	for attempt := 0; attempt < snapshotAttempts && errors.Is(err, errMoved); attempt++ {
		err = s.attempt(ctx)
	}
	if err == nil {
		err = s.put(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("%s was not written: %w", out, err)
	}
	return s.note, nil
}

type snapshot struct {
	path, out, draft string
	force            bool
	mode             fs.FileMode // of the run's file
	note             string
}

// resolveOutput returns the absolute path, without links, of a file that need not exist.
func resolveOutput(out string) (string, error) {
	resolved, err := filepath.EvalSymlinks(out)
	if errors.Is(err, fs.ErrNotExist) {
		folder, name := filepath.Split(out)
		resolved, err = filepath.EvalSymlinks(folder + ".")
		resolved = filepath.Join(resolved, name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", out, err)
	}
	return filepath.Abs(resolved)
}

func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func (s *snapshot) checkOutput() error {
	refuse := func(why string) error { return schema.ErrArgument.Errorf("%s %s", s.out, why) }
	if isSameFile(s.path, s.out) {
		return refuse("is the run itself: give the snapshot another name")
	}
	for at := s.out; at != "/"; at = filepath.Dir(at) {
		if isSameFile(at, journal.Dir(s.path)) {
			return refuse("is in the run's journal: put the snapshot elsewhere")
		}
	}
	if _, err := os.Lstat(journal.Dir(s.out)); err == nil {
		return refuse("has a journal, so it is a run that is going on or has crashed: give the snapshot another name")
	}
	switch info, err := os.Stat(s.out); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return refuse("is not an ordinary file: name the file to write")
	case s.force || info.Size() == 0:
		return nil
	}
	if old, err := runfile.Open(s.out); err == nil {
		old.Close()
		if old.Catalog.IsSnapshot() {
			return nil
		}
	}
	return refuse("exists and is no snapshot: give another name, or --force to replace it")
}

// attempt writes the draft from one published file and the journal after it.
func (s *snapshot) attempt(ctx context.Context) error {
	_ = os.Remove(s.draft)
	// Ask before reading, or a recorder that finishes meanwhile would look crashed.
	alive, ownerErr := owner.IsHeld(journal.Dir(s.path))
	base, err := runfile.Open(s.path)
	if errors.Is(err, syscall.ESTALE) {
		return errMoved
	} else if err != nil {
		return err
	}
	defer base.Close()
	c := base.Catalog
	if ownerErr != nil && c.State == schema.Running {
		return ownerErr
	}
	s.mode = base.Identity.Mode()
	file, err := Rebuild(s.draft, base)
	if err != nil {
		return s.unlessMoved(base, err)
	}
	if err = s.replay(ctx, base, file, alive); err == nil {
		c.Detach()
		c.Generation, c.Published = 1, time.Now()
		err = file.Flush()
	}
	if err != nil {
		file.Abandon()
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	_ = os.Chtimes(s.draft, time.Time{}, c.Published) // without it, readers only take longer
	return nil
}

// unlessMoved returns errMoved in place of err if base is no longer the published file. The recorder
// has then deleted journal that base lacks, and whatever seems missing or damaged is in the new file.
func (s *snapshot) unlessMoved(base *runfile.File, err error) error {
	disk.RevalidateAbove(s.path)
	if now, absent := os.Stat(s.path); absent != nil || !os.SameFile(now, base.Identity) {
		return errMoved
	}
	return err
}

// replay applies the journal to the file that was rebuilt from base.
func (s *snapshot) replay(ctx context.Context, base *runfile.File, file *File, alive bool) error {
	c, published := base.Catalog, base.Catalog.Position
	file.Keep = func(int) error { return nil } // what a rewind cuts is the recorder's to keep
	apply := func(frame journal.Frame) error {
		c.Apply(frame.Payload, file)
		if err := file.Err(); err != nil {
			return err
		}
		return context.Cause(ctx)
	}
	reader := journal.NewReader(journal.Dir(s.path), c.UUID)
	disk.Revalidate(journal.Dir(s.path))
	_, err := reader.Relist(published)
	if err == nil {
		c.Position, err = reader.Scan(published, journal.End, apply)
	}
	if errors.Is(err, journal.ErrForeign) && c.Position == published {
		reader, err = journal.NewReader("", ""), nil // another run has left it, so this one has no journal
	}
	if err == nil {
		err = checkEnd(reader, c, s.path)
	}
	if file.Err() != nil || ctx.Err() != nil {
		return err
	}
	hasJournal := slices.ContainsFunc(reader.Segments(), func(segment journal.Segment) bool { return segment.Start <= published })
	if err != nil || !hasJournal {
		if err = s.unlessMoved(base, err); err != nil {
			return err
		}
	}
	switch {
	case c.State != schema.Running || alive:
	case hasJournal:
		s.note = "the run has crashed: simrec recover, on the solver's node, may find later rows"
	default:
		s.note = fmt.Sprintf("the run has not ended and %s is missing, so any rows after %s are too",
			journal.Dir(s.path), c.Published.Local().Format(time.DateTime))
	}
	return nil
}

// checkEnd returns an error if a scan has stopped at damage, and not at the journal's end.
func checkEnd(reader *journal.Reader, c *catalog.Catalog, path string) error {
	var damage []journal.Damage
	// A frame that was half written at the first look seems damaged if it is acknowledged by the end of that look.
	for range 2 {
		var err error
		_, damage, err = reader.Salvage(c.Position, journal.End, func(journal.Frame) error { return nil })
		if err != nil || len(damage) == 0 {
			return err
		}
	}
	return fmt.Errorf("%w: %s", damage[0], runfile.Remedy(path))
}

// keepPrivate gives others no permission for the draft that they lack for the run, or for the file that it replaces.
func (s *snapshot) keepPrivate() {
	mode := s.mode | 0o600
	if old, err := os.Stat(s.out); err == nil {
		mode &= old.Mode() | 0o600
	}
	if draft, err := os.Stat(s.draft); err == nil {
		_ = os.Chmod(s.draft, draft.Mode()&mode) // not every file system has modes
	}
}

// put gives the draft its name.
func (s *snapshot) put(ctx context.Context) error {
	s.keepPrivate()
	if err := disk.SyncFile(s.draft); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	// A solver may have taken the name meanwhile.
	if err := s.checkOutput(); err != nil {
		return err
	}
	if err := disk.Rename(s.draft, s.out); err != nil {
		return err
	}
	return disk.SyncParent(s.out)
}
