// Package conform checks a layout, or a run's file against one.
package conform

import (
	"fmt"
	"math"
	"strings"

	"simrec/internal/hdf5"
	"simrec/internal/runfile"
	"simrec/schema"
)

// Report is what a check found. Notes deserve a look but may be intended.
type Report struct {
	Faults, Notes []string
}

// Layout notes the required attributes that a run started here would lack.
// They are no faults, since the solver or its environment may yet give them.
func Layout(config *schema.Config) Report {
	var report Report
	if err := config.Missing(nil); err != nil {
		report.Notes = append(report.Notes, err.Error())
	}
	report.Notes = append(report.Notes, config.Layout.Unfilled()...)
	return report
}

// Run compares the objects in a published file with what config would give them.
func Run(config *schema.Config, path string) (Report, error) {
	file, err := runfile.Open(path)
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	links, err := file.HDF5.Tree(file.Catalog.Uses)
	if err != nil {
		return Report{}, err
	}
	c := checker{config: *config, file: file.HDF5, kinds: make(map[string]hdf5.Kind, len(links))}
	for _, link := range links {
		c.kinds[link.Path] = link.Kind
	}
	// Host and environment are the run's, not those of whoever checks it.
	c.config.Layout.Captured = file.Catalog.Config.Layout.Captured
	c.facts = schema.Facts{
		Started: file.Catalog.Started, HDF5Version: "0",
		StepSize: func(*schema.Stream) float64 { return math.NaN() },
		Held: func(path, name string) schema.Value {
			v, _, _ := file.HDF5.Attribute(path, name) // a failure is met again when it is checked
			return v
		},
	}

	streams := make([]*schema.Stream, len(file.Catalog.Streams))
	for i, s := range file.Catalog.Streams {
		streams[i] = &s.Stream
		if err := c.checkStream(streams[i]); err != nil {
			return c.Report, err
		}
	}
	objects := schema.Objects(streams)
	err = hdf5.Each(len(objects), func(i int) error { return c.checkAttributes(&objects[i]) })
	for _, rule := range config.Layout.Unused(objects) {
		c.Notes = append(c.Notes, rule+" matches nothing in this run")
	}
	if file.Catalog.State == schema.Running {
		c.Notes = append(c.Notes, "the run has not ended: this is the file as it was last published")
	}
	return c.Report, err
}

type checker struct {
	Report
	config schema.Config
	facts  schema.Facts
	file   *hdf5.File
	kinds  map[string]hdf5.Kind
}

func (c *checker) faultf(path, format string, args ...any) {
	c.Faults = append(c.Faults, path+": "+fmt.Sprintf(format, args...))
}

func (c *checker) checkStream(s *schema.Stream) error {
	wanted, err := c.config.Place(*s)
	if err != nil {
		c.faultf(s.Path, "%v", err)
		wanted = *s
	}
	if wanted.Path != s.Path {
		c.faultf(s.Path, "the layout puts it at %s", wanted.Path)
	}
	return hdf5.Each(len(s.Channels), func(i int) error {
		at, want := s.Channels[i].Path, &wanted.Channels[i]
		if c.kinds[at] != hdf5.KindDataset {
			c.faultf(at, "the file has no such dataset")
			return nil
		}
		if at != want.Path && strings.TrimPrefix(at, s.Path) != strings.TrimPrefix(want.Path, wanted.Path) {
			c.faultf(at, "the layout puts it at %s", want.Path)
		}
		dataset, shape, err := c.file.InspectDataset(at)
		if err != nil {
			return err
		}
		if shape.Type != want.Type {
			c.faultf(at, "stored as %s, not %v", typeName(shape.Type), want.Type)
		}
		if want.ChunkRows != 0 && shape.ChunkRows != want.ChunkRows {
			c.faultf(at, "has chunks of %d rows, not %d", shape.ChunkRows, want.ChunkRows)
		}
		return dataset.Close()
	})
}

func (c *checker) checkAttributes(o *schema.Object) error {
	if _, exists := c.kinds[o.Path]; !exists {
		return nil // reported with its channels
	}
	for _, demand := range c.config.Demands(o, c.facts) {
		held, found, err := c.file.AttributeLike(o.Path, demand.Name, demand.Value)
		if err != nil {
			return err
		}
		if fault := judge(&demand, held, found); fault != "" {
			c.faultf(o.Path, "attribute %s %s", demand.Name, fault)
		}
	}
	return nil
}

func judge(d *schema.Demand, held schema.Value, found bool) string {
	switch {
	case d.Fault != nil && !d.Varies:
		return "cannot take the layout's value: " + d.Fault.Error()
	case !found && (d.Required || d.Value.Type != 0 || d.Default.Type != 0):
		return "is missing"
	case !found:
		return ""
	case held.Type == 0:
		return "is of " + typeName(0)
	case d.Value.Type == 0 && held.Equal(d.Default):
		return ""
	}
	want, err := d.Value, error(nil)
	if want.Type == 0 {
		want, err = d.Fit(held)
	}
	switch {
	case err != nil:
		return "does not fit: " + err.Error()
	case held.Type != want.Type:
		return fmt.Sprintf("is %v, not %v", held.Type, want.Type)
	case !d.Varies && !held.Equal(want):
		return fmt.Sprintf("is %v, not %v", held, want)
	}
	return ""
}

func typeName(t schema.Type) string {
	if t == 0 {
		return "a type that simrec does not write"
	}
	return t.String()
}
