package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

func TestSchemasAreUpToDate(t *testing.T) {
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(root, schemaDir, name))
		if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != string(want) {
			t.Errorf("%s/%s is out of date; `make schema` rewrites it", schemaDir, name)
		}
	}
	stored, err := os.ReadDir(filepath.Join(root, schemaDir))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range stored {
		if files[entry.Name()] == nil {
			t.Errorf("%s/%s belongs to no output", schemaDir, entry.Name())
		}
	}
}

// An output never leaves a key out, so no result may have omitempty or omitzero.
// A golden file is no output: its first version lacks two keys.
func TestEveryKeyIsRequired(t *testing.T) {
	var check func(name string, s *schema)
	check = func(name string, s *schema) {
		keys := len(s.Properties)
		if s.Ref == "envelope.json" {
			keys-- // the envelope requires the schema key
		}
		if len(s.Required) != keys {
			t.Errorf("%s requires %d of its %d keys", name, len(s.Required), keys)
		}
		for _, variant := range s.AnyOf {
			check(name, variant)
		}
		for name, def := range s.Defs {
			check(name, def)
		}
	}
	for name, s := range schemas(nil) {
		if name != "golden" {
			check(name, s)
		}
	}
}
