package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lucasb-eyer/go-colorful"

	"piscope/internal/record"
)

// parseColor reads a theme name, #rgb, #rrggbb, oklch(L C H) or okhsl(H S L).
// Anything else is no colour.
func parseColor(text string) record.Color {
	if c, err := colorful.Hex(text); err == nil {
		return rgbColor(c)
	}
	name, rest, _ := strings.Cut(strings.ToLower(text), "(")
	rest, closed := strings.CutSuffix(rest, ")")
	args := strings.Fields(rest)
	if !closed || len(args) != 3 {
		return themeColor(text)
	}
	// A malformed number is NaN, which fails every comparison.
	switch name {
	case "oklch":
		l, c, h := colorFraction(args[0]), colorNumber(args[1]), colorAngle(args[2])
		if l >= 0 && l <= 1 && c >= 0 && !math.IsNaN(h) {
			return okHueAt(h).oklch(l, c)
		}
	case "okhsl":
		h, s, l := colorAngle(args[0]), colorFraction(args[1]), colorFraction(args[2])
		inRange := l >= 0 && l <= 1 && s >= 0 && s <= 1
		if inRange && !math.IsNaN(h) {
			return okHueAt(h).okhsl(s, l)
		}
	}
	return record.Color{}
}

func rgbColor(c colorful.Color) record.Color {
	r, g, b := c.Clamped().RGB255()
	return record.Color{Kind: record.RGBColor, R: r, G: g, B: b}
}

// colorNumber reads a finite decimal number, or gives NaN.
func colorNumber(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.Trim(text, "0123456789+-.e") != "" {
		return math.NaN()
	}
	return n
}

func colorFraction(text string) float64 {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		return colorNumber(percent) / 100
	}
	return colorNumber(text)
}

func colorAngle(text string) float64 {
	return colorNumber(strings.TrimSuffix(text, "deg"))
}

func themeColor(name string) record.Color {
	for _, c := range darkTheme {
		if slices.Contains(strings.Fields(c.names), name) {
			return record.RGB(c.rgb)
		}
	}
	return record.Color{}
}

// darkTheme is Pi's theme of that name. A session does not record which was in use.
var darkTheme = []struct {
	rgb   uint32
	names string
}{
	{0xa798d7, "accent customMessageLabel mdCode mdListBullet syntaxType"},
	{0x5fa8cc, "border"},
	{0xa08ed5, "borderAccent"},
	{0x768186, "borderMuted"},
	{0x68b78d, "success mdCodeBlock toolDiffAdded syntaxNumber"},
	{0xea7f81, "error toolDiffRemoved"},
	{0xcd9a22, "warning mdHeading syntaxFunction"},
	{0x9da5a9, "muted searchMatchText customMessageText toolOutput mdLinkUrl mdCodeBlockBorder mdQuote mdQuoteBorder mdHr toolDiffContext syntaxComment syntaxOperator syntaxPunctuation"},
	{0x7e888e, "dim"},
	{0xdee0e1, "text userMessageText toolTitle"},
	{0x96a0a4, "thinkingText"},
	{0x213b49, "selectedBg userMessageBg"},
	{0x484e52, "scrollbarTrack"},
	{0x97a0a5, "scrollbarThumb"},
	{0x4e2f1b, "searchMatchBg"},
	{0x3a3055, "customMessageBg"},
	{0x34383a, "toolPendingBg"},
	{0x254131, "toolSuccessBg"},
	{0x5b282a, "toolErrorBg"},
	{0x69add0, "mdLink syntaxKeyword"},
	{0x5db3ba, "syntaxVariable"},
	{0xde8d5a, "syntaxString"},
	{0x6c767b, "thinkingOff"},
	{0x68808d, "thinkingMinimal"},
	{0x5489a4, "thinkingLow"},
	{0x6185cc, "thinkingMedium"},
	{0x9776e5, "thinkingHigh"},
	{0xde54c1, "thinkingXhigh"},
	{0xfe5462, "thinkingMax"},
	{0x5eb286, "bashMode"},
}
