package ingest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simrec/ingest"
	"simrec/monitor"
)

func TestValuesThatChangeTheirMeaningAreLogged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	run := must(ingest.Open(path, nil))
	must(run.Define("forces", "t,Fx", "s,N"))
	must(run.Define("forces", "t,Fx", "s,kN"))
	check(errors.Join(run.PutInt64("dt", 0), run.Put("dt", 1e-3), run.Put("dt", 2e-3), run.Close()))
	reader := must(monitor.Open(path))
	defer func() { check(reader.Close()) }()
	events := must(reader.Events(0))
	if len(events) != 2 || !strings.Contains(events[0].Text, "given in kN") || !strings.Contains(events[1].Text, "dt is stored as i64") {
		t.Errorf("got %v", events)
	}
}

func TestAReaderFollowsAFileThatIsOverwrittenInPlace(t *testing.T) {
	dir := t.TempDir()
	copied, path := filepath.Join(dir, "copy.h5"), filepath.Join(dir, "run.h5")
	fetch := func(name string) {
		run := must(ingest.Open(path, nil))
		check(errors.Join(run.Put(name, 7), run.Close(), os.WriteFile(copied, must(os.ReadFile(path)), 0o600)))
	}
	fetch("a")
	reader := must(monitor.Open(copied))
	defer func() { check(reader.Close()) }()
	fetch("deeper/b")
	if !must(reader.Refresh()) || must(reader.Read("deeper/b", nil, 0, 1))[0].Float(0) != 7 {
		t.Error("the reader still has the old file")
	}
}
