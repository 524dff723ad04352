package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"simrec/internal/record"
	"simrec/internal/wire"
	"simrec/schema"
)

// question is a message that is repeated until it is answered.
type question struct {
	serial  uint32
	message []byte
	sent    time.Time
	answer  *wire.Status
}

// await needs the lock, and returns once done does or the recorder is silent for too long.
func (c *courier) await(ctx context.Context, done func() (bool, error)) error {
	c.ringBell()
	// A recorder that is known to be away gets only the time that an answer takes.
	patience, started := c.timeout, time.Now()
	if c.away {
		patience = min(patience, askInterval/5)
	}
	ticker := time.NewTicker(drainInterval)
	defer ticker.Stop()
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		silent := time.Since(started) > patience && (c.heard.Before(started) || time.Since(c.heard) > c.timeout)
		if c.host == nil && (silent || c.rejections >= wire.EnoughRejections && c.session.Hello.UUID == "") {
			c.away = true
			return c.unreachable()
		}
		if err := ctx.Err(); err != nil {
			return schema.ErrUnreachable.Errorf("gave up waiting for the recorder: %w", err)
		}
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-ticker.C:
		}
		c.mu.Lock()
	}
}

func (c *courier) unreachable() error {
	switch {
	case c.rejections > 0 && c.keys.Secret == nil:
		return schema.ErrDenied.Errorf("the recorder at %s refuses a connection without keys: set SIMREC_KEY and SIMREC_RECORDER_KEY", c.endpoint)
	case c.rejections > 0:
		return schema.ErrDenied.Errorf("the recorder at %s refuses the keys: check that it allows the public half of SIMREC_KEY, "+
			"and that SIMREC_RECORDER_KEY is its own", c.endpoint)
	}
	return schema.ErrUnreachable.Errorf("no recorder answers at %s: start simrec serve there, or check the endpoint and its permissions", c.endpoint)
}

// open waits for the answer to hello. With ErrLayout the run is open.
func (c *courier) open(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.await(ctx, func() (bool, error) { return c.joined, c.refusal }); err != nil {
		return err
	}
	return c.warning
}

// sync waits until all that is in the ring now is on disk.
func (c *courier) sync(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	head := c.ring.Head()
	c.wantDurable = max(c.wantDurable, head)
	return c.deliver(ctx, func() bool { return c.status.Durable >= head })
}

// deliver needs the lock. It fails if the recorder says anew that it cannot write.
func (c *courier) deliver(ctx context.Context, done func() bool) error {
	if done() {
		return nil
	}
	c.round, c.pinged = c.nextSerial(), time.Time{}
	round := c.round
	c.delivering++
	defer func() { c.delivering-- }()
	return c.await(ctx, func() (bool, error) {
		if done() {
			return true, nil
		}
		if c.joined && c.status.Stalled && c.statusRound >= round {
			return false, c.status.Fault.Err()
		}
		return false, c.refusal
	})
}

// pose needs the lock and asking.
func (c *courier) pose(ctx context.Context, kind wire.Kind, body any) (*wire.Status, error) {
	q := &question{serial: c.nextSerial()}
	q.message, c.question = c.header(kind, q.serial).With(body), q
	defer func() { c.question = nil }()
	err := c.await(ctx, func() (bool, error) {
		if q.answer != nil || c.left {
			return true, nil
		}
		if c.joined && c.status.Stalled && c.status.Received < c.ring.Head() && kind == wire.KindClose {
			return false, c.status.Fault.Err()
		}
		return false, c.refusal
	})
	return cmp.Or(q.answer, &wire.Status{}), err
}

// vet has the recorder check what is about to be recorded, and returns the
// record's payload. If the recorder cannot be asked, the solver goes on: the
// recorder keeps whatever comes, if need be under another name.
func (c *courier) vet(ask wire.Ask, subject any) ([]byte, error) {
	payload, err := json.Marshal(subject)
	if err != nil {
		return nil, err
	}
	if err := c.checkSize(len(payload)); err != nil {
		return nil, err
	}
	c.asking.Lock()
	defer c.asking.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.away {
		return payload, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.timeout)
	defer cancel()
	answer, err := c.pose(ctx, wire.KindAsk, ask)
	c.away = c.away || err != nil
	return payload, answer.Error.Err()
}

