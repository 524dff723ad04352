package recorder

import (
	"context"
	"crypto/rand"
	"os"
	"time"

	"simrec/internal/catalog"
	"simrec/internal/disk"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/record"
	"simrec/internal/runfile"
	"simrec/schema"
)

// What is here limits the harm when someone deletes the journal's folder under a run.

// abandonLost gives up a run whose lease is gone. If nobody has taken the run, its journal was
// deleted. The working file went with it but is still open, so its rows are published first.
func (s *store) abandonLost(ctx context.Context) {
	copied := s.path + ".rescued-" + rand.Text()[:8]
	isTaken, _ := owner.IsHeld(journal.Dir(s.path)) // in doubt make the copy: Acquire decides whether it is used
	isRescued := s.publisher != nil && s.isUntouched() && !isTaken && s.publisher.Rescue(copied) == nil
	s.abandon()
	if !isRescued {
		return
	}
	defer func() { _ = os.Remove(copied) }()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lease, err := owner.Acquire(ctx, journal.Dir(s.path), owner.Claim{Job: s.job, Timeout: s.catalog.Config.Recording.OwnerTimeout})
	if err != nil {
		return
	}
	defer lease.Release()
	if s.isUntouched() && disk.Rename(copied, s.path) == nil {
		_ = disk.SyncParent(s.path) // the next load syncs it again, and reports a failure
	}
}

// isUntouched reports whether the run has no journal, and its file is the one that we published last.
func (s *store) isUntouched() bool {
	disk.RevalidateAbove(s.path)
	if segments, err := journal.List(journal.Dir(s.path)); err != nil || len(segments) > 0 {
		return false
	}
	file, err := runfile.Open(s.path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Catalog.UUID == s.catalog.UUID && file.Catalog.Position == s.publisher.Published()
}

// withoutStrays is for a producer some of whose records were lost, and so perhaps some definitions.
// It sends them again if it can. This drops those that the run has, and rows that are left with none.
func (f *frame) withoutStrays(records []byte) ([]byte, error) {
	var kept []byte
	var dropped int64
	bindings, defined := f.producer().Bindings, map[uint32]bool{}
	err := record.Each(records, func(r record.Record) error {
		isKnown := bindings[r.ID] != nil || defined[r.ID]
		switch {
		case r.Kind == record.KindDefine && isKnown:
			return nil
		case r.Kind == record.KindDefine:
			defined[r.ID] = true
		case (r.Kind == record.KindRows || r.Kind == record.KindTruncate) && !isKnown:
			dropped += int64(record.Size(len(r.Payload)))
			return nil
		}
		kept = record.Append(kept, r)
		return nil
	})
	if err == nil && dropped > 0 {
		change := &catalog.Change{Lost: dropped}
		if !f.store.hasDroppedStrays {
			change.Event = newEvent(schema.EventFault, "rows are being dropped, because the definition of their stream was lost")
		}
		f.store.hasDroppedStrays = true
		f.store.change(f.preamble.Producer, change)
	}
	return kept, err
}
