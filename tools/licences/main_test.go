package main

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestEveryModuleNeedsALicence(t *testing.T) {
	text := func(s string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(s)} }
	module := fstest.MapFS{"NOTICE": text("notice"), "license.go": text("package x"), "COPYING": text("\n")}
	if _, err := termsIn(module); !errors.Is(err, errNoLicence) {
		t.Errorf("with no licence: %v", err)
	}
	delete(module, "COPYING")
	module["LICENSE-BSD"], module["LICENSE-MIT"] = text("bsd\n"), text("mit\n")
	if got := must(termsIn(module)); got != "bsd\n\nmit\n\nnotice" {
		t.Errorf("got %q", got)
	}
}

func TestLicencesAreThoseOfWhatIsLinked(t *testing.T) {
	t.Chdir("../..")
	text := string(must(thirdPartyLicences(t.Context())))
	for _, want := range []string{"\nThe Go runtime", "\ngithub.com/alecthomas/kong v", "Alec Thomas", "OpenAI", "models.dev"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if strings.Contains(text, "chromedp") {
		t.Error("a module that only tests import is listed")
	}
}