func (c *courier) checkSize(payload int) error {
	if payload > record.MaxPayload {
		return schema.ErrLimit.Errorf("names and descriptions of %d bytes are past the limit of %d for one definition: split the stream",
			payload, record.MaxPayload)
	}
	if int64(record.Size(payload)) > c.ring.Capacity() {
		return schema.ErrLimit.Errorf("%d bytes do not fit the ring of %d: raise ring_size", payload, c.ring.Capacity())
	}
	return nil
}

func (c *courier) define(definition schema.Stream) ([]byte, error) {
	if err := definition.Validate(); err != nil {
		return nil, err
	}
	return c.vet(wire.Ask{Define: &definition}, definition)
}

func (c *courier) attribute(attribute schema.Attribute) ([]byte, error) {
	if err := attribute.Validate(); err != nil {
		return nil, err
	}
	if len(attribute.Target) > schema.MaxPathBytes+schema.MaxNameBytes {
		return nil, schema.ErrLimit.Errorf("no stream or channel has a name as long as %.40q...", attribute.Target)
	}
	return c.vet(wire.Ask{Attribute: &attribute}, attribute)
}

// findCheckpoint never guesses: without the recorder's word it fails.
func (c *courier) findCheckpoint(ctx context.Context, id int64) error {
	if err := c.sync(ctx); err != nil {
		return err
	}
	c.asking.Lock()
	defer c.asking.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, err := c.pose(ctx, wire.KindAsk, wire.Ask{Checkpoint: &id})
	return cmp.Or(err, answer.Error.Err())
}

// trouble returns what keeps the ring from draining, if anything does.
func (c *courier) trouble() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.refusal != nil:
		return c.refusal
	case c.host == nil && time.Since(c.heard) > c.timeout:
		return c.unreachable()
	case c.status.Stalled:
		return c.status.Fault.Err()
	}
	return nil
}

// leave delivers all that is left and closes.
func (c *courier) leave(ctx context.Context, aborted bool) error {
	c.asking.Lock()
	defer c.asking.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.away = false // this is the last chance, so it gets the whole patience
	if !c.joined {
		c.refusal, c.greeted = nil, time.Time{}
	}
	head := c.ring.Head()
	if err := c.deliver(ctx, func() bool { return c.left || c.joined && c.status.Received >= head }); err != nil || c.left {
		return err
	}
	answer, err := c.pose(ctx, wire.KindClose, wire.Close{Position: head, Refused: c.ring.Refused(), Aborted: aborted})
	return cmp.Or(err, answer.Error.Err())
}

// close is leave and shutDown. What the recorder has not confirmed is saved to a file.
func (c *courier) close(aborted bool) error {
	err := c.leave(context.Background(), aborted)
	if c.shutDown(); err == nil || c.left {
		return err
	}
	path, failure := saveUndelivered(c.ring, c.session, aborted)
	if failure != nil {
		return errors.Join(err, fmt.Errorf("and the undelivered rows could not be saved: %w", failure))
	}
	return fmt.Errorf("the undelivered rows are saved: deliver them with simrec recover %s (%w)", path, err)
}

// hurry asks for all in the ring to be acknowledged now, and does not wait.
func (c *courier) hurry() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if head := c.ring.Head(); head > c.wantDurable {
		c.wantDurable, c.pinged = head, time.Time{}
	}
	c.ringBell()
}

// makeRoom waits a moment for the ring to drain.
func (c *courier) makeRoom() {
	c.mu.Lock()
	changed := c.changed
	c.mu.Unlock()
	c.ringBell()
	select {
	case <-changed:
	case <-time.After(time.Millisecond):
	}
}
