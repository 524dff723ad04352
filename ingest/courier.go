package ingest

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"simrec/internal/record"
	"simrec/internal/ring"
	"simrec/internal/wire"
	"simrec/recorder"
	"simrec/schema"
)

const (
	drainInterval = 45 * time.Millisecond
	pingInterval  = time.Second
	// askInterval is how often a question is repeated while someone waits for its answer.
	askInterval = 250 * time.Millisecond
	batchBytes  = 256 << 10
	// windowBytes is the most that may be on its way, and so in the recorder's memory.
	windowBytes = 2 << 20
)

// courier delivers a ring's records to the recorder, each once and in order,
// whatever happens to the connection. The agent and Go producers both use it.
type courier struct {
	ring     *ring.Ring
	session  *session
	endpoint string
	keys     wire.Credentials
	host     *recorder.Recorder // if there is no endpoint
	timeout  time.Duration

	bell    chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}
	asked   atomic.Bool // to stop
	asking  sync.Mutex  // one question at a time

	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each status
	client  *wire.Client
	buffer  []byte
	serial  uint32

	joined      bool
	helloSerial uint32
	refusal     error // the answer to the last hello, or what ended delivery
	warning     error // of a hello that succeeded
	left        bool

	round       uint32 // the serial of batches; a request to resend counts only for the current one
	cursor      int64
	probe       probe
	status      wire.Status // the latest with positions
	statusRound uint32
	wantDurable int64
	delivering  int   // callers that wait for it
	refused     int64 // as last reported
	question    *question

	heard, dialled, greeted, pinged, reported time.Time
	rejections                                int
	away                                      bool // a wait has timed out since the last status
}

// startCourier begins to say hello.
func startCourier(r *ring.Ring, s *session) (*courier, error) {
	c := &courier{
		ring:    r,
		session: s,
		timeout: s.Hello.Config.Recording.RecorderTimeout,
		bell:    make(chan struct{}, 1),
		stopped: make(chan struct{}),
		changed: make(chan struct{}),
		heard:   time.Now(),
	}
	var err error
	if c.endpoint = wire.Choose(s.Endpoint); c.endpoint == "" {
		c.endpoint = "inproc://" + s.ID.String() + "-" + time.Now().Format(time.RFC3339Nano)
		c.host, err = recorder.Start(schema.Serve{Listen: []string{c.endpoint}}, nil)
	} else if strings.HasPrefix(c.endpoint, "tcp://") {
		c.keys, err = credentials()
	}
	if err == nil {
		c.client, err = wire.Dial(c.endpoint, c.keys)
	}
	if err != nil {
		return nil, errors.Join(err, c.closeHost())
	}
	var ctx context.Context
	ctx, c.stop = context.WithCancel(context.Background())
	c.dialled, c.helloSerial = time.Now(), c.nextSerial()
	go c.work(ctx)
	return c, nil
}

func (c *courier) nextSerial() uint32 {
	c.serial = max(c.serial+1, 1)
	return c.serial
}

// ringBell has the ring drained now.
func (c *courier) ringBell() {
	select {
	case c.bell <- struct{}{}:
	default:
	}
}

func (c *courier) work(ctx context.Context) {
	defer close(c.stopped)
	// On the clock's own beat, so that many producers wake their host, and their recorder, once for all.
	untilBeat := func() time.Duration { return drainInterval - time.Duration(time.Now().UnixNano())%drainInterval }
	beat := time.NewTimer(untilBeat())
	defer beat.Stop()
	for due := true; ; {
		c.mu.Lock()
		if due || c.receive() {
			c.send()
		}
		ready := c.client.Ready()
		c.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-ready:
			due = false
		case <-c.bell:
			due = true
		case <-beat.C:
			due = true
			beat.Reset(untilBeat())
		}
	}
}

// shutDown ends delivery. A hosted recorder completes what it has.
func (c *courier) shutDown() {
	c.stop()
	<-c.stopped
	_ = c.closeHost() // the reply to close has said it
	c.client.Close()
}

func (c *courier) closeHost() error {
	if c.host == nil {
		return nil
	}
	return c.host.Close()
}

func (c *courier) header(kind wire.Kind, serial uint32) wire.Header {
	return wire.Header{Kind: kind, Serial: serial, Producer: c.session.ID}
}

