package history

import (
	"regexp"
	"strings"
)

var starMonitor = regexp.MustCompile(`(?i)(Monitor|Residual)[^,;"]*: |: Residual`)

// starCCM is an exported plot, whose columns are named as in "Drag Monitor:
// Drag Monitor (N)". The first is the plot's axis, named in the user's language.
var starCCM = format{
	name:      "STAR-CCM+",
	recognise: func(_ string, head []line) bool { return hasLine(head, 4, starMonitor) },
	parse: func(t *table, head []line) error {
		if err := t.parseTable(head); err != nil {
			return err
		}
		for i := range t.columns {
			c := &t.columns[i]
			full := c.Name
			c.takeUnitFromName(true)
			if series, monitor, _ := strings.Cut(c.Name, ": "); series == monitor {
				c.Name, c.Description = monitor, full
			}
		}
		return nil
	},
}
