// Command tail measures how long a row takes from append to a line out of
// `simrec tail -f`, and the memory of the reading commands, on a short run and
// on long ones.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/procfs"

	"simrec/ingest"
)

const (
	probes        = 500
	meanPause     = 10 * time.Millisecond // so that the probes span a publishing
	latencyTarget = 150 * time.Millisecond
	growthTarget  = 1.5 // of the peak memory, from the middle run to the longest
)

var lengths = []int{1000, 1_000_000, 10_000_000}

type result struct {
	median, p99      time.Duration
	tailMiB, readMiB float64
}

func main() {
	binary := flag.String("simrec", "simrec", "the binary")
	dir := flag.String("dir", os.TempDir(), "a scratch folder")
	flag.Parse()

	fmt.Println("| Rows before | Append to line, median | p99 | `tail -f` peak memory | `tail -f --all` peak memory |")
	fmt.Println("|--:|--:|--:|--:|--:|")
	var results []result
	var worst time.Duration
	for _, rows := range lengths {
		r, err := measure(*binary, *dir, rows)
		if err != nil {
			log.Fatalf("%d rows: %v", rows, err)
		}
		fmt.Printf("| %d | %d ms | %d ms | %.0f MiB | %.0f MiB |\n", rows, r.median.Milliseconds(), r.p99.Milliseconds(), r.tailMiB, r.readMiB)
		results, worst = append(results, r), max(worst, r.p99)
	}
	growth := max(results[2].tailMiB/results[1].tailMiB, results[2].readMiB/results[1].readMiB)
	verdict := map[bool]string{true: "met", false: "MISSED"}
	fmt.Printf("\nTarget, p99 under %v: %s. Target, ten times the rows in under %v times the memory: %s (%.2f).\n",
		latencyTarget, verdict[worst < latencyTarget], growthTarget, verdict[growth < growthTarget], growth)
}

func measure(binary, dir string, rows int) (r result, err error) {
	if dir, err = os.MkdirTemp(dir, "tail"); err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "run.h5")
	run, err := ingest.Open(path, &ingest.Options{Patient: true})
	if err != nil {
		return r, err
	}
	defer run.Close()
	stream, err := run.Define("forces", "row:i64,Fx", "")
	if err != nil {
		return r, err
	}
	for row := range rows {
		if err := stream.Append(float64(row), math.Sin(float64(row)/100)); err != nil {
			return r, err
		}
	}
	if err := run.Sync(); err != nil {
		return r, err
	}

	if r.readMiB, err = follow(binary, path, rows, 0, func(*rowReader) error { return nil }); err != nil {
		return r, err
	}
	r.tailMiB, err = follow(binary, path, rows, rows-1, func(lines *rowReader) error {
		delays, err := probe(stream, lines)
		r.median, r.p99 = delays[probes/2], delays[probes*99/100]
		return err
	})
	return r, err
}

// follow runs tail -f from a row on, calls then when the existing rows are
// out, and returns the command's peak memory.
func follow(binary, path string, rows, from int, then func(*rowReader) error) (peakMiB float64, err error) {
	command := exec.Command(binary, "tail", "-f", "-n", strconv.Itoa(rows-from), path)
	command.Stderr = os.Stderr
	out, err := command.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := command.Start(); err != nil {
		return 0, err
	}
	defer func() { _, _ = command.Process.Kill(), command.Wait() }()
	lines := &rowReader{Scanner: bufio.NewScanner(out), next: from}
	lines.Scan() // the headings
	for lines.next < rows {
		if err := lines.take(); err != nil {
			return 0, err
		}
	}
	if err := then(lines); err != nil {
		return 0, err
	}
	// A child's rusage would count this program's memory at the fork.
	process, err := procfs.NewProc(command.Process.Pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	if status.VmHWM == 0 {
		return 0, errors.Join(errors.New("no peak memory in /proc"), err)
	}
	return float64(status.VmHWM) / (1 << 20), err
}

// probe appends rows at random moments and returns their delays, sorted.
func probe(stream *ingest.Stream, lines *rowReader) ([]time.Duration, error) {
	sent := make(chan time.Time, probes)
	first := lines.next
	go func() {
		for i := range probes {
			time.Sleep(rand.N(2 * meanPause))
			sent <- time.Now()
			if err := stream.Append(float64(first+i), 0); err != nil {
				log.Fatal(err)
			}
		}
	}()
	delays := make([]time.Duration, probes)
	for i := range delays {
		if err := lines.take(); err != nil {
			return delays, err
		}
		delays[i] = time.Since(<-sent)
	}
	slices.Sort(delays)
	return delays, nil
}

// rowReader checks that every row comes once and in order.
type rowReader struct {
	*bufio.Scanner
	next   int
	prefix []byte
}

func (r *rowReader) take() error {
	r.prefix = append(strconv.AppendInt(r.prefix[:0], int64(r.next), 10), ',')
	if !r.Scan() || !bytes.HasPrefix(r.Bytes(), r.prefix) {
		return fmt.Errorf("got the line %q for row %d", r.Bytes(), r.next)
	}
	r.next++
	return nil
}
