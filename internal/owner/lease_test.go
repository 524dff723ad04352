package owner

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"simrec/schema"
)

func acquire(t *testing.T, dir string, claim Claim) *Lease {
	t.Helper()
	lease, err := Acquire(t.Context(), dir, claim)
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

// elsewhere makes a lease look like that of a process on another host.
func elsewhere(t *testing.T, l *Lease, timeout time.Duration) {
	t.Helper()
	description, _ := json.Marshal(Holder{Host: "node7", PID: 1, Job: "42", Timeout: timeout})
	if err := os.WriteFile(filepath.Join(l.Private, holderFile), description, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestALivingOwnerOnAnotherHostIsOnlyDisplacedByForce(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "journal")
	old := acquire(t, dir, Claim{Timeout: time.Second})
	elsewhere(t, old, time.Hour)
	_, err := Acquire(t.Context(), dir, Claim{Timeout: time.Second})
	if !errors.Is(err, schema.ErrBusy) || !strings.Contains(err.Error(), "node7 (job 42)") {
		t.Fatalf("got %v", err)
	}
	next := acquire(t, dir, Claim{Timeout: time.Second, Force: true})
	if old.Release(); old.Check() == nil || next.Check() != nil {
		t.Errorf("the old owner has %v, the new %v", old.Check(), next.Check())
	}
	next.Release()
	if isHeld, err := IsHeld(dir); isHeld || err != nil {
		t.Errorf("after release: held %v, %v", isHeld, err)
	}
}

func TestAnOwnerThatCannotBeReadIsNotTakenForDead(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "journal")
	old := acquire(t, dir, Claim{Timeout: time.Hour})
	defer old.Release()
	// A folder in the description's place opens, and then fails to read, as a file does after an I/O error.
	description := filepath.Join(old.Private, holderFile)
	if err := errors.Join(os.Remove(description), os.Mkdir(description, 0o700)); err != nil {
		t.Fatal(err)
	}
	if _, err := IsHeld(dir); !errors.Is(err, syscall.EISDIR) {
		t.Errorf("IsHeld: %v", err)
	}
	if _, err := Acquire(t.Context(), dir, Claim{Timeout: time.Hour}); !errors.Is(err, syscall.EISDIR) {
		t.Errorf("Acquire: %v", err)
	}
}

func TestASilentOwnerIsWaitedOut(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "journal")
	old := acquire(t, dir, Claim{Timeout: time.Hour})
	elsewhere(t, old, grace+time.Second/2)
	defer acquire(t, dir, Claim{Timeout: time.Hour}).Release()
	if err := os.WriteFile(filepath.Join(old.Private, "draft"), nil, 0o600); err == nil || !errors.Is(old.Check(), schema.ErrBusy) {
		t.Errorf("the old owner can still write: %v", old.Check())
	}
}

func TestThereIsOneOwnerAtATime(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "journal")
	var owners atomic.Int32
	var rivals sync.WaitGroup
	for range 6 {
		rivals.Go(func() {
			for range 15 {
				lease, err := Acquire(t.Context(), dir, Claim{Timeout: time.Hour})
				if errors.Is(err, schema.ErrBusy) {
					continue
				} else if err != nil {
					t.Error(err)
					return
				}
				if owners.Add(1) != 1 {
					t.Error("two owners")
				}
				if time.Sleep(time.Millisecond); lease.Check() != nil {
					t.Error("displaced while alive")
				}
				owners.Add(-1)
				lease.Release()
			}
		})
	}
	rivals.Wait()
}
