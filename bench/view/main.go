// Command view times simrec watch, in tmux, and simrec plot on live runs of
// growing length.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"simrec/ingest"
)

const (
	timeStep = 0.01
	// The noise stays below 2, so only the spike brings this tick onto the chart.
	spike, spikeTick = 110, "100┤"
	zooms            = 16
	liveRate         = 1000 // rows a second
	liveTime         = 3 * time.Second
)

type result struct {
	first, zoom, plot time.Duration
	load              float64 // cores
	memory            int     // KiB
}

func main() {
	simrec := flag.String("simrec", "build/bin/simrec", "the binary to time")
	dir := flag.String("dir", os.TempDir(), "a folder for scratch files")
	flag.Parse()
	fmt.Println("| Rows | `watch`: first chart | Slowest zoom | CPU at 1,000 new rows/s | Peak memory | `plot` to PNG |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|")
	for _, millions := range []int{1, 10} {
		r, err := bench(*simrec, *dir, millions*1_000_000)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("| %d million | %d ms | %d ms | %.1f%% | %d MB | %d ms |\n",
			millions, r.first.Milliseconds(), r.zoom.Milliseconds(), 100*r.load, r.memory/1000, r.plot.Milliseconds())
	}
	fmt.Println("| Target | under 1,000 ms at 10 million | under 100 ms at 10 million | flat | flat | |")
}

func bench(simrec, dir string, rows int) (r result, err error) {
	if simrec, err = filepath.Abs(simrec); err != nil {
		return r, err
	}
	if dir, err = os.MkdirTemp(dir, "view"); err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "run.h5")
	s := &solver{random: rand.New(rand.NewPCG(1, 1)), spikeRow: rows / 3}
	if err := errors.Join(s.open(path, false), s.append(rows), s.close()); err != nil {
		return r, err
	}
	started := time.Now()
	if output, err := exec.Command(simrec, "plot", path, "-o", filepath.Join(dir, "run.png")).CombinedOutput(); err != nil {
		return r, fmt.Errorf("plot: %w: %s", err, output)
	}
	r.plot = time.Since(started)

	if err := s.open(path, true); err != nil {
		return r, err
	}
	t := terminal(filepath.Join(dir, "tmux"))
	err = r.watch(t, s, simrec, filepath.Base(path))
	_, ended := t.tmux("kill-server")
	return r, errors.Join(err, ended, s.close())
}

func (r *result) watch(t terminal, s *solver, simrec, path string) error {
	started := time.Now()
	pid, err := t.tmux("new-session", "-dP", "-F", "#{pane_pid}", "-x", "200", "-y", "50", simrec, "watch", path)
	if err != nil {
		return err
	}
	if _, err := t.await("the spike", shows(spikeTick)); err != nil {
		return err
	}
	r.first = time.Since(started)
	screen, err := t.await("the mean", shows("mean 1.2"))
	if err != nil {
		return err
	}
	for range zooms {
		before, started := ticks(screen), time.Now()
		if _, err := t.tmux("send-keys", "+"); err != nil {
			return err
		}
		if screen, err = t.await("a zoom", func(screen string) bool { return ticks(screen) != before }); err != nil {
			return err
		}
		r.zoom = max(r.zoom, time.Since(started))
	}
	if _, err := t.tmux("send-keys", "0"); err != nil {
		return err
	}
	if _, err := t.await("the whole run", shows(spikeTick)); err != nil {
		return err
	}
	return r.follow(t, s, process(strings.TrimSpace(pid)))
}

func (r *result) follow(t terminal, s *solver, watch process) error {
	const batches = 100 // a second
	before, err := watch.cpu()
	started := time.Now()
	for ; err == nil && time.Since(started) < liveTime; time.Sleep(time.Second / batches) {
		err = s.append(liveRate / batches)
	}
	after, failure := watch.cpu()
	r.load = (after - before).Seconds() / time.Since(started).Seconds()
	if err := errors.Join(err, failure); err != nil {
		return err
	}
	count := fmt.Sprintf("%d,%03d,%03d rows", s.rows/1e6, s.rows/1e3%1e3, s.rows%1e3)
	if _, err := t.await(count, shows(count)); err != nil {
		return err
	}
	r.memory, err = watch.peakMemory()
	return err
}

// solver records a noisy drag with one spike.
type solver struct {
	run            *ingest.Run
	forces         *ingest.Stream
	random         *rand.Rand
	rows, spikeRow int
}

func (s *solver) open(path string, resume bool) (err error) {
	if s.run, err = ingest.Open(path, &ingest.Options{Patient: true, Resume: resume}); err == nil {
		s.forces, err = s.run.Define("forces", "time,Cd", "s,")
	}
	return err
}

func (s *solver) append(rows int) (err error) {
	var batch []float64
	for end := s.rows + rows; s.rows < end && s.forces != nil && err == nil; {
		t := float64(s.rows) * timeStep
		drag := 1.25 + 0.3*math.Sin(t) + 0.02*s.random.NormFloat64()
		if s.rows == s.spikeRow {
			drag = spike
		}
		batch = append(batch, t, drag)
		if s.rows++; len(batch) == 20_000 || s.rows == end {
			err, batch = s.forces.AppendRows(batch), batch[:0]
		}
	}
	return err
}

func (s *solver) close() error {
	if s.run == nil {
		return nil
	}
	return s.run.Close()
}
