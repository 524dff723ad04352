package table

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"

	"simrec/internal/safetext"
	"simrec/schema"
)

// Format is a way to write rows. The empty one is CSV.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// encoder writes lines of one format. A failed write is reported by flush, and
// by every later endLine.
type encoder struct {
	out      *bufio.Writer
	isJSON   bool
	headings []string
	keys     [][]byte // the headings as JSON
	line     []byte
	field    int // the next one of the line
}

func newEncoder(w io.Writer, format Format) (*encoder, error) {
	if format != "" && format != CSV && format != JSONLines {
		return nil, schema.ErrArgument.Errorf("unknown format %q: use %s or %s", format, CSV, JSONLines)
	}
	return &encoder{out: bufio.NewWriterSize(w, 64<<10), isJSON: format == JSONLines}, nil
}

// setHeadings names the fields of the lines to come. CSV gets a line of
// headings if they changed.
func (e *encoder) setHeadings(headings []string) error {
	if slices.Equal(headings, e.headings) {
		return nil
	}
	e.headings, e.keys = headings, nil
	if e.isJSON {
		for _, heading := range headings {
			key, err := json.Marshal(heading)
			if err != nil {
				return err
			}
			e.keys = append(e.keys, append(safetext.JSON(key), ':'))
		}
		return nil
	}
	cells := make([]string, len(headings))
	for i, heading := range headings {
		cells[i] = safetext.Cell(heading)
	}
	return csv.NewWriter(e.out).WriteAll([][]string{cells})
}

// values adds value i of each column to the line.
func (e *encoder) values(columns []schema.Column, i int) {
	for _, column := range columns {
		if e.isJSON {
			e.line = appendJSONNumber(append(e.line, e.keys[e.field]...), column, i)
		} else {
			e.line = appendNumber(e.line, column, i)
		}
		e.line = append(e.line, ',')
		e.field++
	}
}

// blanks adds n fields that have no value.
func (e *encoder) blanks(n int) {
	e.field += n
	for ; n > 0 && !e.isJSON; n-- {
		e.line = append(e.line, ',')
	}
}

// endLine writes the line, which has one value at least.
func (e *encoder) endLine() error {
	line := e.line[:len(e.line)-1]
	if e.isJSON {
		_ = e.out.WriteByte('{')
		line = append(line, '}')
	}
	e.line, e.field = e.line[:0], 0
	_, err := e.out.Write(append(line, '\n'))
	return err
}

func (e *encoder) flush() error { return e.out.Flush() }
