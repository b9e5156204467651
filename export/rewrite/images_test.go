package rewrite

import (
	"strings"
	"testing"
)

func TestWithoutImageData(t *testing.T) {
	blob := seededBase64(3000)
	// IMAGE is data that goes, and OTHER data that stays.
	for _, shape := range []string{
		`{"content":[{"type":"text","text":"a \" {\\"},{"type":"image","data":"IMAGE"},{"data" : "IMAGE", "type" : "image"}],"data":"OTHER"}`,
		`{"type":"image","source":{"type":"base64","data":"IMAGE"}}`,
		`[{"type":"image_url","image_url":{"url":"DATAURL"}},{"type":"input_image","image_url":"DATAURL"},{"inlineData":{"data":"IMAGE"}}]`,
		`{"type":"custom","data":"OTHER","inner":{"type":"image"}}`,
		`{"type":"image","url":"OTHER"}`,
		`{"text":"{\"type\":\"image\",\"data\":\"OTHER\"}"}`,
		`}{"type":"image","data":"OTHER`,
	} {
		in := strings.NewReplacer("IMAGE", blob, "DATAURL", "data:image/png;base64,"+blob, "OTHER", blob).Replace(shape)
		got := strings.ReplaceAll(string(WithoutImageData([]byte(in))), blob, "OTHER")
		if want := strings.NewReplacer("IMAGE", "[image removed]", "DATAURL", "[image removed]").Replace(shape); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWithoutMiddle(t *testing.T) {
	for in, want := range map[string]string{
		"twelve chars": "twelve chars",
		"ééééééééé" + strings.Repeat("-", 50) + "end": "ééééééééé\n… [50 characters left out] …\nend",
		"start [REDACTED] and so [REDACTED]!":         "start \n… [28 characters left out] …\n!",
	} {
		if got := withoutMiddle(in, 12); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}
