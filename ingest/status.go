package ingest

import (
	"errors"
	"time"

	"simrec/internal/wire"
	"simrec/schema"
)

// receive takes in every status, and reports whether one lets more be sent.
func (c *courier) receive() (more bool) {
	for message := c.client.Receive(); message != nil; message = c.client.Receive() {
		header, body, err := wire.Parse(message)
		var status wire.Status
		if err == nil {
			err = wire.Decode(body, &status)
		}
		if errors.Is(err, schema.ErrVersion) {
			header.Serial, status.Error = c.helloSerial, wire.FailureOf(err)
		} else if err != nil {
			continue
		}
		c.heard, c.rejections = time.Now(), 0
		more = c.take(header.Serial, status) || more
		close(c.changed)
		c.changed = make(chan struct{})
	}
	return more
}

func (c *courier) take(serial uint32, status wire.Status) (more bool) {
	q := c.question
	answers := q != nil && serial == q.serial
	switch {
	case status.Working:
		return false
	case status.Unknown:
		if c.joined && !c.left {
			c.joined, c.greeted, c.helloSerial = false, time.Time{}, c.nextSerial()
		}
		return true
	case !c.joined:
		return serial == c.helloSerial && c.takeWelcome(status)
	case status.Error != nil && serial == c.round:
		c.fail(status.Error.Err())
		return false
	case answers && !status.Resend:
		q.answer = &status
	}
	if c.left = c.left || status.Left; status.Error != nil || serial == c.helloSerial {
		c.free(status.Acked)
		return false
	}
	wasBlocked := c.status.Stalled || c.cursor-c.status.Received >= windowBytes
	c.note(status)
	if serial == c.round {
		c.statusRound = serial
	}
	if status.Resend && (serial == c.round || answers) || status.Received > c.cursor {
		c.cursor, c.round = status.Received, c.nextSerial()
		return !status.Stalled
	}
	return wasBlocked && !status.Stalled
}

func (c *courier) takeWelcome(status wire.Status) bool {
	if status.UUID == "" && !status.Left {
		if status.Error != nil {
			c.fail(status.Error.Err())
		}
		return false
	}
	if status.Received < c.ring.Tail() || status.Received > c.ring.Head() {
		c.fail(schema.ErrMalformed.Errorf("the recorder has this producer at position %d, which is not in its ring", status.Received))
		return false
	}
	if status.UUID != "" {
		c.session.Hello.UUID, c.session.Path = status.UUID, status.Path
	}
	c.joined, c.left, c.refusal, c.warning = true, status.Left, nil, status.Error.Err()
	c.cursor, c.round, c.status = status.Received, c.nextSerial(), wire.Status{}
	if c.note(status); c.question != nil {
		c.question.sent = time.Time{}
	}
	return true
}

func (c *courier) note(status wire.Status) {
	if c.refusal == nil {
		c.ring.SetFault(status.Fault.Err())
	}
	c.status, c.away = status, false
	if c.free(status.Acked); status.Stop {
		c.asked.Store(true)
		c.ring.AskToStop()
	}
}

func (c *courier) free(acked int64) {
	if acked > c.ring.Tail() && acked <= c.ring.Head() {
		c.ring.Free(acked)
	}
}
