package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"simrec/ingest"
	"simrec/internal/disk"
	"simrec/monitor"
	"simrec/recorder"
)

// eager publishes all the time, so that a short workload meets every kind of file operation.
const eager = "[recording]\nchunk_rows = 16\npublish_interval = \"10ms\"\npublish_rate = \"1GiB\"\n"

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "simrec.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// ledger is what the stream "s" must hold: all of confirmed, and beyond that the start of one of the histories.
type ledger struct {
	mu        sync.Mutex
	opened    bool
	confirmed int
	histories [][]float64
}

func (l *ledger) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *ledger) snapshot() *ledger {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &ledger{opened: l.opened, confirmed: l.confirmed, histories: slices.Clone(l.histories)}
}

func (l *ledger) check(path string) error {
	values, err := readValues(path)
	if err != nil {
		return err
	}
	if len(values) < l.confirmed {
		return fmt.Errorf("%d rows were confirmed and %d are there", l.confirmed, len(values))
	}
	for _, history := range l.histories {
		if len(values) <= len(history) && slices.Equal(values, history[:len(values)]) {
			return nil
		}
	}
	return fmt.Errorf("%v is not the start of any of %v", values, l.histories)
}

func readValues(path string) ([]float64, error) {
	reader, err := monitor.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { check(reader.Close()) }()
	for _, s := range reader.Streams() {
		if s.Name == "s" {
			columns, err := reader.Read("s", []int{1}, 0, s.Rows)
			if err != nil {
				return nil, err
			}
			return columns[0].AppendFloats(nil), nil
		}
	}
	return nil, nil
}

// restartedSolver records, restarts from a checkpoint and records again. As a
// solver would, it goes on after errors, and calls mend and tries again where it cannot.
func restartedSolver(path, config string, l *ledger, mend func()) error {
	const checkpointRows = 40
	l.update(func() { l.histories = [][]float64{nil} })
	insist := func(step func() error) (err error) {
		for range 200 {
			if err = step(); err == nil {
				break
			}
			mend()
		}
		return err
	}
	for leg, resume := range []bool{false, true} {
		var run *ingest.Run
		var stream *ingest.Stream
		err := insist(func() (err error) {
			run, err = ingest.Open(path, &ingest.Options{Resume: resume, Config: config})
			return err
		})
		if err != nil {
			return err
		}
		if l.update(func() { l.opened = true }); resume {
			l.update(func() {
				l.confirmed, l.histories = checkpointRows, append(l.histories, slices.Clone(l.histories[0][:checkpointRows]))
			})
			err = insist(func() error { return run.Rewind(1) })
			l.update(func() { l.histories = l.histories[1:] })
		}
		if err == nil {
			stream, err = run.Define("s", "i,x", "")
		}
		for step := 0; step < 3 && err == nil; step++ {
			for range checkpointRows {
				value := float64(1000*leg + len(l.snapshot().histories[0]))
				l.update(func() { l.histories[0] = append(slices.Clip(l.histories[0]), value) })
				err = errors.Join(err, stream.Append(value, value))
			}
			if leg == 0 && step == 0 {
				err = errors.Join(err, insist(func() error { return run.Checkpoint(1) }))
			} else if step == 2 || run.Sync() != nil {
				continue
			}
			l.update(func() { l.confirmed = len(l.histories[0]) })
		}
		if run.Close() != nil {
			err = errors.Join(err, insist(func() error { mend(); return recoverAll(path) }))
		}
		if err != nil {
			return err
		}
		l.update(func() { l.confirmed = len(l.histories[0]) })
	}
	return nil
}

func recoverAll(path string) error {
	_, err := recorder.Recover(context.Background(), path, false)
	for _, file := range ingest.FindUndelivered(path) {
		_, failure := ingest.Deliver(context.Background(), file, "")
		err = errors.Join(err, failure)
	}
	return err
}

var watchers sync.Map // of functions, by folder

// watchDisk has f called before each file operation in dir.
func watchDisk(t *testing.T, dir string, f func(disk.Op) error) {
	t.Helper()
	watchers.Store(dir, f)
	t.Cleanup(func() { watchers.Delete(dir) })
}

func TestMain(m *testing.M) {
	disk.Intercept(func(op disk.Op) (err error) {
		watchers.Range(func(dir, f any) bool {
			if strings.HasPrefix(op.Path+"/", dir.(string)+"/") {
				err = f.(func(disk.Op) error)(op)
			}
			return true
		})
		return err
	})
	m.Run()
}
