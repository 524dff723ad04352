package schema

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
)

const (
	maxRules          = 4096
	maxRuleAttributes = 1024
)

// Layout says where streams go in the file and what attributes it has.
// docs/layouts.md describes the rules.
type Layout struct {
	Rules []rule `json:"rules,omitempty"` // a later one overrides an earlier one
	// Captured has the variables that were read on the producer's side, such as
	// "host" and "env:SLURM_JOB_ID".
	Captured map[string]string `json:"captured,omitempty"`
}

// level is the kind of object that a rule is for.
type level string

const (
	runLevel     level = "run"
	groupLevel   level = "group"
	streamLevel  level = "stream"
	channelLevel level = "channel"
)

// rule is one table of a layout. A zero field says nothing.
type rule struct {
	Level   level  `json:"level"`
	Pattern string `json:"pattern,omitempty"`
	Axis    *bool  `json:"axis,omitempty"` // only for axes, or only for other channels
	Preset  bool   `json:"preset,omitempty"`

	Path        string          `json:"path,omitempty"`
	Signal      string          `json:"signal,omitempty"`
	Unit        string          `json:"unit,omitempty"`
	Description string          `json:"description,omitempty"`
	Type        Type            `json:"type,omitempty"`
	Scale       Scale           `json:"scale,omitempty"`
	ChunkRows   int             `json:"chunk_rows,omitempty"`
	Attributes  []attributeRule `json:"attributes,omitempty"`
}

// attributeRule is what a rule says of one attribute. Texts in Value and
// Default are templates.
type attributeRule struct {
	Name     string      `json:"name"`
	Value    *Value      `json:"value,omitempty"`
	Default  *Value      `json:"default,omitempty"`
	Form     form        `json:"form,omitzero"`
	Required requirement `json:"required,omitempty"`
	Omit     bool        `json:"omit,omitempty"` // forget what earlier rules said
}

type requirement string

const (
	optional       requirement = "no"
	fromLayout     requirement = "yes"
	fromSolverCall requirement = "solver" // only a finished file can be found to lack it
)

func (r *rule) String() string { return fmt.Sprintf("[%s.%q]", r.Level, r.Pattern) }

func (r *rule) applies(o *Object) bool {
	switch {
	case r.Level != o.level:
		return false
	case r.Level == channelLevel:
		return (r.Axis == nil || *r.Axis == o.isAxis()) &&
			(Match(r.Pattern, o.name) || Match(r.Pattern, o.stream.Channels[o.channel].Name))
	default:
		return Match(r.Pattern, o.name)
	}
}

func (l *Layout) rulesFor(o *Object) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		for i := range l.Rules {
			if l.Rules[i].applies(o) && !yield(&l.Rules[i]) {
				return
			}
		}
	}
}

// settings merges what the rules say of an object, but for its path and attributes.
func (l *Layout) settings(o *Object) (merged rule) {
	for r := range l.rulesFor(o) {
		merged.Signal = cmp.Or(r.Signal, merged.Signal)
		merged.Unit = cmp.Or(r.Unit, merged.Unit)
		merged.Description = cmp.Or(r.Description, merged.Description)
		merged.Type = cmp.Or(r.Type, merged.Type)
		merged.Scale = cmp.Or(r.Scale, merged.Scale)
		merged.ChunkRows = cmp.Or(r.ChunkRows, merged.ChunkRows)
	}
	return merged
}

// override merges later into list key by key, so that a plain value keeps the
// type that a preset gave it.
func override(list []attributeRule, later ...attributeRule) []attributeRule {
	for _, a := range later {
		i := slices.IndexFunc(list, func(b attributeRule) bool { return b.Name == a.Name })
		switch {
		case i < 0:
			list = append(list, a)
		case a.Omit:
			list[i] = a
		default:
			b := &list[i]
			b.Value, b.Default, b.Required = cmp.Or(a.Value, b.Value), cmp.Or(a.Default, b.Default), cmp.Or(a.Required, b.Required)
			b.Form = form{cmp.Or(a.Form.Type, b.Form.Type), cmp.Or(a.Form.Length, b.Form.Length)}
		}
	}
	return list
}

