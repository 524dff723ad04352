package monitor_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"simrec/ingest"
	"simrec/monitor"
)

// liveRun starts a run with one row.
func liveRun(t *testing.T, path string) *ingest.Run {
	t.Helper()
	run, err := ingest.Open(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	if err := errors.Join(run.Put("x", 1), run.Sync()); err != nil {
		t.Fatal(err)
	}
	return run
}

func openReader(t *testing.T, path string) *monitor.Reader {
	t.Helper()
	reader, err := monitor.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	return reader
}

// spoilOwner makes the owner unreadable, even for root, until the folder that it returns is removed.
// Readers take the first folder for the owner's, and this one has a folder in place of its description.
func spoilOwner(t *testing.T, path string) (folder string) {
	t.Helper()
	folder = filepath.Join(path+".journal", "owner", "0")
	if err := os.MkdirAll(filepath.Join(folder, "holder.json"), 0o700); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestARunWhoseOwnerCannotBeReadIsNotCalledCrashed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	liveRun(t, path)
	reader := openReader(t, path)
	spoiled := spoilOwner(t, path)
	if _, err := reader.Refresh(); !errors.Is(err, syscall.EISDIR) || reader.Info().Crashed() {
		t.Errorf("Refresh: %v, crashed %v", err, reader.Info().Crashed())
	}
	if _, err := monitor.Open(path); !errors.Is(err, syscall.EISDIR) {
		t.Errorf("Open: %v", err)
	}
	if err := os.RemoveAll(spoiled); err != nil {
		t.Fatal(err)
	}
	if _, err := reader.Refresh(); err != nil || !reader.Info().Alive {
		t.Errorf("once it can be read: %v, alive %v", err, reader.Info().Alive)
	}
}

func TestARerunWhoseOwnerCannotBeReadIsNotCalledCrashed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	if err := liveRun(t, path).Close(); err != nil {
		t.Fatal(err)
	}
	reader := openReader(t, path)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	liveRun(t, path)
	spoilOwner(t, path)
	if reset, _ := reader.Refresh(); !reset || reader.Info().Crashed() {
		t.Errorf("reset %v, crashed %v", reset, reader.Info().Crashed())
	}
	if _, err := reader.Refresh(); !errors.Is(err, syscall.EISDIR) {
		t.Errorf("after the reset: %v", err)
	}
}

func TestAStrayFileIsNotTakenForTheOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	liveRun(t, path)
	if err := os.WriteFile(filepath.Join(path+".journal", "owner", ".DS_Store"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if !openReader(t, path).Info().Alive {
		t.Error("the run is not alive")
	}
}
