package history

import (
	"bytes"
	"regexp"
)

var (
	tecplotVariables = regexp.MustCompile(`(?i)^\s*VARIABLES\s*=\s*\\?`)
	tecplotRecord    = regexp.MustCompile(`(?i)^\s*(TITLE\s*=|ZONE\s+\w+\s*=|ZONE\s*$)`)
)

// withoutTecplot leaves of a Tecplot header only the names.
func withoutTecplot(header []line) (kept []line) {
	listing := false
	for _, l := range header {
		switch {
		case tecplotRecord.Match(l.text):
			listing = false
		case tecplotVariables.Match(l.text):
			listing = true
			kept = append(kept, line{text: tecplotVariables.ReplaceAll(l.text, nil), number: l.number})
		case listing:
			names := &kept[len(kept)-1]
			if names.text = bytes.TrimRight(names.text, " ,\\"); len(names.text) > 0 {
				names.text = append(names.text, ',')
			}
			names.text = append(names.text, l.text...)
		default:
			kept = append(kept, l)
		}
	}
	return kept
}
