package recorder

import (
	"cmp"
	"sync"

	"simrec/internal/wire"
	"simrec/schema"
)

// sharedChunkRows is small because a recorder of a whole folder has a chunk in memory for each channel of each run.
const sharedChunkRows = 512

// lobby holds the hellos that are being read. They have goroutines of their own,
// because finding a run's path waits for its disk.
type lobby struct {
	mu        sync.Mutex
	producers map[wire.ID]bool
	bytes     int
}

// admit turns away a hello that does not fit, and any message that would overtake its producer's hello.
func (l *lobby) admit(m *message, places int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.producers[m.Producer]:
		return false
	case m.Kind != wire.KindHello:
		return true
	case len(l.producers) >= places || l.bytes > runQueueBytes:
		return false
	}
	l.producers[m.Producer], l.bytes = true, l.bytes+len(m.body)
	return true
}

// release passes a hello on in the same step, so that what the producer sends after the answer is admitted.
func (l *lobby) release(m *message, passOn func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.producers, m.Producer)
	l.bytes -= len(m.body)
	passOn()
}

func (r *Recorder) greet(waiting *lobby, m *message) {
	var path string
	var err error
	if m.hello, err = parseHello(m); err == nil {
		if recording := &m.hello.Config.Recording; r.settings.Dir != "" {
			recording.ChunkRows = cmp.Or(recording.ChunkRows, sharedChunkRows)
		}
		path, err = r.locate(string(m.hello.Run), string(m.hello.Dir))
	}
	waiting.release(m, func() {
		if err == nil {
			err = r.dispatch(m, path)
		}
	})
	if err != nil {
		r.refuse(m, err)
	}
}

func parseHello(m *message) (*wire.Hello, error) {
	hello := &wire.Hello{Config: schema.DefaultConfig()}
	if err := wire.Decode(m.body, hello); err != nil {
		return nil, err
	}
	if max(len(hello.Launch), len(hello.Rank), len(hello.Job), len(hello.UUID)) > schema.MaxNameBytes {
		return nil, schema.ErrLimit.Errorf("a launch, rank or job may have %d bytes: shorten it", schema.MaxNameBytes)
	}
	if hello.Position < 0 {
		return nil, schema.ErrMalformed.Errorf("there is no position %d", hello.Position)
	}
	hello.Rank = cmp.Or(hello.Rank, "0")
	hello.Launch, hello.Config = cmp.Or(hello.Launch, m.Producer.String()), cmp.Or(hello.Config, schema.DefaultConfig())
	if err := hello.Config.Validate(); err != nil {
		return nil, err
	}
	return hello, checkStopRules(hello.Config)
}
