package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// remoteDevices remembers IsRemote's answers by device number, since asking costs a request to the server.
var remoteDevices sync.Map

// IsRemote reports whether path, or the nearest folder above it that exists, is on a network file system.
func IsRemote(path string) bool {
	const lustre, gpfs, beegfs, panfs = 0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea
	var info unix.Stat_t
	for unix.Stat(path, &info) != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	if remote, known := remoteDevices.Load(info.Dev); known {
		return remote.(bool)
	}
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return false
	}
	remote := false
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, lustre, gpfs, beegfs, panfs:
		remote = true
	}
	remoteDevices.Store(info.Dev, remote)
	return remote
}

// IsGone reports whether err means that a file is not there. That includes a stale handle,
// which is how NFS shows what another host has just removed.
func IsGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ESTALE) }

// Stamp changes whenever a file is written or a folder's names change. It is zero for what does not exist.
type Stamp struct {
	Inode   uint64
	Size    int64
	Changed unix.Timespec
}

// Revalidate asks the file server for a stamp, and needs no write access. An NFS client otherwise
// answers from its cache for up to a minute. If a folder has changed, this also makes the
// client drop the names in it that it has cached, the absent ones included.
func Revalidate(path string) Stamp {
	var x unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_STATX_FORCE_SYNC, unix.STATX_INO|unix.STATX_SIZE|unix.STATX_CTIME, &x)
	if err == nil {
		return Stamp{x.Ino, int64(x.Size), unix.Timespec{Sec: x.Ctime.Sec, Nsec: int64(x.Ctime.Nsec)}}
	}
	if err == unix.ENOENT {
		return Stamp{}
	}
	// Before Linux 4.11 there is no statx. An open asks the server too, at a higher cost.
	var info unix.Stat_t
	if descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Fstat(descriptor, &info)
		_ = unix.Close(descriptor)
	}
	return Stamp{info.Ino, info.Size, info.Ctim}
}

// RevalidateAbove revalidates the remote folders that lead to path, from the top down, so that path means what it does on the server.
func RevalidateAbove(path string) {
	path, err := filepath.Abs(path)
	if parent := filepath.Dir(path); err == nil && parent != path && IsRemote(parent) {
		RevalidateAbove(parent)
		Revalidate(parent)
	}
}
