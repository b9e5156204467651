package decode

import (
	"slices"
	"testing"

	"piscope/internal/record"
)

func TestPathsWithoutDecodingTheText(t *testing.T) {
	for json, want := range map[string][]string{
		`{"edits":[{"oldText":"a","newText":"b"}],"path":"@a\u002eb"}`:    {"a.b"},
		`{"path":"a","edits":[{"path":"b","oldText":"x","newText":"y"}]}`: {"a", "b"},
		`{"edits":[{"path":"b","oldText":"x","newText":"y"}]}`:            {"b"},
		`{"path":"a","edits":"[{\"path\":\"b\"}]"}`:                       {"a", "b"},
		`{"path":"a","edits":[{"rename":"b"}]}`:                           {"a", "b"},
		`{"path":"a","input":"*** Add File: b\n+x"}`:                      {"a", "b"},
		`{"path":"a","oldText":"{\"path\":\"b\"}","newText":""}`:          {"a"},
		`{"path":"a","multi":[{"path":"b"}]}`:                             {"a", "b"},
		`{"file_path":"a","old_string":"path"}`:                           {"a"},
		`{"path":"local://plan.md"}`:                                      nil,
	} {
		if _, args := describeCall("edit", record.JSON{Raw: []byte(json)}, record.Text{}); !slices.Equal(args.Paths(), want) {
			t.Errorf("%s: got %q, want %q", json, args.Paths(), want)
		}
	}
}
