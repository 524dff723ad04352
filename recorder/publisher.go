package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"simrec/internal/catalog"
	"simrec/internal/disk"
	"simrec/internal/journal"
	"simrec/internal/owner"
	"simrec/internal/runfile"
	"simrec/schema"
	"simrec/writer"
)

const (
	// A journal that outgrows both the file and longJournal is published whatever the
	// pace, though not within a short burst, which the copying would only slow.
	longJournal = 256 << 20
	shortBurst  = 10 * time.Second
	// stride is how much of the journal is applied between two looks at the clock.
	stride = 16 << 20
)

// publisher follows a run's journal into the working file, and publishes that.
// After any failure it starts again from the published file, so recovery is the
// same work as recording.
type publisher struct {
	shelf

	target    atomic.Int64 // follow the journal up to here
	applied   atomic.Int64
	published atomic.Int64
	failed    atomic.Pointer[error]
	wake      chan struct{}
	stop      chan struct{}
	stopped   chan struct{}

	// The rest belongs to its goroutine while that runs.
	file     *writer.File
	catalog  *catalog.Catalog
	journal  *journal.Reader
	changed  bool
	shown    outline // of the published file
	lastTime time.Time
}

// outline is what plain readers should not have to wait long for, however large the file.
type outline struct {
	state schema.State
	cuts  int
}

func newPublisher(path string, lease *owner.Lease) *publisher {
	return &publisher{shelf: shelf{path: path, lease: lease}, wake: make(chan struct{}, 1)}
}

func (p *publisher) working() string { return filepath.Join(p.lease.Private, "working.h5") }

func (p *publisher) publishEmpty(c *catalog.Catalog) error {
	file, err := writer.Create(p.working(), c)
	if err == nil {
		p.adopt(file, c)
		err = p.publish()
	}
	if err != nil {
		p.discard()
	}
	return err
}

func (p *publisher) start(position int64) {
	p.keepsMode = true
	p.stop, p.stopped = make(chan struct{}), make(chan struct{})
	p.follow(position)
	go p.work()
}

