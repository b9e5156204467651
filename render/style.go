package render

import "github.com/fatih/color"

// Tone is the emphasis of a piece of text.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Dim
	Strong
	Good
	Info
	Warn
	Bad
	Accent
)

// Color is an RGB value or an index in the 256-colour palette. The zero Color
// is no colour.
type Color struct {
	mode    colorMode
	r, g, b uint8 // r holds a palette index
}

// colorMode values are the SGR parameters that select them.
type colorMode uint8

const (
	modeRGB     colorMode = 2
	modePalette colorMode = 5
)

// RGB is a 24-bit colour.
func RGB(r, g, b uint8) Color { return Color{mode: modeRGB, r: r, g: g, b: b} }

// Palette is a colour of the terminal's 256-colour palette.
func Palette(n uint8) Color { return Color{mode: modePalette, r: n} }

// style is how a run of text looks on a terminal.
type style struct {
	tone  Tone
	color Color
}

func (c Cell) style() style { return style{c.tone, c.color} }

var toneAttributes = [...]color.Attribute{
	Dim: color.Faint, Strong: color.Bold, Good: color.FgGreen, Info: color.FgBlue,
	Warn: color.FgYellow, Bad: color.FgRed, Accent: color.FgCyan,
}

// Paint wraps text in the tone's escape sequences, whatever the environment says.
func (t Tone) Paint(text string) string { return style{tone: t}.paint(text) }

// paint wraps text in the style's escape sequences, whatever the environment says.
func (s style) paint(text string) string {
	const foreground = 38
	var c *color.Color
	switch k := s.color; {
	case text == "":
		return ""
	case k.mode == modeRGB:
		c = color.RGB(int(k.r), int(k.g), int(k.b))
	case k.mode == modePalette:
		c = color.New(foreground, color.Attribute(modePalette), color.Attribute(k.r))
	case s.tone == Plain || int(s.tone) >= len(toneAttributes):
		return text
	default:
		c = color.New(toneAttributes[s.tone])
	}
	c.EnableColor()
	return c.Sprint(text)
}
