package owner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"simrec/internal/process"
)

// Holder describes the process that owns a run.
type Holder struct {
	Host    string        `json:"host"`
	Kernel  string        `json:"kernel"` // boot and process namespace: where PID means something
	PID     int           `json:"pid"`
	Started string        `json:"started"`          // tells the process from a later one with its PID
	Inode   uint64        `json:"inode"`            // of its private folder, to tell that from a copy
	Device  uint64        `json:"device,omitempty"` // of that folder, if the owner has locked it
	Job     string        `json:"job,omitempty"`
	Timeout time.Duration `json:"timeout"` // silence after which it may be displaced

	Launcher string `json:"launcher,omitempty"` // these two are as in its Claim
	Rank     string `json:"rank,omitempty"`

	dir          string
	beat         time.Time
	isKnownAlive bool // to this kernel, when Holding looked
}

// describeSelf also locks the private folder. The kernel drops that lock when the process
// ends, which shows its death to other pid namespaces. On NFS a lock on a folder, unlike
// one on a file, never goes to the server, so it needs no lock service and cannot hang.
func describeSelf(private *os.File, claim Claim) Holder {
	host, _ := os.Hostname()
	var info syscall.Stat_t
	_ = syscall.Fstat(int(private.Fd()), &info)
	if syscall.Flock(int(private.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		info.Dev = 0
	}
	return Holder{
		Host: host, Kernel: boot() + pidNamespace(), PID: os.Getpid(), Started: process.Started(os.Getpid()),
		Inode: info.Ino, Device: info.Dev, Job: claim.Job, Timeout: claim.Timeout, Launcher: claim.Launcher, Rank: claim.Rank,
	}
}

var boot = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

var pidNamespace = sync.OnceValue(func() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return namespace
})

func (h *Holder) String() string {
	who := fmt.Sprintf("process %d on %s", h.PID, h.Host)
	if h.Job != "" {
		who += " (job " + h.Job + ")"
	}
	return who
}

// askKernel reports whether the holder has ended, if this kernel can know.
func (h *Holder) askKernel() (ended, known bool) {
	if boot() == "" || !strings.HasPrefix(h.Kernel, boot()) {
		return false, false
	}
	folder, err := os.Open(h.dir)
	if err != nil {
		return false, false
	}
	defer func() { _ = folder.Close() }()
	var info syscall.Stat_t
	_ = syscall.Fstat(int(folder.Fd()), &info)
	// The lock shows only through the same mount of the file system. A copy of the folder has none.
	if h.Device != 0 && h.Device == info.Dev {
		return syscall.Flock(int(folder.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil, true
	}
	if !h.isNeighbour() {
		return false, false
	}
	isAnother := h.Started != "" && cmp.Or(process.Started(h.PID), h.Started) != h.Started
	return process.HasEnded(h.PID) || isAnother || info.Ino != h.Inode, true
}

// isNeighbour reports whether the holder's PID means the same to this process.
func (h *Holder) isNeighbour() bool {
	host, _ := os.Hostname()
	return h.Kernel == boot()+pidNamespace() && h.Host == host
}

func (h *Holder) isLeaving() bool {
	_, err := os.Stat(filepath.Join(h.dir, leavingFile))
	return err == nil
}

// current returns the holder of the run whose journal is in dir, or nil. One
// whose description is gone is being removed, and counts as dead.
func current(dir string) (*Holder, error) {
	entries, err := os.ReadDir(filepath.Join(dir, ownerFolder))
	if len(entries) == 0 {
		return nil, ignoreAbsent(err)
	}
	// A file browser may have left a file here. If that is all there is, it is in a new owner's way, and the error names it.
	private := entries[max(0, slices.IndexFunc(entries, os.DirEntry.IsDir))]
	h := &Holder{dir: filepath.Join(dir, ownerFolder, private.Name())}
	file, err := os.Open(filepath.Join(h.dir, holderFile))
	if err != nil {
		return h, ignoreAbsent(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return h, ignoreAbsent(err)
	}
	description, err := io.ReadAll(file)
	if err == nil && json.Unmarshal(description, h) == nil { // a power cut can leave it empty
		h.beat = info.ModTime()
	}
	return h, ignoreAbsent(err)
}

// Holding returns the recorder that holds the run whose journal is in dir, or nil if there is none or it is known to have ended.
// After an error nothing is known, so the run must not be called crashed.
func Holding(dir string) (*Holder, error) {
	h, err := current(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether the run is being recorded: %w", err)
	}
	if h == nil {
		return nil, nil
	}
	ended, known := h.askKernel()
	if ended {
		return nil, nil
	}
	h.isKnownAlive = known
	return h, nil
}

// IsSilent reports whether a holder counts as dead by its heartbeat. Silence before from is not held against it.
func (h *Holder) IsSilent(from time.Time) bool {
	return !h.isKnownAlive && min(time.Since(h.beat), time.Since(from)) > h.Timeout
}

// IsHeld reports whether Holding finds a recorder that is not silent.
func IsHeld(dir string) (bool, error) {
	h, err := Holding(dir)
	return h != nil && !h.IsSilent(time.Time{}), err
}

// IsStillAlive needs no request to a file server. It errs towards false: ask Holding then.
func (h *Holder) IsStillAlive() bool {
	return time.Since(h.beat) <= h.Timeout && (!h.isNeighbour() || !process.HasEnded(h.PID))
}
