package table

import (
	"cmp"
	"io"
	"math"

	"simrec/monitor"
	"simrec/schema"
)

// ExportOptions says what [Export] writes. The zero value is the whole run as CSV.
type ExportOptions struct {
	Selection
	Rows
	Format Format
}

// Export writes the rows that the run had at the reader's last refresh.
// Several streams stand side by side, the shorter ones ending in empty cells.
func Export(w io.Writer, reader *monitor.Reader, options ExportOptions) error {
	out, err := newEncoder(w, options.Format)
	if err != nil {
		return err
	}
	if err := options.validate(); err != nil {
		return err
	}
	parts, err := options.resolve(reader.Streams())
	if err != nil {
		return err
	}
	run, err := newSource(reader)
	if err != nil {
		return err
	}
	cursors := make([]*cursor, len(parts))
	for i, p := range parts {
		cursors[i] = &cursor{part: p, wanted: options.Rows, end: p.stream.Rows}
	}
	if err := out.setHeadings(headings(parts)); err != nil {
		return err
	}
	_, err = writeRows(out, run.snapshot(parts), cursors)
	// After a failed read too, the output ends with a whole line.
	return cmp.Or(err, out.flush())
}

func (r Rows) validate() error {
	switch {
	case r.From != nil && math.IsNaN(*r.From), r.To != nil && math.IsNaN(*r.To):
		return schema.ErrArgument.Errorf("a range cannot end at NaN: give a value of the axis")
	case r.From != nil && r.To != nil && *r.From > *r.To:
		return schema.ErrArgument.Errorf("the range from %v to %v is empty: swap its ends", *r.From, *r.To)
	}
	return nil
}
