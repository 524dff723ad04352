// Command stats times simrec stats and simrec status on ten million rows.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"simrec/ingest"
)

const (
	rows      = 10_000_000
	timeStep  = 0.01
	mean      = 1.25
	frequency = 0.17
	amplitude = 0.3
	target    = 2 * time.Second
)

func main() {
	simrec := flag.String("simrec", "build/bin/simrec", "the binary to time")
	dir := flag.String("dir", os.TempDir(), "a folder for scratch files")
	flag.Parse()
	if err := bench(*simrec, *dir); err != nil {
		log.Fatal(err)
	}
}

func bench(simrec, dir string) error {
	dir, err := os.MkdirTemp(dir, "stats")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "run.h5")
	if err := record(path); err != nil {
		return err
	}
	fmt.Println("| 10 million rows | Best of 3 | CPU | Target | Met |\n|---|--:|--:|--:|---|")
	for _, command := range []string{"stats", "status"} {
		wall, cpu := time.Duration(math.MaxInt64), time.Duration(0)
		for range 3 {
			process, started := exec.Command(simrec, command, "--json", path), time.Now()
			process.Stderr = os.Stderr
			output, err := process.Output()
			if err != nil {
				return err
			}
			if took := time.Since(started); took < wall {
				wall, cpu = took, process.ProcessState.UserTime()+process.ProcessState.SystemTime()
			}
			if err := verify(output); err != nil {
				return err
			}
		}
		met := map[bool]string{true: "yes", false: "NO"}[wall < target]
		fmt.Printf("| `simrec %s` | %.2f s | %.2f s | under %v | %s |\n", command, wall.Seconds(), cpu.Seconds(), target, met)
	}
	return nil
}

// record writes a drag with a transient, an oscillation and correlated noise.
func record(path string) error {
	run, err := ingest.Open(path, &ingest.Options{Patient: true})
	if err != nil {
		return err
	}
	forces, err := run.Define("forces", "time,Cd", "s,")
	random, noise := rand.New(rand.NewPCG(1, 1)), 0.0
	var batch []float64
	for row := 0; row < rows && err == nil; row++ {
		t := float64(row) * timeStep
		noise = 0.9*noise + 0.02*random.NormFloat64()
		batch = append(batch, t, mean+math.Exp(-t/2000)+amplitude*math.Sin(2*math.Pi*frequency*t)+noise)
		if len(batch) == 20_000 {
			err, batch = forces.AppendRows(batch), batch[:0]
		}
	}
	return errors.Join(err, run.Close())
}

func verify(output []byte) error {
	var results []struct {
		Verdict                         string
		Mean, U95, Frequency, Amplitude float64
	}
	if err := json.Unmarshal(output, &results); err != nil || len(results) != 1 {
		return errors.Join(err, fmt.Errorf("expected one result: %s", output))
	}
	r := results[0]
	if r.Verdict == "periodic" ||
		math.Abs(r.Mean-mean) <= r.U95 && math.Abs(r.Frequency/frequency-1) < 1e-3 && math.Abs(r.Amplitude/amplitude-1) < 1e-2 {
		return nil
	}
	return fmt.Errorf("wrong result: %s", output)
}
