package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"
)

func TestCommittedFixturesAreCurrent(t *testing.T) {
	want, fixtures := generate(), os.DirFS("../../fixtures")
	for name, data := range want {
		got, err := fs.ReadFile(fixtures, name)
		if err != nil || !bytes.Equal(got, data) {
			t.Errorf("fixtures/%s is not what the generator writes (error %v); run make fixtures", name, err)
		}
	}
	err := fs.WalkDir(fixtures, "agent", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".jsonl" && want[name] == nil {
			t.Errorf("fixtures/%s is not generated; delete it", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteCreatesEveryFile(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range generate() {
		if got, err := fs.ReadFile(os.DirFS(dir), name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s was not written as generated (error %v)", name, err)
		}
	}
}

func TestOnlyTheDamagedFileHasBadLines(t *testing.T) {
	for name, data := range generate() {
		if path.Ext(name) == ".json" && json.Valid(data) {
			continue
		}
		var got, want []int
		if name == "odd/damaged.jsonl" {
			want = []int{4, 9}
		}
		for i, line := range slices.Collect(bytes.Lines(data)) {
			if !json.Valid(line) {
				got = append(got, i+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: bad lines %v, want %v", name, got, want)
		}
	}
}
