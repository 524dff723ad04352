package schema

import (
	"errors"
	"slices"
	"time"
)

// ruleReader reads tables such as [channel."forces/F?"], whose key is a pattern.
func (l *Layout) ruleReader(at level) func(node) {
	return func(section node) {
		const hint = `a rule is a table with a pattern in its name, as in [%s."*"]`
		if !section.isTable() {
			section.failf(hint, at)
			return
		}
		for _, n := range section.children() {
			switch {
			case !n.isTable():
				n.failf(hint, at)
			case len(l.Rules) == maxRules:
				n.failf("there are more rules than the limit of %d: use patterns", maxRules)
				return
			default:
				l.readRule(n, at, cleanPath(n.name()))
			}
		}
	}
}

func (l *Layout) readRule(table node, at level, pattern string) {
	r := rule{Level: at, Pattern: pattern, Preset: table.doc.preset}
	known := fields{"attributes": func(n node) {
		for _, child := range n.children() {
			if a, ok := readAttribute(child); ok && child.check(a.validate(at)) && child.check(l.checkForm(&r, a)) {
				r.Attributes = append(r.Attributes, a)
			}
		}
	}}
	// Each key is checked alone, so that a fault has its line.
	text := func(set func(*rule, string)) func(node) {
		return func(n node) {
			alone := rule{Level: at}
			if value, ok := n.text(); ok {
				if set(&alone, value); n.check(alone.validate()) {
					set(&r, value)
				}
			}
		}
	}
	if at == streamLevel || at == channelLevel {
		known["path"] = text(func(r *rule, v string) { r.Path = v })
		known["chunk_rows"] = bounded("", count, &r.ChunkRows, 1, MaxChunkRows).read
	}
	if at == streamLevel {
		known["signal"] = textInto(&r.Signal)
	}
	if at == channelLevel {
		known["axis"] = func(n node) { r.Axis = new(bool); boolInto(r.Axis)(n) }
		known["unit"] = text(func(r *rule, v string) { r.Unit = v })
		known["description"] = text(func(r *rule, v string) { r.Description = v })
		known["scale"] = text(func(r *rule, v string) { r.Scale = Scale(v) })
		known["type"] = func(n node) {
			if name, ok := n.text(); ok && (r.Type.UnmarshalText([]byte(name)) != nil || r.Type.Size() == 0) {
				n.failf("unknown type %.40q: use float64, float32, int64 or int32", name)
				r.Type = 0
			}
		}
	}
	table.read(known)
	table.check(r.validate())
	l.Rules = append(l.Rules, r)
}

// checkForm tries a constant against the type that its own rule gives it, or an
// earlier rule that covers all that this one does. Others are tried at define.
func (l *Layout) checkForm(r *rule, a attributeRule) error {
	var merged []attributeRule
	for _, earlier := range l.Rules {
		if earlier.Level == r.Level && earlier.Axis == nil && Match(earlier.Pattern, r.Pattern) {
			if i := slices.IndexFunc(earlier.Attributes, func(b attributeRule) bool { return b.Name == a.Name }); i >= 0 {
				merged = override(merged, earlier.Attributes[i])
			}
		}
	}
	a.Form = override(merged, a)[0].Form
	return a.resolve(&scope{}).Fault
}

func readAttribute(n node) (attributeRule, bool) {
	a, faults := attributeRule{Name: n.name()}, len(n.doc.faults)
	if !n.isTable() {
		valueInto(&a.Value)(n)
		return a, a.Value != nil
	}
	n.read(fields{
		"value":   valueInto(&a.Value),
		"default": valueInto(&a.Default),
		"type":    textInto(&a.Form.Type),
		"length":  bounded("", count, &a.Form.Length, 1, MaxAttributeBytes).read,
		"omit":    boolInto(&a.Omit),
		"required": func(n node) {
			switch n.value {
			case true:
				a.Required = fromLayout
			case false:
				a.Required = optional
			case string(fromSolverCall):
				a.Required = fromSolverCall
			default:
				n.failf(`expected true, false or "solver"`)
			}
		},
	})
	return a, len(n.doc.faults) == faults
}

func valueInto(target **Value) func(node) {
	return func(n node) {
		if v, err := tomlValue(n.value); n.check(err) {
			*target = &v
		}
	}
}

func tomlValue(value any) (Value, error) {
	switch value := value.(type) {
	case string, int64, float64:
		return ValueOf(value)
	case time.Time:
		return ValueOf(isoDate(value))
	case []any:
		elements := make([]Value, len(value))
		for i := range value {
			var err error
			if elements[i], err = tomlValue(value[i]); err != nil {
				return Value{}, err
			} else if elements[i].Array {
				return Value{}, errors.New("an array cannot hold arrays: write its elements in one list")
			}
		}
		return concatenate(elements)
	case bool:
		return Value{}, errors.New("HDF5 has no true or false: write 1, 0 or text in quotes")
	default:
		return Value{}, errors.New("expected text, a number, a date or an array of them")
	}
}

// isoDate writes no more than the file gave. The library marks what was left
// out by the name of the zone.
func isoDate(t time.Time) string {
	switch t.Location().String() {
	case "date-local":
		return t.Format(time.DateOnly)
	case "time-local":
		return t.Format("15:04:05.999999999")
	case "datetime-local":
		return t.Format("2006-01-02T15:04:05.999999999")
	default:
		return t.Format(time.RFC3339Nano)
	}
}
