package render

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A JSONKey is a key of the object that a struct is written as.
type JSONKey struct {
	Name string
	// Field is declared in Owner: the struct itself, or one that it embeds.
	Field reflect.StructField
	Owner reflect.Type
	// Nullable keys may be null, and Optional ones left out.
	Nullable, Optional bool

	nullZero     bool
	belowPointer bool // an embedded one
}

var jsonKeys sync.Map // reflect.Type to []JSONKey

// JSONKeys lists the keys that are written for a struct type, in order. The
// list is shared, and must not be changed.
func JSONKeys(t reflect.Type) []JSONKey {
	cached, _ := jsonKeys.Load(t)
	if keys, ok := cached.([]JSONKey); ok {
		return keys
	}
	all := structKeys(t, nil, false)
	keys := slices.DeleteFunc(slices.Clone(all), func(k JSONKey) bool { return slices.ContainsFunc(all, k.hiddenBy) })
	jsonKeys.Store(t, keys)
	return keys
}

// structKeys flattens embedded structs. reflect.VisibleFields will not do, as it
// hides fields by their Go names.
func structKeys(t reflect.Type, path []int, belowPointer bool) (keys []JSONKey) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		f.Index = slices.Concat(path, f.Index)
		flattened, pointer := f.Anonymous && name == "", f.Type.Kind() == reflect.Pointer
		switch {
		case flattened && pointer:
			keys = append(keys, structKeys(f.Type.Elem(), f.Index, true)...)
		case flattened:
			keys = append(keys, structKeys(f.Type, f.Index, belowPointer)...)
		case f.IsExported() && name != "-":
			nullZero := f.Tag.Get("null") == "zero"
			nullWithParent := belowPointer && f.Type.Kind() != reflect.Slice
			keys = append(keys, JSONKey{
				Name: cmp.Or(name, f.Name), Field: f, Owner: t,
				Nullable: pointer || nullZero || nullWithParent, Optional: strings.Contains(options, "omit"),
				nullZero: nullZero, belowPointer: belowPointer,
			})
		}
	}
	return keys
}

// hiddenBy reports whether a shallower field has the same key.
func (k JSONKey) hiddenBy(other JSONKey) bool {
	return other.Name == k.Name && len(other.Field.Index) < len(k.Field.Index)
}

// needsNull reports whether the key can be null where the library would write
// a zero or leave the key out.
func (k JSONKey) needsNull() bool { return k.nullZero || k.belowPointer }

// valueIn is what to write for the key of struct v: nil for null.
func (k *JSONKey) valueIn(v reflect.Value) (value any, present bool) {
	field, err := v.FieldByIndexErr(k.Field.Index)
	switch missing := err != nil; { // below a nil embedded pointer
	case missing && k.Field.Type.Kind() == reflect.Slice:
		return []struct{}{}, true
	case missing:
		return nil, true
	case k.Optional && field.IsZero():
		return nil, false
	case field.Kind() == reflect.Pointer && field.IsNil(), k.nullZero && field.IsZero():
		return nil, true
	case field.CanAddr():
		return field.Addr().Interface(), true // spares a copy
	default:
		return field.Interface(), true
	}
}
