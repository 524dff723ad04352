package runfile

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"simrec/internal/catalog"
	"simrec/internal/hdf5"
	"simrec/schema"
)

// EventPaths are the datasets of the events: the time, then three of text.
var EventPaths = [...]string{
	catalog.EventsPath + "/time", catalog.EventsPath + "/text", catalog.EventsPath + "/kind", catalog.EventsPath + "/rows",
}

// EventColumns returns events as those datasets hold them.
func EventColumns(events []schema.Event) (times schema.Column, texts [3][]string) {
	times.Type = schema.Float64
	for _, e := range events {
		times.Data = binary.LittleEndian.AppendUint64(times.Data, math.Float64bits(float64(e.Time.UnixMicro())/1e6))
		lengths := make([]string, len(e.Rows))
		for i, rows := range e.Rows {
			lengths[i] = strconv.FormatInt(rows, 10)
		}
		for i, text := range [...]string{e.Text, string(e.Kind), strings.Join(lengths, " ")} {
			texts[i] = append(texts[i], text)
		}
	}
	return times, texts
}

// EventCount returns how many events the file has.
func (f *File) EventCount() int64 { return f.events }

// Events reads the events from from up to to.
func (f *File) Events(from, to int64) ([]schema.Event, error) {
	count := int(min(to, f.events) - from)
	if count <= 0 {
		return nil, nil
	}
	times := schema.Column{Type: schema.Float64, Data: make([]byte, 8*count)}
	var texts [3][]string
	err := hdf5.Each(len(EventPaths), func(i int) error {
		dataset, err := f.HDF5.OpenDataset(EventPaths[i])
		if err != nil {
			return err
		}
		if i == 0 {
			err = dataset.Read(from, times)
		} else {
			texts[i-1], err = dataset.ReadTexts(from, count)
		}
		return errors.Join(err, dataset.Close())
	})
	if err != nil {
		return nil, err
	}
	events := make([]schema.Event, count)
	for i := range events {
		e := &events[i]
		e.Time, e.Text, e.Kind = time.UnixMicro(int64(math.Round(times.Float(i)*1e6))), texts[0][i], schema.EventKind(texts[1][i])
		for field := range strings.FieldsSeq(texts[2][i]) {
			rows, _ := strconv.ParseInt(field, 10, 64)
			e.Rows = append(e.Rows, rows)
		}
	}
	return events, nil
}
