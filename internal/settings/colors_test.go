package settings

import (
	"testing"

	"piscope/internal/record"
)

func TestParseColor(t *testing.T) {
	// The functions' and names' values are what Pi 1.10.0 gives for the same text.
	for text, hex := range map[string]uint32{
		"#1aF": 0x11aaff, "#00Ff7f": 0x00ff7f, "#000": 0,
		"accent": 0xa798d7, "syntaxString": 0xde8d5a, "bashMode": 0x5eb286,
		"oklch(0.7 0.1 200)":     0x40b1b7,
		"OKLCH( 62% .2 -30deg )": 0xc54ebe,
		"oklch(100% 0.3 150)":    0xffffff,
		"oklch(0.6 0.4 30)":      0xee1300,
		"okhsl(250 60% 55%)":     0x4e88c2,
		"okhsl(20deg 0.9 0.6)":   0xf24e5c,
		"okhsl(0 0 0.5)":         0x777777,
		"okhsl(140 1 1)":         0xffffff,
	} {
		want := record.Color{Kind: record.RGBColor, R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex)}
		if got := parseColor(text); got != want {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestParseColorRejects(t *testing.T) {
	for _, text := range []string{
		"", "13", "red", "Accent", "#12", "#1234", "#ggg", "#+12345", " #123", "rgb(1 2 3)",
		"oklch(1.1 0 0)", "oklch(0.5 -1 0)", "oklch(0.5 10% 0)", "oklch(0.5, 0.1, 0)", "oklch(0.5 0.1 0 / 1)",
		"oklch(0.5 inf 0)", "oklch(0.5 0.1 1e999)", "oklch(0x1p-1 0 0)", "okhsl(0 101% 0)", "okhsl(nan 0 0)", "okhsl(0 0 0",
	} {
		if got := parseColor(text); got != (record.Color{}) {
			t.Errorf("%q = %v, want no colour", text, got)
		}
	}
}
