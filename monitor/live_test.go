package monitor_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"simrec/ingest"
	"simrec/monitor"
)

const writerVariable = "SIMREC_TEST_WRITER"

func TestMain(m *testing.M) {
	if leg, err := strconv.Atoi(os.Getenv(writerVariable)); err == nil {
		fmt.Fprintln(os.Stderr, write(os.Args[1], leg))
		os.Exit(1)
	}
	m.Run()
}

// write records until it is killed. A row is its own index, a number that grows
// at each restart and rewind, and a digest of both.
func write(path string, leg int) error {
	random := rand.New(rand.NewPCG(uint64(leg), 0))
	run, err := ingest.Open(path, &ingest.Options{Resume: leg%4 != 3, Patient: true})
	if err != nil {
		return err
	}
	stream, err := run.Define("s", "row:i64,branch,digest:f32", "")
	if err = errors.Join(err, run.Sync()); err != nil {
		return err
	}
	reader, err := monitor.Open(path)
	if err != nil {
		return err
	}
	row, branch, checkpoint := reader.Streams()[0].Rows, 1000*leg, int64(-1)
	for err == nil {
		for range random.IntN(50) {
			err = errors.Join(err, stream.Append(float64(row), float64(branch), digest(float64(row), float64(branch))), run.Put("other", 1))
			row++
		}
		switch choice := random.IntN(12); {
		case choice < 2:
			checkpoint, err = row, errors.Join(err, run.Checkpoint(row))
		case choice == 2 && checkpoint >= 0:
			row, branch, err = checkpoint, branch+1, errors.Join(err, run.Rewind(checkpoint))
		case choice < 8:
			err = errors.Join(err, run.Sync())
		}
		time.Sleep(time.Millisecond)
	}
	return err
}

func digest(row, branch float64) float64 { return float64((int(row)*31 + int(branch)*17) % 65521) }

// follower keeps what it has read since the last reset, and holds every later read to that.
type follower struct {
	reader        *monitor.Reader
	branches      []float64
	resets, reads int
	random        *rand.Rand
}

func (f *follower) look(path string) (err error) {
	reset := false
	if f.reader == nil {
		if f.reader, err = monitor.Open(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	} else {
		reset, err = f.reader.Refresh()
	}
	if reset {
		f.branches, f.resets = nil, f.resets+1
	}
	if err != nil || len(f.reader.Streams()) == 0 {
		return err
	}
	rows, known := f.reader.Streams()[0].Rows, int64(len(f.branches))
	if rows < known {
		return fmt.Errorf("%d rows became %d with no reset", known, rows)
	}
	from := f.random.Int64N(known + 1)
	columns, err := f.reader.Read("s", nil, from, rows-from)
	if errors.Is(err, monitor.ErrStale) {
		return nil
	} else if err != nil {
		return err
	}
	branches := columns[1].AppendFloats(nil)
	if int64(len(branches)) != rows-from || !slices.Equal(branches[:known-from], f.branches[from:]) || !slices.IsSorted(branches) {
		return fmt.Errorf("rows %d to %d have changed with no reset", from, known)
	}
	for i, branch := range branches {
		if row := float64(from) + float64(i); columns[0].Float(i) != row || columns[2].Float(i) != digest(row, branch) {
			return fmt.Errorf("row %v is %v, %v, %v", row, columns[0].Float(i), branch, columns[2].Float(i))
		}
	}
	if f.branches = append(f.branches[:from], branches...); rows > known {
		f.reads++
	}
	return nil
}

func TestEveryLiveReadIsAPrefixOrFollowsAReset(t *testing.T) {
	dir := t.TempDir()
	// In /dev/shm any other test's Open would find the last writer's ring, and save its rows into dir as that is removed.
	t.Setenv("SIMREC_RING_DIR", t.TempDir())
	path, config := filepath.Join(dir, "run.h5"), filepath.Join(dir, "simrec.toml")
	err := os.WriteFile(config, []byte("[recording]\nchunk_rows = 64\npublish_interval = \"20ms\"\npublish_rate = \"1GiB\"\n"), 0o600)
	f := follower{random: rand.New(rand.NewPCG(1, 1))}
	for leg := 0; leg < 9 && err == nil; leg++ {
		writer := exec.Command(os.Args[0], path)
		writer.Env, writer.Stderr = append(os.Environ(), fmt.Sprintf("%s=%d", writerVariable, leg), "SIMREC_CONFIG="+config), os.Stderr
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		for enough, deadline := f.reads+10+f.random.IntN(20), time.Now().Add(time.Minute); f.reads < enough && err == nil; {
			if err = f.look(path); time.Now().After(deadline) {
				err = errors.New("no new rows")
			}
			time.Sleep(time.Duration(f.random.IntN(2000)) * time.Microsecond)
		}
		_ = writer.Process.Kill()
		if _ = writer.Wait(); err == nil {
			err = f.look(path)
		}
		if err == nil && f.reader.Info().Alive {
			err = errors.New("a killed run looks alive")
		}
	}
	if err != nil || f.resets < 3 {
		t.Fatalf("after %d resets: %v", f.resets, err)
	}
	if err := f.reader.Close(); err != nil {
		t.Error(err)
	}
}
