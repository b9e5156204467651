package main

import (
	"encoding/json"
	"reflect"

	"piscope/render"
)

// A schema is the part of JSON Schema that the outputs need. Objects stay open
// and strings have no enums, since a later release may add keys and values.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        any                `json:"type,omitempty"` // a name, or a list of them
	Const       string             `json:"const,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Values      *schema            `json:"additionalProperties,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Defs        map[string]*schema `json:"$defs,omitempty"`
}

func (s *schema) orNull() *schema {
	if name, ok := s.Type.(string); ok {
		s.Type = []string{name, "null"}
	}
	if s.Ref != "" {
		return &schema{AnyOf: []*schema{s, {Type: "null"}}}
	}
	return s
}

// A builder makes one file's schema. It panics at a type that it cannot describe.
type builder struct {
	docs  comments
	defs  map[string]*schema
	types map[string]reflect.Type // of defs
}

func newBuilder(docs comments) builder {
	return builder{docs, map[string]*schema{}, map[string]reflect.Type{}}
}

func (b builder) object(t reflect.Type) *schema {
	s := &schema{Type: "object", Description: b.docs.describe(t, ""), Properties: map[string]*schema{}}
	for _, key := range render.JSONKeys(t) {
		value := b.value(key.Field.Type)
		if key.Nullable {
			value = value.orNull()
		}
		value.Description = b.docs.describe(key.Owner, key.Field.Name)
		s.Properties[key.Name] = value
		if !key.Optional {
			s.Required = append(s.Required, key.Name)
		}
	}
	return s
}

// value describes t when it is not null.
func (b builder) value(t reflect.Type) *schema {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[json.RawMessage]():
		return &schema{}
	case t.Kind() == reflect.Pointer:
		return b.value(t.Elem())
	case t.Kind() == reflect.Bool:
		return &schema{Type: "boolean"}
	case t.Kind() == reflect.String:
		return &schema{Type: "string"}
	case zero.CanInt(), zero.CanUint():
		return &schema{Type: "integer"}
	case zero.CanFloat():
		return &schema{Type: "number"}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return &schema{Type: "array", Items: b.value(t.Elem())}
	case t.Kind() == reflect.Func: // an iter.Seq
		return &schema{Type: "array", Items: b.value(t.In(0).In(0))}
	case t.Kind() == reflect.Map:
		values := b.value(t.Elem())
		if t.Elem().Kind() == reflect.Pointer {
			values = values.orNull()
		}
		return &schema{Type: "object", Values: values}
	case t.Kind() == reflect.Struct && t.Name() != "":
		return b.ref(t)
	}
	panic("no schema for " + t.String())
}

func (b builder) ref(t reflect.Type) *schema {
	switch known := b.types[t.Name()]; known {
	case nil:
		b.types[t.Name()] = t // first, as a type may hold itself
		b.defs[t.Name()] = b.object(t)
	case t:
	default:
		panic(known.String() + " and " + t.String() + " have one name")
	}
	return &schema{Ref: "#/$defs/" + t.Name()}
}
