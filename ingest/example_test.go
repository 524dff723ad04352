package ingest_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"simrec/ingest"
	"simrec/monitor"
	"simrec/recorder"
	"simrec/schema"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func ExampleOpen() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "run.h5")

	run := must(ingest.Open(path, nil))
	forces := must(run.Define("forces", "time,Fx,Fy", "s,N,N"))
	check(forces.Append(0.1, 12.5, -3))
	check(forces.Append(0.2, 12.25, -2))
	check(run.Put("residuals/p", 1e-3))
	fmt.Println(errors.Is(forces.Append(0.3), schema.ErrLength))
	check(run.Close())

	reader := must(monitor.Open(path))
	fx := must(reader.Read("forces", []int{1}, 0, 2))[0]
	fmt.Println(reader.Info().State, fx.AppendFloats(nil))
	check(reader.Close())
	// Output:
	// true
	// finished [12.5 12.25]
}

func ExampleRun_Rewind() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "run.h5")

	run := must(ingest.Open(path, nil))
	check(run.PutInt64("step", 500))
	check(run.Checkpoint(500))
	check(run.PutInt64("step", 501))
	check(run.Abort())

	run = must(ingest.Open(path, &ingest.Options{Resume: true}))
	check(run.Rewind(500))
	check(run.Close())

	reader := must(monitor.Open(path))
	fmt.Println(reader.Streams()[0].Rows)
	for _, event := range must(reader.Events(0)) {
		fmt.Println(event.Text)
	}
	check(reader.Close())
	// Output:
	// 1
	// the producer died, or gave up
	// resumed
	// rewound to checkpoint 500 (the 1 rows that were cut are in run.1.h5)
}

// A program can host one recorder for many producers.
func Example_embeddedRecorder() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { check(os.RemoveAll(dir)) }()
	host := must(recorder.Start(schema.Serve{Dir: dir, Listen: []string{"inproc://example"}}, nil))

	for _, rank := range []string{"0", "1"} {
		run := must(ingest.Open("run.h5", &ingest.Options{Endpoint: "inproc://example", Launch: "one", Rank: rank}))
		check(run.Put("load/rank"+rank, 0.5))
		check(run.Close())
	}
	check(host.Close())

	reader := must(monitor.Open(filepath.Join(dir, "run.h5")))
	for _, stream := range reader.Streams() {
		fmt.Println(stream.Name, stream.Rows)
	}
	check(reader.Close())
	// Output:
	// load/rank0 1
	// load/rank1 1
}