// Place returns a definition with its paths in the file, and with the types,
// units, descriptions, scales and chunk sizes that the layout gives it.
func (c *Config) Place(s Stream) (Stream, error) {
	s.Channels = slices.Clone(s.Channels)
	holder := streamObject(&s)
	group, err := c.Layout.locate(&holder, "/", "/"+holder.name)
	if err != nil {
		return s, err
	}
	inherited := c.Layout.settings(&holder)
	for i := range s.Channels {
		o, channel := channelObject(&s, i), &s.Channels[i]
		if channel.Path, err = c.Layout.locate(&o, group, path.Join(group, channel.Name)); err != nil {
			return s, err
		}
		r := c.Layout.settings(&o)
		channel.Type, channel.Scale = cmp.Or(r.Type, channel.Type), cmp.Or(r.Scale, channel.Scale)
		channel.Unit, channel.Description = cmp.Or(r.Unit, channel.Unit), cmp.Or(r.Description, channel.Description)
		channel.ChunkRows = cmp.Or(r.ChunkRows, inherited.ChunkRows)
	}
	if s.Path = group; s.Standalone {
		s.Path = s.Channels[0].Path
	}
	return s, nil
}

// locate returns the path from the last rule whose variables all have values.
func (l *Layout) locate(o *Object, parent, at string) (string, error) {
	var chosen *rule
	for r := range l.rulesFor(o) {
		if text, ok := expandText(r.Path, &scope{Object: o, layout: l}); ok && r.Path != "" {
			chosen, at = r, text
		}
	}
	if chosen == nil {
		return at, nil
	}
	if !path.IsAbs(at) {
		at = strings.TrimSuffix(parent, "/") + "/" + at
	}
	if err := CheckPath(at[1:]); err != nil {
		return "", CodeOf(err).Errorf("the layout's %v gives %q a bad path: %w", chosen, o.name, err)
	}
	return at, nil
}

// Unused names the user's rules that apply to none of the objects.
func (l *Layout) Unused(objects []Object) []string {
	var unused []string
	for _, r := range l.Rules {
		if !r.Preset && !slices.ContainsFunc(objects, func(o Object) bool { return r.applies(&o) }) {
			unused = append(unused, r.String())
		}
	}
	return unused
}

func (l *Layout) validate() error {
	if len(l.Rules) > maxRules {
		return fmt.Errorf("there are %d rules and the limit is %d: use patterns", len(l.Rules), maxRules)
	}
	for name, value := range l.Captured {
		if !isText(value) {
			return fmt.Errorf("${%.80s} is not UTF-8 text", name)
		}
	}
	for _, r := range l.Rules {
		if err := r.validate(); err != nil {
			return fmt.Errorf("%v: %w", &r, err)
		}
	}
	return nil
}

func (r *rule) validate() error {
	if len(r.Pattern) > MaxPathBytes || r.ChunkRows < 0 || r.ChunkRows > MaxChunkRows || len(r.Attributes) > maxRuleAttributes {
		return fmt.Errorf("a rule may have a pattern of %d bytes, chunks of %d rows and %d attributes",
			MaxPathBytes, MaxChunkRows, maxRuleAttributes)
	}
	sample := Channel{Name: "sample", Type: r.Type, Unit: r.Unit, Description: r.Description, Scale: r.Scale}
	err := errors.Join(sample.validate(), checkPathTemplate(r.Path, r.Level))
	for _, a := range r.Attributes {
		err = cmp.Or(err, a.validate(r.Level))
	}
	return err
}

func (a *attributeRule) validate(at level) error {
	err := cmp.Or(checkAttributeName(a.Name), a.Form.validate())
	for _, v := range a.templates() {
		err = cmp.Or(err, (&Attribute{Name: a.Name, Value: *v}).Validate())
		for _, text := range v.Texts {
			err = cmp.Or(err, checkTemplate(text, at))
		}
	}
	return err
}

func (a *attributeRule) templates() []*Value {
	return slices.DeleteFunc([]*Value{a.Value, a.Default}, func(v *Value) bool { return v == nil })
}
