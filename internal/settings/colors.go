package settings

import (
	"math"
	"strconv"
	"strings"

	"piscope/internal/record"
)

// parseColor reads a theme name, #rgb, #rrggbb, oklch(L C H) or okhsl(H S L).
// Anything else is no colour.
func parseColor(text string) record.Color {
	if digits, ok := strings.CutPrefix(text, "#"); ok {
		return hexColor(digits)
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

func hexColor(digits string) record.Color {
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	hex, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return record.Color{}
	}
	return record.RGB(uint32(hex))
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

// themeColor is a name's colour in Pi's dark theme. A session does not record
// which theme was in use.
func themeColor(name string) record.Color {
	switch name {
	case "accent", "customMessageLabel", "mdCode", "mdListBullet", "syntaxType":
		return record.RGB(0xa798d7)
	case "border":
		return record.RGB(0x5fa8cc)
	case "borderAccent":
		return record.RGB(0xa08ed5)
	case "borderMuted":
		return record.RGB(0x768186)
	case "success", "mdCodeBlock", "toolDiffAdded", "syntaxNumber":
		return record.RGB(0x68b78d)
	case "error", "toolDiffRemoved":
		return record.RGB(0xea7f81)
	case "warning", "mdHeading", "syntaxFunction":
		return record.RGB(0xcd9a22)
	case "muted", "searchMatchText", "customMessageText", "toolOutput", "mdLinkUrl", "mdCodeBlockBorder",
		"mdQuote", "mdQuoteBorder", "mdHr", "toolDiffContext", "syntaxComment", "syntaxOperator",
		"syntaxPunctuation":
		return record.RGB(0x9da5a9)
	case "dim":
		return record.RGB(0x7e888e)
	case "text", "userMessageText", "toolTitle":
		return record.RGB(0xdee0e1)
	case "thinkingText":
		return record.RGB(0x96a0a4)
	case "selectedBg", "userMessageBg":
		return record.RGB(0x213b49)
	case "scrollbarTrack":
		return record.RGB(0x484e52)
	case "scrollbarThumb":
		return record.RGB(0x97a0a5)
	case "searchMatchBg":
		return record.RGB(0x4e2f1b)
	case "customMessageBg":
		return record.RGB(0x3a3055)
	case "toolPendingBg":
		return record.RGB(0x34383a)
	case "toolSuccessBg":
		return record.RGB(0x254131)
	case "toolErrorBg":
		return record.RGB(0x5b282a)
	case "mdLink", "syntaxKeyword":
		return record.RGB(0x69add0)
	case "syntaxVariable":
		return record.RGB(0x5db3ba)
	case "syntaxString":
		return record.RGB(0xde8d5a)
	case "thinkingOff":
		return record.RGB(0x6c767b)
	case "thinkingMinimal":
		return record.RGB(0x68808d)
	case "thinkingLow":
		return record.RGB(0x5489a4)
	case "thinkingMedium":
		return record.RGB(0x6185cc)
	case "thinkingHigh":
		return record.RGB(0x9776e5)
	case "thinkingXhigh":
		return record.RGB(0xde54c1)
	case "thinkingMax":
		return record.RGB(0xfe5462)
	case "bashMode":
		return record.RGB(0x5eb286)
	}
	return record.Color{}
}
