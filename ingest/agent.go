package ingest

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"simrec/internal/owner"
	"simrec/internal/ring"
	"simrec/schema"
)

// solverCheck is how often the agent looks for its solver, whose forked children may keep the socket open.
const solverCheck = 250 * time.Millisecond

// agent serves one solver's run.
type agent struct {
	socket  io.ReadWriter
	memory  *os.File
	ring    *ring.Ring
	courier atomic.Pointer[courier]
	solver  atomic.Int64
	notices noticeBoard
}

// RunAgent is the whole life of the process that libsimrec starts, with the
// control socket as descriptor 3 and the ring as 4. It returns when the run is
// closed, or completed after the solver's death.
func RunAgent() error {
	var info syscall.Stat_t
	if syscall.Fstat(3, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFSOCK {
		return errors.New("the agent is started by libsimrec, not by hand")
	}
	// Schedulers warn with all of these, and solvers write their last rows afterwards.
	warnings := make(chan os.Signal, 1)
	signal.Notify(warnings, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGXCPU)
	leaveSolversCore()
	if err := syscall.SetNonblock(3, true); err != nil {
		return err
	}
	a := &agent{socket: os.NewFile(3, "control"), memory: os.NewFile(4, "ring")}
	if err := a.takeOver(); err != nil {
		return err
	}
	solverAlive, solverDied := context.WithCancel(context.Background())
	defer solverDied()
	requests := make(chan request)
	go func() { defer solverDied(); a.listen(requests) }()
	go func() { defer solverDied(); a.watchSolver(solverAlive, warnings) }()
	return a.serve(solverAlive, requests)
}

// takeOver goes on from an agent that has died, if there was one.
func (a *agent) takeOver() error {
	info, err := a.memory.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	r, saved, err := ring.Attach(a.memory)
	if err != nil || len(saved) == 0 { // none: it died before it had answered OPEN
		return err
	}
	s := &session{}
	if err := json.Unmarshal(saved, s); err != nil {
		return fmt.Errorf("read the session: %w", err)
	}
	a.adopt(r)
	c, err := startCourier(r, s)
	if err != nil {
		r.SetFault(err)
		return err
	}
	a.courier.Store(c)
	return nil
}

func (a *agent) adopt(r *ring.Ring) {
	r.AnnounceDeath()
	a.ring, a.notices = r, findNoticeBoard(r.Solver())
	a.solver.Store(int64(r.Solver()))
}

func (a *agent) listen(requests chan<- request) {
	for socket := bufio.NewReader(a.socket); ; {
		r, err := readRequest(socket)
		if err != nil {
			return
		}
		if r.op != opDoorbell {
			requests <- r
		} else if c := a.courier.Load(); c != nil {
			c.ringBell()
		}
	}
}

func (a *agent) watchSolver(ctx context.Context, warnings <-chan os.Signal) {
	ticks := time.Tick(solverCheck)
	for {
		select {
		case <-ctx.Done():
			return
		case <-warnings:
			if c := a.courier.Load(); c != nil {
				c.hurry()
			}
		case <-ticks:
			if pid := a.solver.Load(); pid != 0 && owner.HasEnded(int(pid)) {
				return
			}
		}
	}
}

func (a *agent) serve(solverAlive context.Context, requests <-chan request) error {
	for {
		select {
		case r := <-requests:
			answer := a.answerPatiently(solverAlive, r)
			// A solver that is gone shows in the next round.
			_, err := a.socket.Write(answer.encode(r.serial))
			if r.op == opClose && (err != nil || solverAlive.Err() != nil) {
				a.notices.post(answer.err)
			}
			if r.op == opClose || a.courier.Load() == nil {
				return nil
			}
		case <-solverAlive.Done():
			if c := a.courier.Load(); c != nil {
				a.notices.post(c.close(true))
			}
			return nil
		}
	}
}

// answerPatiently shows signs of life while the answer takes its time.
func (a *agent) answerPatiently(ctx context.Context, r request) reply {
	if r.op != opOpen && r.op != opClose { // the courier does it for the others
		return a.answer(ctx, r)
	}
	answer, opened := make(chan reply), a.ring
	go func() { answer <- a.answer(ctx, r) }()
	for ticks := time.Tick(time.Second); ; {
		select {
		case result := <-answer:
			return result
		case <-ticks:
			if opened != nil && r.op == opClose {
				opened.Beat()
			} else {
				_, _ = a.socket.Write(reply{}.encode(0))
			}
		}
	}
}

func (a *agent) answer(ctx context.Context, r request) (result reply) {
	c := a.courier.Load()
	switch {
	case r.op == opOpen && c == nil:
		result.err = a.open(ctx, r.payload)
	case c == nil:
		result.err = errBadRequest
	case r.op == opOpen: // the last agent died before its answer was read
		result.err = c.open(ctx)
	case r.op == opDefine || r.op == opStandalone:
		var definition schema.Stream
		if definition, result.err = r.definition(); result.err == nil {
			result.value = len(definition.Channels)
			result.body, result.err = c.define(definition)
		}
	case r.op == opAttribute:
		var attribute schema.Attribute
		if attribute, result.err = r.attribute(); result.err == nil {
			result.body, result.err = c.attribute(attribute)
		}
	case r.op == opSync:
		result.err = c.sync(ctx)
	case r.op == opFind && len(r.payload) == 8:
		result.err = c.findCheckpoint(ctx, int64(binary.LittleEndian.Uint64(r.payload)))
	case r.op == opClose && len(r.payload) == 1:
		result.err = c.close(r.payload[0] != 0)
	default:
		result.err = errBadRequest
	}
	if !tookEffect(result.err) {
		result.body = nil
	}
	return result
}

func (a *agent) open(ctx context.Context, payload []byte) error {
	const resumeFlag = 1
	start, texts, _, err := split(payload, 12, 3)
	if err != nil {
		return err
	}
	version, solver, flags := binary.LittleEndian.Uint32(start), binary.LittleEndian.Uint32(start[4:]), binary.LittleEndian.Uint32(start[8:])
	if version != ring.Version {
		return errBadRequest
	}
	s, err := newSession(texts[0], Options{Resume: flags&resumeFlag != 0, Config: texts[1], Endpoint: texts[2]})
	if err != nil {
		return err
	}
	recording := s.Hello.Config.Recording
	r, err := ring.Share(a.memory, recording.RingSize, recording.FullWait, int(solver))
	if err != nil {
		return err
	}
	a.adopt(r)
	reserved := make(chan error, 1)
	go func() { reserved <- r.Reserve(a.memory) }()
	c, warning := connect(ctx, r, s)
	if c == nil {
		return warning
	}
	c.mu.Lock()
	saved, err := json.Marshal(s)
	c.mu.Unlock()
	if err = errors.Join(err, <-reserved); err == nil {
		err = r.SaveSession(a.memory, saved)
	}
	if err != nil {
		return errors.Join(err, c.close(true))
	}
	a.courier.Store(c)
	return warning
}
