package hdf5

// #include "binding.h"
import "C"

import (
	"slices"

	"simrec/schema"
)

// AttributeLike is [File.Attribute], but quick if the attribute has the references
// in likely: to name a reference's target, libhdf5 searches the whole file.
func (f *File) AttributeLike(path, name string, likely schema.Value) (schema.Value, bool, error) {
	if likely.Type != schema.Reference {
		return f.Attribute(path, name)
	}
	wanted, err := f.references(likely.Texts)
	if err != nil {
		return f.Attribute(path, name)
	}
	var stored []C.hobj_ref_t
	found, err := f.readAttribute(path, name, func(id C.hid_t, shape C.h5_shape) C.int {
		if schema.Type(shape._type) != schema.Reference || (shape.rank > 0) != likely.Array || int(shape.length) != len(wanted) {
			return 0
		}
		stored = make([]C.hobj_ref_t, len(wanted))
		return C.h5_read_attribute(id, shape._type, pointer(stored))
	})
	if found && err == nil && slices.Equal(stored, wanted) {
		return likely, true, nil
	}
	return f.Attribute(path, name)
}
