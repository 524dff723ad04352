package recorder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simrec/internal/journal"
	"simrec/schema"
)

// locate returns the path of the run that a hello names.
func (r *Recorder) locate(name, producerDir string) (string, error) {
	const longestName, longestPath = 200, 2048 // a file name must leave room for its suffixes
	switch base := filepath.Base(name); {
	case strings.TrimSpace(name) == "" || strings.HasSuffix(name, "/") || base == "." || base == ".." || strings.Contains(name, "\x00"):
		return "", schema.ErrName.Errorf("%.200q names no file: give one such as run.h5", name)
	case len(base) > longestName || len(name) > longestPath:
		return "", schema.ErrLimit.Errorf("a run's file name may have %d bytes and its path %d: shorten it", longestName, longestPath)
	case strings.HasSuffix(base, journal.Suffix):
		return "", schema.ErrName.Errorf("%q is a journal's name: give one such as run.h5", name)
	}
	path := name
	if !filepath.IsAbs(name) {
		path = producerDir + "/" + name // uncleaned, as .. may follow a link
	}
	if r.settings.Dir == "" {
		return resolve(path)
	}
	return r.confine(name, filepath.Clean(path))
}

// resolve follows links, so that a run has one path, and publishing does not replace a link to it.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		dir, base := filepath.Split(path)
		resolved, err = filepath.EvalSymlinks(dir + ".")
		resolved = filepath.Join(resolved, base)
	}
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	return resolved, describe(filepath.Clean(path), err)
}

// confine puts the run where the producer would have, if that is under Dir, and
// otherwise under Dir by the relative name given. No link is followed below Dir.
func (r *Recorder) confine(name, wanted string) (string, error) {
	dir := r.settings.Dir
	relative, err := filepath.Rel(dir, wanted)
	if err != nil || !filepath.IsLocal(relative) || wanted == filepath.Join("/", name) && !filepath.IsAbs(name) {
		relative = name
	}
	parts := strings.Split(filepath.Clean(relative), "/")
	isJournal := func(part string) bool { return strings.HasSuffix(part, journal.Suffix) }
	if !filepath.IsLocal(relative) || slices.Contains(strings.Split(name, "/"), "..") || slices.ContainsFunc(parts, isJournal) {
		return "", schema.ErrDenied.Errorf("%q leads outside the recorder's folder %s: give a relative name without ..", name, dir)
	}
	path := dir
	for i, part := range parts {
		if path = filepath.Join(path, part); isLink(path) || i == len(parts)-1 && isLink(journal.Dir(path)) {
			return "", schema.ErrDenied.Errorf("%q goes through a link, which the recorder does not follow: give another name", name)
		}
	}
	return path, nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == fs.ModeSymlink
}

// makeFolders makes the folders between Dir and a run.
func (r *Recorder) makeFolders(path string) error {
	if r.settings.Dir == "" {
		return nil
	}
	root, err := os.OpenRoot(r.settings.Dir)
	if err != nil {
		return err
	}
	relative, err := filepath.Rel(r.settings.Dir, filepath.Dir(path))
	if err == nil {
		err = root.MkdirAll(relative, 0o777)
	}
	return errors.Join(err, root.Close())
}
