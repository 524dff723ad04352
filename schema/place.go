package schema

import "slices"

// Place returns a definition with its paths in the file.
func (c *Config) Place(s Stream) (Stream, error) {
	s.Path = "/" + s.Name
	s.Channels = slices.Clone(s.Channels)
	for i := range s.Channels {
		s.Channels[i].Path = "/" + s.ChannelName(i)
		s.Channels[i].ChunkRows = 0
	}
	return s, nil
}

// Missing lists the required attributes that will be absent. The default
// layout requires none.
func (c *Config) Missing(*Stream) error { return nil }
