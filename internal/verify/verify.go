// Package verify reads all of a run, and says what is damaged.
package verify

import (
	"errors"
	"path/filepath"
	"slices"

	"simrec/internal/catalog"
	"simrec/internal/hdf5"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/runfile"
	"simrec/schema"
)

// Values and events are read this many at a time.
const (
	valueBatch = 1 << 20
	eventBatch = 512
)

// Report is what [Run] found.
type Report struct {
	Damage   []string
	Channels int
	Values   int64
	Events   int64
	Crashed  bool // its journal has yet to be folded into the file
}

// Run reads the file at path and, unless a recorder is writing it, the journal.
func Run(path string) (Report, error) {
	file, err := runfile.Open(path)
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	var report Report
	if report.Damage, err = File(file); err != nil {
		return report, err
	}
	c := file.Catalog
	for _, s := range c.Streams {
		report.Channels += len(s.Channels)
		report.Values += int64(s.Width()) * s.Rows
	}
	report.Events = c.Events
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return report, err
	}
	if isHeld, err := owner.IsHeld(journal.Dir(path)); isHeld || err != nil && c.State == schema.Running {
		return report, err
	}
	report.Crashed = c.State == schema.Running
	return report, report.readJournal(journal.Dir(path), c)
}

func (r *Report) readJournal(dir string, c *catalog.Catalog) error {
	reader := journal.NewReader(dir, c.UUID)
	if _, err := reader.Relist(0); err != nil {
		return err
	}
	_, damage, err := reader.Salvage(c.Position, journal.End, func(journal.Frame) error {
		r.Crashed = true
		return nil
	})
	for _, d := range damage {
		r.Damage = append(r.Damage, d.Error())
	}
	if errors.Is(err, journal.ErrForeign) {
		r.Damage = append(r.Damage, "the journal does not go with the file that is there")
		return nil
	}
	return err
}

// File reads every value, event and attribute of a file, and describes its damage.
// Later reads of the file pass over that damage, which is what a salvage needs.
func File(file *runfile.File) ([]string, error) {
	var found findings
	file.HDF5.OnDamage = found.note
	err := readAll(file)
	if err == nil && len(found.list) > 0 {
		// Of two chunks at one address, the one that was read first fails only now.
		err = readAll(file)
	}
	return found.lines(), err
}

func readAll(file *runfile.File) error {
	tree, err := file.Reconcile()
	if err != nil {
		return err
	}
	read := map[string]bool{}
	for _, s := range file.Catalog.Streams {
		for _, channel := range s.Channels {
			read[channel.Path] = true
			if err := readChannel(file, channel, s.Rows); err != nil {
				return err
			}
		}
	}
	for from := int64(0); from < file.EventCount(); from += eventBatch {
		if _, err := file.Events(from, from+eventBatch); err != nil {
			return err
		}
	}
	return hdf5.Each(len(tree), func(i int) error {
		link := tree[i]
		if !link.IsObject() {
			return nil
		}
		if link.Kind == hdf5.KindDataset && !read[link.Path] && !slices.Contains(runfile.EventPaths[:], link.Path) {
			if err := file.HDF5.Tolerate(link.Path, file.HDF5.CheckDataset(link.Path)); err != nil {
				return err
			}
		}
		_, err := file.HDF5.SoundAttributes(link.Path)
		return err
	})
}

func readChannel(file *runfile.File, channel schema.Channel, rows int64) error {
	values, err := file.Values(channel)
	if err != nil {
		return err
	}
	defer values.Close()
	var buffer []byte
	step := int64(max(valueBatch/channel.Width()/channel.ChunkRows, 1) * channel.ChunkRows)
	for from := values.Unwritten(); from < rows && err == nil; from += step {
		buffer, err = values.AppendElements(buffer[:0], 0, channel.Width(), from, min(step, rows-from))
	}
	return err
}
