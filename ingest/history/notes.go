package history

import (
	"fmt"
)

const (
	maxNotes   = 500     // in the summary
	maxNotices = 100_000 // that are remembered, so as not to repeat them
)

// A notebook gathers what the user should know, each remark once with a count.
// A nil notebook forgets it.
type notebook struct {
	notes   []*note
	index   map[noteKey]*note
	dropped int
	notify  func(string)
}

type noteKey struct{ path, text string }

type note struct {
	noteKey
	first, last int // lines; 0 for the file as a whole
	count       int
}

func (n *notebook) add(path string, line int, format string, args ...any) {
	if n == nil {
		return
	}
	key := noteKey{path, format}
	if len(args) > 0 {
		key.text = fmt.Sprintf(format, args...)
	}
	if known := n.index[key]; known != nil {
		// A file may be read twice.
		if line > known.last {
			known.last, known.count = line, known.count+1
		}
		return
	}
	if len(n.index) == maxNotices {
		n.dropped++
		return
	}
	added := &note{key, line, line, 1}
	if n.notify != nil {
		n.notify(added.String())
	}
	if n.index == nil {
		n.index = map[noteKey]*note{}
	}
	if n.index[key] = added; len(n.notes) < maxNotes {
		n.notes = append(n.notes, added)
	} else {
		n.dropped++
	}
}

func (n *note) String() string {
	switch {
	case n.path == "":
		return n.text
	case n.first == 0:
		return n.path + ": " + n.text
	case n.count == 1:
		return fmt.Sprintf("%s:%d: %s", n.path, n.first, n.text)
	}
	return fmt.Sprintf("%s:%d: %s (%d lines, the last being %d)", n.path, n.first, n.text, n.count, n.last)
}

func (n *notebook) texts() (texts []string) {
	for _, note := range n.notes {
		texts = append(texts, note.String())
	}
	if n.dropped > 0 {
		texts = append(texts, fmt.Sprintf("and %d more remarks", n.dropped))
	}
	return texts
}