// send sends whatever is due.
func (c *courier) send() {
	now := time.Now()
	c.ring.Beat()
	c.keepConnected(now)
	switch {
	case c.left || c.joined && c.refusal != nil:
	case !c.joined:
		// A refusal stands for a while, and for good if it was of the first hello.
		if c.refusal == nil && now.Sub(c.greeted) > askInterval || c.session.Hello.UUID != "" && now.Sub(c.greeted) > 2*pingInterval {
			c.followRename()
			hello := c.session.Hello
			hello.Position, c.greeted = c.ring.Tail(), now
			c.client.Send(c.header(wire.KindHello, c.helloSerial).With(hello))
		}
	default:
		c.drain(now)
		if q := c.question; q != nil && q.answer == nil && now.Sub(q.sent) > askInterval {
			q.sent = now
			c.client.Send(q.message)
		}
	}
}

// followRename finds a hosted run again after its folder was renamed: our working directory has gone with it.
func (c *courier) followRename() {
	if c.host == nil || c.session.Path == "" {
		return
	}
	if _, err := os.Stat(string(c.session.Path)); err != nil {
		if dir, err := os.Getwd(); err == nil {
			c.session.Hello.Dir = wire.Path(dir)
		}
	}
}

// keepConnected dials anew after a silence: libzmq gives up after some failed
// handshakes, and takes minutes to notice a peer that has vanished.
func (c *courier) keepConnected(now time.Time) {
	c.rejections += c.client.Rejections()
	patience := max(c.timeout, 3*pingInterval)
	if c.host != nil || now.Sub(c.heard) < patience || now.Sub(c.dialled) < patience {
		return
	}
	if c.dialled = now; c.joined && c.refusal == nil {
		c.ring.SetFault(c.unreachable())
	}
	if client, err := wire.Dial(c.endpoint, c.keys); err == nil {
		c.client.Close()
		c.client = client
	}
}

func (c *courier) drain(now time.Time) {
	head := c.ring.Head()
	if c.isRecorderBehind(now) && now.Sub(c.pinged) < pingInterval && c.delivering == 0 && c.wantDurable <= c.status.Durable &&
		head-c.cursor < min(batchBytes, c.ring.Capacity()/8) {
		return // more small batches would only queue up, and it catches up on larger ones
	}
	for !c.status.Stalled && c.cursor < head && c.cursor-c.status.Received < windowBytes {
		if !c.sendBatch(head, now) {
			return
		}
		if c.cursor == head && c.delivering > 0 {
			c.pinged = time.Time{} // someone waits to hear that it has arrived
		}
	}
	interval := pingInterval
	if c.delivering > 0 || c.status.Stalled || c.cursor < head {
		interval = askInterval
	}
	if now.Sub(c.pinged) >= interval {
		if c.pinged = now; c.status.Received >= c.probe.position {
			c.probe = probe{c.cursor, now}
		}
		c.sendBatch(c.cursor, now)
	}
}

// probe is the oldest ping that a status has yet to match.
type probe struct {
	position int64
	sent     time.Time
}

// isRecorderBehind reports whether a recorder elsewhere has yet to reach what was sent several drains ago.
func (c *courier) isRecorderBehind(now time.Time) bool {
	return c.host == nil && c.status.Received < c.probe.position && now.Sub(c.probe.sent) > askInterval
}

// sendBatch sends from the cursor towards head; nothing but a ping if that is where it is.
func (c *courier) sendBatch(head int64, now time.Time) bool {
	records, err := c.ring.Bytes(c.cursor, head)
	taken := 0
	if c.buffer = append(c.header(wire.KindBatch, c.round).Append(c.buffer[:0]), make([]byte, wire.BatchHeaderSize-wire.HeaderSize)...); err == nil {
		c.buffer, taken, err = record.Merge(c.buffer, records, batchBytes)
	}
	if err != nil {
		c.fail(schema.ErrMalformed.Errorf("the solver has overwritten the ring: %w", err))
		return false
	}
	if refused := c.ring.Refused(); refused != c.refused && now.Sub(c.reported) >= pingInterval {
		c.refused, c.reported = refused, now // each change becomes an event
	}
	batch := wire.Batch{From: c.cursor, To: c.cursor + int64(taken), Refused: c.refused}
	if batch.To-c.ring.Tail() >= c.ring.Capacity()/4 {
		batch.Flags |= wire.Crowded
	}
	if c.wantDurable > c.status.Durable && batch.To >= c.wantDurable {
		batch.Flags |= wire.Durable
	}
	if batch.PutFields(c.buffer); !c.client.Send(c.buffer) {
		return false
	}
	c.cursor = batch.To
	return true
}

func (c *courier) fail(err error) {
	c.refusal = err
	c.ring.SetFault(err)
}
