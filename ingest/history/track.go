package history

import (
	"bytes"
	"errors"
	"math"

	"simrec/ingest"
	"simrec/schema"
)

const batchValues = 16 << 10

// errDiffers says that a leg's rows are not those that the run has from it.
var errDiffers = errors.New("the file has other rows than before")

// A track is one stream of the run.
type track struct {
	im       *importer
	name     string
	axis     string
	stream   *ingest.Stream
	channels []schema.Channel // as last defined

	rows  int64 // in the stream, with the batch
	start int64 // of the current leg
	next  int64 // the place of the leg's next row; below rows, the run has it already

	batch []float64
	last  []float64 // the row before next, if known
	texts map[string]string

	window struct { // of the run's rows, to compare with
		from, to int64
		columns  map[string]schema.Column
	}
}

// define prepares for a table's rows, the first of which belongs at start.
func (k *track) define(t *table, start int64) (err error) {
	if err := k.flush(); err != nil {
		return err
	}
	if axis := t.channels[0].Name; axis != k.axis {
		return sourceError{t.errorAt(t.namesLine, "there is no column %q, which is the axis of the earlier rows: import this file on its own", k.axis)}
	}
	k.start, k.next, k.window.to = start, start, 0
	k.channels, k.last = t.channels, nil
	if k.texts == nil {
		k.texts = map[string]string{}
	}
	k.stream, err = k.im.run.DefineStream(schema.Stream{Name: k.name, Channels: t.channels})
	if err = k.im.excuseLayout(err); err != nil || k.rows > 0 {
		return err
	}
	var header [][]byte
	for _, l := range t.header {
		header = append(header, bytes.TrimRight(l.text, " \t"))
	}
	if err := k.setText("source_format", t.format.name); err != nil || len(header) < 2 {
		return err
	}
	return k.setText("source_header", string(bytes.Join(header, []byte{'\n'})))
}

func (k *track) setText(name, text string) error {
	if (&schema.Attribute{Name: name, Value: schema.Value{Type: schema.Text, Texts: []string{""}}}).Validate() != nil {
		name = "column_" + name
	}
	return k.im.run.SetAttribute(k.name, name, clip(text, schema.MaxEventBytes))
}

func (k *track) append(row []float64) error {
	k.batch = append(k.batch, row...)
	k.last = append(k.last[:0], row...)
	k.rows++
	if k.next++; len(k.batch) < batchValues {
		return nil
	}
	return k.flush()
}

func (k *track) flush() error {
	if len(k.batch) == 0 {
		return nil
	}
	err := k.stream.AppendRows(k.batch)
	k.batch = k.batch[:0]
	return err
}

// cut keeps the first rows, and records a restart.
func (k *track) cut(rows int64, reason string) (err error) {
	if err := k.flush(); err != nil {
		return err
	}
	if k.stream == nil {
		k.channels = k.im.held.definition(k.name)
		k.stream, err = k.im.run.DefineStream(schema.Stream{Name: k.name, Channels: k.channels})
		if err = k.im.excuseLayout(err); err != nil {
			return err
		}
	}
	if rows < k.rows {
		k.rows, k.next, k.last = rows, rows, nil
	}
	return k.stream.Truncate(rows, reason)
}

// compare checks the table's row against the one that the run has in its place.
func (k *track) compare(t *table) (err error) {
	w := &k.window
	if k.next < w.from || k.next >= w.to {
		w.from, w.to = k.next, min(k.rows, k.next+int64(max(64, 32*batchValues/len(k.channels))))
		if w.columns, err = k.im.held.read(k.name, "", w.from, w.to); err != nil {
			return err
		}
	}
	for i, v := range t.row {
		column, ok := w.columns[t.channels[i].Name]
		if !ok || !isStoredAs(v, column, int(k.next-w.from)) {
			return errDiffers
		}
	}
	for _, c := range t.changed {
		k.texts[c.Name] = c.text
	}
	k.last = append(k.last[:0], t.row...)
	if k.next++; k.next == k.rows {
		w.columns, w.to = nil, 0
	}
	return nil
}

// isStoredAs allows for a layout that narrows the channel's type.
func isStoredAs(v float64, column schema.Column, i int) bool {
	stored := column.Float(i)
	switch {
	case column.Type.IsInteger():
		return math.IsNaN(stored) || math.Abs(stored-v) < 1
	case column.Type == schema.Float32:
		v = float64(float32(v))
	}
	return v == stored || math.IsNaN(v) && math.IsNaN(stored)
}

// rowAt returns a row by its channels' names.
func (k *track) rowAt(i int64) (map[string]float64, error) {
	if len(k.last) > 0 && i == k.next-1 {
		return rowByName(k.channels, k.last), nil
	}
	columns, err := k.im.held.read(k.name, "", i, i+1)
	row := map[string]float64{}
	for name, column := range columns {
		row[name] = column.Float(0)
	}
	return row, err
}

// rowsBefore returns how many rows are left without the last ones, whose key is at or past a value.
func (k *track) rowsBefore(key string, value float64) (int64, error) {
	if slot := indexOf(k.channels, key); k.next == k.rows && len(k.last) > 0 && (slot < 0 || k.last[slot] < value) {
		return k.rows, nil
	}
	for end := k.rows; end > 0; {
		from := max(0, end-16*batchValues)
		columns, err := k.im.held.read(k.name, key, from, end)
		column, ok := columns[key]
		if !ok {
			return end, err
		}
		if column.Type == schema.Float32 {
			value = float64(float32(value))
		}
		for ; end > from; end-- {
			if column.Float(int(end-1-from)) < value {
				return end, nil
			}
		}
	}
	return 0, nil
}

func rowByName(channels []schema.Channel, row []float64) map[string]float64 {
	byName := make(map[string]float64, len(row))
	for i, v := range row {
		byName[channels[i].Name] = v
	}
	return byName
}
