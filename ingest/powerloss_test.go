package ingest_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"simrec/internal/disk"
	"simrec/recorder"
)

// platter models what a disk holds for sure: a file as at its last sync, and a folder's names as at theirs.
type platter struct {
	files   map[uint64]*os.File // kept open, so that no inode number comes twice
	content map[uint64][]byte
	names   map[uint64]map[string]uint64
}

func (p *platter) inode(path string) (uint64, bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	inode := inodeOf(file)
	if p.files[inode] == nil {
		p.files[inode] = file
	} else {
		check(file.Close())
	}
	return inode, true
}

func inodeOf(file *os.File) uint64 { return must(file.Stat()).Sys().(*syscall.Stat_t).Ino }

func contentOf(file *os.File) []byte { return must(io.ReadAll(io.NewSectionReader(file, 0, 1<<40))) }

func (p *platter) list(dir string) map[string]uint64 {
	names := map[string]uint64{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// The owner's process would be gone, and its private files are never read again.
		if matched, _ := filepath.Match("claim-*", entry.Name()); !matched && entry.Name() != "owner" {
			if inode, ok := p.inode(filepath.Join(dir, entry.Name())); ok {
				names[entry.Name()] = inode
			}
		}
	}
	return names
}

func (p *platter) note(op disk.Op) {
	switch op.Name {
	case "sync":
		p.content[inodeOf(op.File)] = contentOf(op.File)
	case "syncdir":
		inode, _ := p.inode(op.Path)
		p.names[inode] = p.list(op.Path)
	}
}

// image writes to target what might be found of dir: what was synced and, with luck, any part of the rest.
func (p *platter) image(inode uint64, dir, target string, luck *rand.Rand) {
	check(os.Mkdir(target, 0o700))
	names := maps.Clone(p.names[inode])
	if now, _ := p.inode(dir); luck != nil && now == inode {
		current := p.list(dir)
		either := slices.AppendSeq(slices.Collect(maps.Keys(names)), maps.Keys(current))
		slices.Sort(either)
		if names == nil {
			names = map[string]uint64{}
		}
		for _, name := range slices.Compact(either) {
			if luck.IntN(2) == 0 {
				names[name] = current[name]
			}
		}
	}
	for name, child := range names {
		if child == 0 {
			continue
		}
		if must(p.files[child].Stat()).IsDir() {
			p.image(child, filepath.Join(dir, name), filepath.Join(target, name), luck)
			continue
		}
		content := slices.Clone(p.content[child])
		if now := contentOf(p.files[child]); luck != nil && len(now) > len(content) {
			rest := now[len(content):][:luck.IntN(len(now)-len(content)+1)]
			from := luck.IntN(len(rest) + 1)
			clear(rest[from:min(len(rest), from+luck.IntN(2)*100)]) // pages reach the disk in any order
			content = append(content, rest...)
		}
		check(os.WriteFile(filepath.Join(target, name), content, 0o600))
	}
}

func TestConfirmedRowsSurviveAPowerLossAtEveryOperation(t *testing.T) {
	dir, images := t.TempDir(), t.TempDir()
	p := &platter{map[uint64]*os.File{}, map[uint64][]byte{}, map[uint64]map[string]uint64{}}
	t.Cleanup(func() {
		for _, file := range p.files {
			check(file.Close())
		}
	})
	top, _ := p.inode(dir)
	var mu sync.Mutex
	var l ledger
	promised := map[string]*ledger{}
	luck := rand.New(rand.NewPCG(1, 2))
	loss := func(op disk.Op) error {
		mu.Lock()
		defer mu.Unlock()
		for _, luck := range []*rand.Rand{nil, luck, luck} {
			target := filepath.Join(images, fmt.Sprintf("%03d-before-%s", len(promised), op.Name))
			promised[target] = l.snapshot()
			p.image(top, dir, target, luck)
		}
		p.note(op)
		return nil
	}
	watchDisk(t, dir, loss)
	if err := restartedSolver(filepath.Join(dir, "run.h5"), writeConfig(t, eager), &l, func() {}); err != nil {
		t.Fatal(err)
	}
	check(loss(disk.Op{Name: "nothing"}))

	if t.Logf("%d images", len(promised)); len(promised) < 120 {
		t.Errorf("only %d images", len(promised))
	}
	for target, promise := range promised {
		path := filepath.Join(target, "run.h5")
		if !promise.opened {
			continue
		}
		_, err := readValues(path)
		if err == nil {
			var recovery recorder.Recovery
			if recovery, err = recorder.Recover(context.Background(), path, false); len(recovery.Damage) > 0 {
				t.Errorf("%s: a power loss was taken for damage: %v", target, recovery.Damage)
			}
		}
		if err == nil {
			err = promise.check(path)
		}
		if err != nil {
			t.Errorf("%s: %v", target, err)
		}
	}
}
