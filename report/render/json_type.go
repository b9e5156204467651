package render

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// jsonType is what the encoder needs to know about a type.
type jsonType struct {
	custom bool // it has an encoding of its own
	fields []jsonField
}

type jsonField struct {
	name                        string
	index                       []int
	tagged, omitEmpty, omitZero bool
	nullZero, list              bool
}

var jsonTypes sync.Map // reflect.Type to *jsonType

func typeOf(t reflect.Type) *jsonType {
	cached, _ := jsonTypes.Load(t)
	if jt, ok := cached.(*jsonType); ok {
		return jt
	}
	p := reflect.PointerTo(t)
	jt := &jsonType{custom: t == reflect.TypeFor[json.Number]() ||
		p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[encoding.TextMarshaler]())}
	if t.Kind() == reflect.Struct {
		all := structFields(t, nil, nil)
		for _, f := range all {
			if !slices.ContainsFunc(all, f.hiddenBy) {
				jt.fields = append(jt.fields, f)
			}
		}
	}
	jsonTypes.Store(t, jt)
	return jt
}

// structFields lists t's fields in order, with embedded structs flattened.
func structFields(t reflect.Type, path []int, outer []reflect.Type) []jsonField {
	if slices.Contains(outer, t) {
		return nil
	}
	var fields []jsonField
	for i := range t.NumField() {
		f := t.Field(i)
		tag := f.Tag.Get("json")
		parts := strings.Split(tag, ",")
		index := append(slices.Clone(path), i)
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case tag == "-":
		case f.Anonymous && parts[0] == "" && inner.Kind() == reflect.Struct:
			fields = append(fields, structFields(inner, index, append(outer, t))...)
		case f.IsExported():
			fields = append(fields, jsonField{
				name: cmp.Or(parts[0], f.Name), index: index, tagged: parts[0] != "",
				omitEmpty: slices.Contains(parts[1:], "omitempty"), omitZero: slices.Contains(parts[1:], "omitzero"),
				nullZero: f.Tag.Get("null") == "zero", list: f.Type.Kind() == reflect.Slice && f.Type.Elem().Kind() != reflect.Uint8,
			})
		}
	}
	return fields
}

// hiddenBy applies encoding/json's rule for fields of one name: the shallowest
// wins, then the tagged one, and a tie hides both.
func (f *jsonField) hiddenBy(other jsonField) bool {
	if other.name != f.name || slices.Equal(other.index, f.index) {
		return false
	}
	return len(other.index) < len(f.index) || len(other.index) == len(f.index) && (other.tagged || !f.tagged)
}

// unknown is what stands for the field when its struct is missing: null, or an empty list.
func (f *jsonField) unknown() reflect.Value {
	if f.list {
		return reflect.ValueOf([]struct{}{})
	}
	return reflect.Value{}
}

// A JSONKey is a key of the object that a struct is written as.
type JSONKey struct {
	Name string
	// Field is declared in Owner: the struct itself, or one that it embeds.
	Field reflect.StructField
	Owner reflect.Type
	// Nullable keys may be null, and Optional ones left out.
	Nullable, Optional bool
}

// JSONKeys lists the keys that are written for a struct type, in order.
func JSONKeys(t reflect.Type) []JSONKey {
	var keys []JSONKey
	for _, f := range typeOf(t).fields {
		key := JSONKey{Name: f.name, Field: t.FieldByIndex(f.index), Owner: t, Optional: f.omitEmpty || f.omitZero}
		key.Nullable = f.nullZero || key.Field.Type.Kind() == reflect.Pointer
		for _, i := range f.index[:len(f.index)-1] {
			if key.Owner = key.Owner.Field(i).Type; key.Owner.Kind() == reflect.Pointer {
				key.Owner, key.Nullable = key.Owner.Elem(), key.Nullable || !f.list
			}
		}
		keys = append(keys, key)
	}
	return keys
}

func (f *jsonField) omits(v reflect.Value) bool {
	if f.omitZero {
		if v.IsZero() {
			return true
		}
		if z, ok := reflect.TypeAssert[interface{ IsZero() bool }](v); ok && z.IsZero() {
			return true
		}
	}
	if !f.omitEmpty {
		return false
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	default:
		return v.Kind() != reflect.Struct && v.IsZero()
	}
}
