package table

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// follower is a Tail in the background. Its notices are lines that start with "# ".
type follower struct {
	t     *testing.T
	lines chan string
}

func follow(t *testing.T, path string, options TailOptions) follower {
	r, w := io.Pipe()
	f := follower{t, make(chan string, 100)}
	options.Notify = func(message string) { _, _ = io.WriteString(w, "# "+message+"\n") }
	go func() {
		if err := Tail(t.Context(), w, path, options); err != nil {
			options.Notify("failed: " + err.Error())
		}
		options.Notify("end")
		w.Close()
	}()
	go func() {
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			f.lines <- scanner.Text()
		}
	}()
	return f
}

// expect takes the next lines; of a notice, only its beginning is given.
func (f follower) expect(lines ...string) {
	f.t.Helper()
	for _, want := range lines {
		select {
		case got := <-f.lines:
			if got != want && (want[0] != '#' || !strings.HasPrefix(got, want)) {
				f.t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			f.t.Fatalf("no line came, want %q", want)
		}
	}
}

func TestTailOfAnEndedRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	follow(t, path, TailOptions{}).expect("# failed")
	run := start(t, path, false)
	check(t, define(t, run, "s", "t,x").AppendRows([]float64{0, 1, 1, 2, 2, 3}), run.Put("p", 7), run.Abort())

	s := Selection{Stream: "s"}
	follow(t, path, TailOptions{Last: 2}).expect(`# showing "s"`, "t,x", "1,2", "2,3", "# end")
	follow(t, path, TailOptions{Selection: s}).expect("t,x", "# end")
	follow(t, path, TailOptions{Selection: s, All: true}).expect("t,x", "0,1", "1,2", "2,3", "# end")
	follow(t, path, TailOptions{Selection: s, Last: 1, Follow: true, Grace: time.Hour, Format: JSONLines}).
		expect(`{"t":2,"x":3}`, "# the run has aborted", "# end")
	follow(t, path, TailOptions{Selection: Selection{Stream: "q"}, Follow: true}).expect("# failed: no stream")
}

func TestFollowThroughARunsLife(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	f := follow(t, path, TailOptions{Follow: true, Grace: time.Hour})
	f.expect("# waiting for")

	run := start(t, path, false)
	stream := define(t, run, "s", "t,x")
	check(t, stream.Append(0, 1), run.Checkpoint(1), stream.Append(1, 2), stream.Append(2, 3))
	f.expect("t,x", "0,1", "1,2", "2,3")

	check(t, run.Abort())
	run = start(t, path, true)
	stream = define(t, run, "s", "t,x")
	check(t, stream.Append(3, 4))
	f.expect("3,4")

	// The run outgrows its old length at once, so that only the event tells where it was cut.
	check(t, run.Rewind(1), stream.AppendRows([]float64{1, 20, 2, 30, 3, 40, 4, 50}))
	f.expect("# the run was rewound: rows from number 1 on", "1,20", "2,30", "3,40", "4,50")

	check(t, define(t, run, "s", "t,x,y").Append(5, 60, 7), run.Close())
	f.expect("t,x,y", "5,60,7", "# end")
}

func TestFollowForeverIntoANewRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	run := start(t, path, false)
	check(t, define(t, run, "s", "t,x").Append(0, 1), run.Close())
	f := follow(t, path, TailOptions{Forever: true, Last: 1})
	f.expect("t,x", "0,1")
	check(t, define(t, start(t, path, false), "s", "t,x").AppendRows([]float64{0, 5, 1, 6}))
	f.expect("# a new run has started", "0,5", "1,6")
}

func TestFollowStandaloneChannelsInStep(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.h5")
	run := start(t, path, false)
	check(t, run.Put("res/p", 1), run.Put("res/u", 2), run.Put("res/p", 3), run.Sync())
	f := follow(t, path, TailOptions{Follow: true, All: true})
	f.expect("p,u", "1,2")
	check(t, run.Put("res/u", 4), run.Put("res/p", 5), run.Close())
	f.expect("3,4", "5,", "# end")
}