func (p *publisher) follow(position int64) {
	if p.target.Swap(position) != position {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
}

func (p *publisher) failure() error {
	if err := p.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (p *publisher) work() {
	defer close(p.stopped)
	for {
		started := time.Now()
		pause, err := p.advance()
		wake := p.wake
		if err != nil {
			p.discard()
			p.failed.Store(&err)
			// Each try fills the disk again for as long as it lasts, so it rests far longer.
			pause, wake = max(tick, 10*time.Since(started)), nil
		}
		select {
		case <-p.stop:
			return
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// advance does a stride of work, and says how long nothing more is due.
func (p *publisher) advance() (pause time.Duration, err error) {
	retrying := p.failure() != nil
	for {
		target := p.target.Load()
		if err := p.applyStride(target); err != nil {
			return 0, err
		}
		if p.catalog.Position >= target {
			break
		}
		if !retrying {
			return 0, p.publishIfDue()
		}
	}
	if retrying {
		err = p.publish()
	} else {
		err = p.publishIfDue()
	}
	if err == nil {
		p.failed.Store(nil)
	}
	p.dropReplaced(replacedFor)
	return min(p.untilDue(), replacedFor/4), err
}

func (p *publisher) publishIfDue() error {
	if p.untilDue() > 0 {
		return nil
	}
	return p.publish()
}

func (p *publisher) untilDue() time.Duration {
	if !p.changed {
		return time.Hour
	}
	var size int64
	if info, err := os.Stat(p.working()); err == nil {
		size = info.Size()
	}
	recording := p.catalog.Config.Recording
	interval := recording.PublishInterval
	if p.shown == (outline{p.catalog.State, p.catalog.Cuts}) {
		interval = max(interval, time.Duration(float64(size)/float64(recording.PublishRate)*float64(time.Second)))
	}
	if p.catalog.Position-p.published.Load() > max(size, longJournal) {
		interval = min(interval, shortBurst)
	}
	return interval - time.Since(p.lastTime)
}

var errStride = errors.New("a stride is done")

func (p *publisher) applyStride(target int64) error {
	if p.file == nil {
		if err := p.rebuild(); err != nil {
			return err
		}
	}
	c := p.catalog
	if c.Position >= target {
		return nil
	}
	if _, err := p.journal.Relist(c.Position); err != nil {
		return err
	}
	end, _, err := p.journal.Salvage(c.Position, target, func(frame journal.Frame) error {
		if frame.Start-c.Position > stride {
			return errStride
		}
		c.Apply(frame.Payload, p.file)
		p.changed = true
		return p.file.Err()
	})
	if end/stride != c.Position/stride {
		disk.StartWriting(p.working())
	}
	c.Position = end
	p.applied.Store(end)
	switch {
	case errors.Is(err, errStride):
		return nil
	case err == nil && end < target:
		return fmt.Errorf("journal: position %d cannot be read back", end)
	}
	return err
}

func (p *publisher) rebuild() error {
	base, err := runfile.Open(p.path)
	if err != nil {
		return err
	}
	defer base.Close()
	if p.catalog != nil && p.catalog.UUID != base.Catalog.UUID {
		return schema.ErrNotARun.Errorf("%s was replaced by another run's file", p.path)
	}
	file, err := writer.Rebuild(p.working(), base)
	if err == nil {
		p.adopt(file, base.Catalog)
	}
	return err
}

func (p *publisher) adopt(file *writer.File, c *catalog.Catalog) {
	file.Keep = p.keepUncut
	p.file, p.catalog, p.journal = file, c, journal.NewReader(journal.Dir(p.path), c.UUID)
	p.shown = outline{c.State, c.Cuts}
	p.published.Store(c.Position)
	p.applied.Store(c.Position)
}

// discard drops the working file, and all else that takes room and can be done without.
func (p *publisher) discard() {
	if p.file != nil {
		p.file.Abandon()
		p.file = nil
	}
	_ = os.Remove(p.working())
	p.dropReplaced(0)
}

// flush makes the working file the next generation.
func (p *publisher) flush() error {
	p.catalog.Generation++
	p.catalog.Published = time.Now()
	return p.file.Flush()
}

func (p *publisher) publish() error {
	c := p.catalog
	if err := p.flush(); err != nil {
		return err
	}
	if err := p.putCopy(p.working()); err != nil {
		return err
	}
	p.changed, p.shown, p.lastTime = false, outline{c.State, c.Cuts}, time.Now()
	p.published.Store(c.Position)
	return journal.Drop(journal.Dir(p.path), p.lease.Private, c.Position)
}

// keepUncut saves the working file under a number, unless an earlier pass over the journal has.
func (p *publisher) keepUncut(number int) error {
	kept := runfile.Numbered(p.path, number)
	if _, err := os.Lstat(kept); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p.catalog.State = schema.Aborted
	err := p.file.Flush()
	if p.catalog.State = schema.Running; err != nil {
		return err
	}
	return p.keepCopy(p.working(), kept)
}

func (p *publisher) halt() {
	if p.stop != nil {
		close(p.stop)
		<-p.stopped
		p.stop = nil
	}
}

// finish publishes the run up to the position end as over, and deletes the journal.
func (p *publisher) finish(end int64) error {
	p.halt()
	err := p.finishOnce(end)
	if err != nil && schema.CodeOf(err) == schema.ErrStorage {
		err = p.finishOnce(end) // the failure may be old, and dropping the spare files has made room
	}
	if err != nil {
		return err
	}
	// The file is complete without this; what stays is deleted by the next open.
	_ = journal.Drop(journal.Dir(p.path), p.lease.Private, journal.End)
	return nil
}

func (p *publisher) finishOnce(end int64) error {
	defer p.discard()
	for p.file == nil || p.catalog.Position < end {
		if err := p.applyStride(end); err != nil {
			return err
		}
	}
	p.catalog.State = p.catalog.Outcome()
	if err := p.flush(); err != nil {
		return err
	}
	file := p.file
	p.file = nil
	if err := file.Close(); err != nil {
		return err
	}
	return p.putLast(p.working(), p.catalog.Published)
}

func (p *publisher) abandon() {
	p.halt()
	p.discard()
}
