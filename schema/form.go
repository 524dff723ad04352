package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// form is the type and shape that a layout wants of an attribute.
type form struct {
	Type   string `json:"type,omitempty"`   // the name of a Type, or "date"
	Length int    `json:"length,omitempty"` // of an array
}

const dateType = "date"

var dateFormats = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

func (f form) validate() error {
	if f.Type != dateType && new(Type).UnmarshalText([]byte(f.Type)) != nil {
		types := []string{"text", "int32", "int64", "float32", "float64", dateType, "reference"}
		return fmt.Errorf("unknown type %.40q: %s", f.Type, suggest(f.Type, types))
	}
	return nil
}

// convert gives v the form, unless that would change what it says.
func (f form) convert(v Value) (Value, error) {
	if f.Length > 0 {
		if v.Len() != f.Length {
			return v, fmt.Errorf("%s is not an array of %d values", v, f.Length)
		}
		v.Array = true
	}
	if f.Type == dateType {
		for _, text := range v.strings() {
			if !slices.ContainsFunc(dateFormats, func(format string) bool { _, err := time.Parse(format, text); return err == nil }) {
				return v, fmt.Errorf("%.80q is not a date such as 2026-03-01 or 2026-03-01T09:30:00Z", text)
			}
		}
		return v, nil
	}
	var t Type
	if err := t.UnmarshalText([]byte(f.Type)); err != nil || t == 0 {
		return v, err
	}
	return v.as(t)
}

// as converts through decimal text, so that 0.1 is the same number however it came.
func (v Value) as(t Type) (Value, error) {
	converted := Value{Type: t, Array: v.Array}
	switch {
	case v.Type == t:
		return v, nil
	case t == Reference:
		return v, fmt.Errorf("%s is not a reference: use ${axis_reference}", v)
	case t == Text:
		converted.Texts = v.strings()
		return converted, nil
	}
	for _, text := range v.strings() {
		number, ok := parseNumber(strings.TrimSpace(text), t)
		if !ok {
			return v, fmt.Errorf("%s cannot be stored as %v", v, t)
		}
		converted.Numbers = append(converted.Numbers, constant(number).Numbers...)
	}
	return converted, nil
}

func parseNumber(text string, t Type) (any, bool) {
	if !t.IsInteger() {
		x, err := strconv.ParseFloat(text, 8*t.Size())
		if t == Float32 {
			return float32(x), err == nil
		}
		return x, err == nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if x, notFloat := strconv.ParseFloat(text, 64); err != nil && notFloat == nil && x == math.Trunc(x) && math.Abs(x) <= 1<<53 {
		n, err = int64(x), nil
	}
	if t == Int32 {
		return int32(n), err == nil && int64(int32(n)) == n
	}
	return n, err == nil
}

// constant is ValueOf for the types that it cannot refuse.
func constant(v any) Value {
	value, _ := ValueOf(v)
	return value
}

func (v Value) strings() []string {
	if v.Type.Size() == 0 {
		return v.Texts
	}
	column, texts := Column{v.Type, v.Numbers}, make([]string, v.Len())
	for i := range texts {
		if v.Type.IsInteger() {
			n, _ := column.Int(i)
			texts[i] = strconv.FormatInt(n, 10)
		} else {
			texts[i] = strconv.FormatFloat(column.Float(i), 'g', -1, 8*v.Type.Size())
		}
	}
	return texts
}

// String returns the value as a message would quote it, cut short if it is long.
func (v Value) String() string {
	const most = 8
	elements := v.strings()
	elements = slices.Clone(elements[:min(len(elements), most)])
	if v.Type.Size() == 0 {
		for i := range elements {
			elements[i] = fmt.Sprintf("%.80q", elements[i])
		}
	}
	if v.Len() > most {
		elements = append(elements, "...")
	}
	text := strings.Join(elements, ", ")
	if v.Array {
		return "[" + text + "]"
	}
	return text
}

// Equal reports whether two values have the same type, shape and bits.
func (v Value) Equal(w Value) bool {
	return v.Type == w.Type && v.Array == w.Array && slices.Equal(v.Texts, w.Texts) && slices.Equal(v.Numbers, w.Numbers)
}

// concatenate makes one array. Whole numbers among fractions become fractions.
func concatenate(parts []Value) (Value, error) {
	all := Value{Type: Text, Array: true}
	for i, part := range parts {
		if i == 0 || all.Type == Int64 && part.Type == Float64 {
			all.Type = part.Type
		}
	}
	for _, part := range parts {
		if part.Type == Int64 && all.Type == Float64 {
			part, _ = part.as(Float64) // every int64 is in range
		}
		if part.Type != all.Type {
			return Value{}, errors.New("the elements of an array must be all text, all numbers or all references")
		}
		all.Texts, all.Numbers = append(all.Texts, part.Texts...), append(all.Numbers, part.Numbers...)
	}
	return all, nil
}
