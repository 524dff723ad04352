package recorder

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"strings"
	"syscall"
	"time"

	"simrec/internal/journal"
	"simrec/schema"
)

// stopWatch looks out for a reason to ask a launch's solver to stop. A nil one finds none.
type stopWatch struct {
	reasons chan string
	cancel  context.CancelFunc
}

// checkStopRules refuses a configuration whose rules cannot be evaluated.
func checkStopRules(config *schema.Config) error {
	if len(config.Stop.Rules) > 0 {
		return schema.ErrConfig.Errorf("this recorder does not evaluate stop rules")
	}
	return nil
}

// watchStop starts when a launch's first producer has joined the run at path.
func watchStop(path string, _ *schema.Config, _ *slog.Logger) *stopWatch {
	ctx, cancel := context.WithCancel(context.Background())
	w := &stopWatch{reasons: make(chan string, 1), cancel: cancel}
	go func() {
		for ticks := time.Tick(tick); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if reason, ok := readStopFile(path); ok {
				w.reasons <- reason
				return
			}
		}
	}()
	return w
}

func readStopFile(path string) (string, bool) {
	file, err := os.OpenFile(journal.StopFile(path), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(io.LimitReader(file, schema.MaxEventBytes))
	return cmp.Or(strings.TrimSpace(string(text)), "asked to stop"), true
}

func (w *stopWatch) requests() <-chan string {
	if w == nil {
		return nil
	}
	return w.reasons
}

// close may be called more than once.
func (w *stopWatch) close() {
	if w != nil {
		w.cancel()
	}
}
