package schema

import (
	"encoding/binary"
	"reflect"
	"strings"
)

// Value is an attribute's value: one element, or a 1-D array of them.
type Value struct {
	Type    Type     `json:"type"`
	Array   bool     `json:"array,omitempty"`
	Texts   []string `json:"texts,omitempty"`   // for Text and Reference
	Numbers []byte   `json:"numbers,omitempty"` // for the others, little-endian
}

// ValueOf converts a string, float64, float32, int64, int32 or int, or a slice
// of one of them.
func ValueOf(v any) (Value, error) {
	var t Type
	switch v := v.(type) {
	case string:
		return Value{Type: Text, Texts: []string{v}}, nil
	case []string:
		return Value{Type: Text, Array: true, Texts: v}, nil
	case int:
		return ValueOf(int64(v))
	case []int:
		wide := make([]int64, len(v))
		for i := range v {
			wide[i] = int64(v[i])
		}
		return ValueOf(wide)
	case float64, []float64:
		t = Float64
	case float32, []float32:
		t = Float32
	case int64, []int64:
		t = Int64
	case int32, []int32:
		t = Int32
	default:
		return Value{}, ErrArgument.Errorf("an attribute cannot be a %T: use text, numbers or a slice of them", v)
	}
	numbers, err := binary.Append(nil, binary.LittleEndian, v)
	return Value{Type: t, Array: reflect.TypeOf(v).Kind() == reflect.Slice, Numbers: numbers}, err
}

// Len returns the number of elements.
func (v Value) Len() int {
	if size := v.Type.Size(); size > 0 {
		return len(v.Numbers) / size
	}
	return len(v.Texts)
}

// Attribute is a named value on the run, a stream or a channel.
type Attribute struct {
	// Target is "" for the run, or a name such as "forces" or "forces/Fx".
	Target string `json:"target,omitempty"`
	Name   string `json:"name"`
	Value  Value  `json:"value"`
}

// Validate checks a producer's attribute.
func (a *Attribute) Validate() error {
	if err := checkAttributeName(a.Name); err != nil {
		return err
	}
	v, size := a.Value, len(a.Value.Numbers)
	for _, text := range v.Texts {
		if size += len(text) + 1; !isText(text) {
			return ErrArgument.Errorf("attribute %q is not UTF-8 text: save the source as UTF-8", a.Name)
		}
	}
	switch width := v.Type.Size(); {
	case size > MaxAttributeBytes+1:
		return ErrLimit.Errorf("attribute %q has %d bytes and the limit is %d: record it as a channel", a.Name, size, MaxAttributeBytes)
	case width == 0 && v.Type != Text, width > 0 && len(v.Numbers)%width != 0, !v.Array && v.Len() != 1:
		return ErrArgument.Errorf("attribute %q must be text, a number or an array of either", a.Name)
	}
	return nil
}

func checkAttributeName(name string) error {
	switch name {
	case "CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST":
		return ErrName.Errorf("HDF5 uses the attribute %q to tie channels to their axis: choose another name", name)
	}
	if strings.HasPrefix(name, "simrec_") {
		return ErrName.Errorf("attributes that start with simrec_ are the recorder's own: choose another name than %q", name)
	}
	// A slash is harmless in an attribute's name.
	return CheckName(strings.ReplaceAll(name, "/", "_"))
}
