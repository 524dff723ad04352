package history

import "regexp"

var fastPreamble = regexp.MustCompile(`(?i)predictions were generated .*FAST`)

// openFAST is the text output of OpenFAST and FAST: free text, names, units, rows.
var openFAST = format{
	name:      "OpenFAST",
	recognise: func(_ string, head []line) bool { return hasLine(head, 4, fastPreamble) },
	parse: func(t *table, head []line) error {
		t.axes = []string{"Time"}
		return t.parseTable(head)
	},
}
