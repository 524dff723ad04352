package catalog

import (
	"fmt"
	"slices"
	"strings"

	"simrec/schema"
)

// Each rank keeps its latest checkpoints: as many as fit its share of the
// lengths, within these bounds. They are written out at every publishing.
const (
	checkpointLengths = 500_000
	mostCheckpoints   = 10_000
	leastCheckpoints  = 8
)

func (c *Catalog) checkpoint(rank string, id int64) {
	noted := Checkpoint{id, map[string]int64{}}
	for _, s := range c.Streams {
		if s.Rank == rank {
			noted.Rows[s.Name] = s.Rows
		}
	}
	list := append(slices.DeleteFunc(c.Checkpoints[rank], func(old Checkpoint) bool { return old.ID == id }), noted)
	share := checkpointLengths / max(len(c.Checkpoints), 1) / max(len(noted.Rows), 1)
	c.Checkpoints[rank] = list[max(len(list)-min(max(share, leastCheckpoints), mostCheckpoints), 0):]
}

func (c *Catalog) findCheckpoint(rank string, id int64) int {
	return slices.IndexFunc(c.Checkpoints[rank], func(known Checkpoint) bool { return known.ID == id })
}

// CheckCheckpoint returns an error that lists a rank's checkpoints unless id is among them.
func (c *Catalog) CheckCheckpoint(rank string, id int64) error {
	const listed = 40
	known := c.Checkpoints[rank]
	if c.findCheckpoint(rank, id) >= 0 {
		return nil
	}
	if len(known) == 0 {
		return schema.ErrCheckpoint.Errorf("there is no checkpoint %d, nor any other, so nothing was cut: "+
			"open with resume, and call checkpoint before each restart file is written", id)
	}
	var ids []string
	if len(known) > listed {
		ids, known = []string{fmt.Sprintf("%d, ...", known[0].ID)}, known[len(known)-listed:]
	}
	for _, checkpoint := range known {
		ids = append(ids, fmt.Sprint(checkpoint.ID))
	}
	return schema.ErrCheckpoint.Errorf("there is no checkpoint %d, so nothing was cut: the known ones are %s", id, strings.Join(ids, ", "))
}

// Lengths returns the streams that a cut shortens, and to what.
func (c *Catalog) Lengths(rank string, cut *Cut) map[*Stream]int64 {
	lengths := map[*Stream]int64{}
	shorten := func(s *Stream, rows int64) {
		if s != nil && rows >= 0 && rows < s.Rows {
			lengths[s] = rows
		}
	}
	if cut.Stream != "" {
		shorten(c.byName[cut.Stream], cut.Rows)
	} else if c.findCheckpoint(rank, cut.Checkpoint) >= 0 {
		noted := c.notedByAny(rank, cut.Checkpoint)
		for _, s := range c.Streams {
			if rows, ok := noted[s.Name]; s.Rank == rank {
				if !ok {
					rows = s.Taken // it was defined after the checkpoint
				}
				shorten(s, rows)
			}
		}
	}
	return lengths
}

// notedByAny merges all ranks' checkpoints of one id, since a stream may have
// moved to another rank at the restart. The given rank's own comes first.
func (c *Catalog) notedByAny(rank string, id int64) map[string]int64 {
	own := c.Checkpoints[rank][c.findCheckpoint(rank, id)].Rows
	noted := map[string]int64{}
	for other, list := range c.Checkpoints {
		if i := c.findCheckpoint(other, id); i >= 0 {
			for name, rows := range list[i].Rows {
				if mine, ok := own[name]; ok {
					noted[name] = mine
				} else {
					noted[name] = max(noted[name], rows)
				}
			}
		}
	}
	return noted
}

func (c *Catalog) cut(rank string, cut *Cut, sink Sink) {
	if lengths := c.Lengths(rank, cut); len(lengths) > 0 {
		sink.Cut(lengths, cut.Keep)
		for s, rows := range lengths {
			s.Rows, s.Taken = rows, min(s.Taken, rows)
		}
		c.Cuts++
	}
	if i := c.findCheckpoint(rank, cut.Checkpoint); i >= 0 && cut.Stream == "" {
		c.Checkpoints[rank] = c.Checkpoints[rank][:i+1]
	}
}
