package stats

import (
	"context"
	"errors"
	"time"

	"simrec/monitor"
	"simrec/schema"
)

const (
	leastPause = 200 * time.Millisecond
	idlePause  = time.Second
	// restFactor is the rest after a check, in units of the time that it took.
	restFactor = 19
)

// Await refreshes the reader, through resets too, until the rules are met or the
// run has ended or lost its recorder. It rests so as to use a twentieth of a core
// at most. With an error, the context's included, comes the latest outcome.
func (t *Tracker) Await(ctx context.Context, rules *Rules) (Outcome, error) {
	var outcome Outcome
	var checked monitor.Info
	lastAlive, pause := time.Now(), time.Duration(0)
	for {
		select {
		case <-ctx.Done():
			return outcome, ctx.Err()
		case <-time.After(pause):
		}
		started := time.Now()
		reset, err := t.refresh()
		if err != nil {
			return outcome, err
		}
		info := t.reader.Info()
		if reset || info.Updated != checked.Updated || info.State != checked.State {
			latest, err := t.checkLasting(ctx, rules)
			if errors.Is(err, monitor.ErrStale) {
				checked, pause = monitor.Info{}, leastPause
				continue
			} else if err != nil {
				return outcome, err
			}
			outcome, checked, pause = latest, info, max(leastPause, restFactor*time.Since(started))
		} else {
			pause = max(min(2*pause, idlePause), leastPause, restFactor*time.Since(started))
		}
		// A recorder that has died may be replaced in a moment.
		if info.Alive {
			lastAlive = time.Now()
		}
		if outcome.Met || info.State != schema.Running || time.Since(lastAlive) > info.Config.Recording.RecorderTimeout {
			return outcome, nil
		}
	}
}

// checkLasting is Check, but for rows that were cut while it ran.
func (t *Tracker) checkLasting(ctx context.Context, rules *Rules) (Outcome, error) {
	outcome, err := t.Check(ctx, rules)
	if err != nil || !outcome.Met {
		return outcome, err
	}
	reset, err := t.refresh()
	if reset && err == nil {
		err = monitor.ErrStale
	}
	return outcome, err
}

func (t *Tracker) refresh() (reset bool, err error) {
	if reset, err = t.reader.Refresh(); reset {
		*t = *Track(t.reader)
	}
	return reset, err
}
