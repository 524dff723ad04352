package writer

import (
	"simrec/internal/catalog"
	"simrec/internal/hdf5"
	"simrec/schema"
)

// attributes is what the next flush has to write of them.
type attributes struct {
	described map[*catalog.Stream]int // channels that have their attributes
	pending   []*schema.Attribute     // the producers', each with its last value
	places    map[[2]string]int       // in pending, by path and name
}

// Attribute notes a producer's attribute, whose Target is a path.
func (f *File) Attribute(a *schema.Attribute) {
	state, key := &f.attributes, [2]string{a.Target, a.Name}
	if i, ok := state.places[key]; ok {
		state.pending[i] = a
		return
	}
	if state.places == nil {
		state.places = map[[2]string]int{}
	}
	state.places[key], state.pending = len(state.pending), append(state.pending, a)
}

// copiedAttributes notes that a rebuilt file has the attributes of the published one.
func (f *File) copiedAttributes() {
	for _, s := range f.catalog.Streams {
		f.attributes.markDescribed(s)
	}
}

func (a *attributes) markDescribed(s *catalog.Stream) {
	if a.described == nil {
		a.described = map[*catalog.Stream]int{}
	}
	a.described[s] = len(s.Channels)
}

// writeAttributes runs at each flush, once all rows are in the file.
func (f *File) writeAttributes() error {
	for _, s := range f.catalog.Streams {
		if err := f.describe(s); err != nil {
			return err
		}
	}
	pending := f.attributes.pending
	f.attributes.pending, f.attributes.places = nil, nil
	return hdf5.Each(len(pending), func(i int) error {
		return f.h5.SetAttribute(pending[i].Target, pending[i].Name, pending[i].Value)
	})
}

func (f *File) describe(s *catalog.Stream) error {
	done := f.attributes.described[s]
	if done == len(s.Channels) {
		return nil
	}
	f.attributes.markDescribed(s)
	axis := s.Channels[0].Path
	err := hdf5.Each(len(s.Channels)-done, func(i int) error {
		channel := s.Channels[done+i]
		for _, text := range [][2]string{{"units", channel.Unit}, {"long_name", channel.Description}} {
			if text[1] != "" {
				if err := f.h5.SetAttribute(channel.Path, text[0], schema.Value{Type: schema.Text, Texts: text[1:]}); err != nil {
					return err
				}
			}
		}
		if done+i == 0 {
			return nil
		}
		return f.h5.AttachScale(channel.Path, axis)
	})
	if err != nil || s.Standalone {
		return err
	}
	var others []string
	for _, channel := range s.Channels[1:] {
		others = append(others, channel.Path)
	}
	return hdf5.Do(func() error { return f.h5.SetScale(axis, others) })
}
