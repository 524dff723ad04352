package history

import (
	"bytes"
	"regexp"
	"slices"
)

// fluentNames is the one full list of names in a report file. The line above it
// may shorten them to "first etc..".
var fluentNames = regexp.MustCompile(`^\s*\(".*"\s*\)\s*$`)

var fluent = format{
	name:      "Fluent",
	recognise: func(_ string, head []line) bool { return hasLine(head, 4, fluentNames) },
	parse: func(t *table, head []line) error {
		i := slices.IndexFunc(head, func(l line) bool { return fluentNames.Match(l.text) })
		t.separator = blanks
		t.takeRows(head, i+1)
		t.setNames(blanks.words(bytes.Trim(head[i].text, "() \t")), head[i].number)
		if time := t.columnNamed("flow-time"); time >= 0 {
			t.columns[time].Unit = "s"
		}
		return nil
	},
}
