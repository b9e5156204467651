package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"piscope/analyze"
)

// parseAmount reads a finite number from 0, scaled by the suffix that it has.
func parseAmount(text string, suffixes map[string]float64) (float64, bool) {
	scale := 1.0
	for suffix, factor := range suffixes {
		if rest, ok := strings.CutSuffix(strings.ToLower(text), suffix); ok {
			text, scale = rest, factor
			break
		}
	}
	n, err := strconv.ParseFloat(text, 64)
	return n * scale, err == nil && n >= 0 && !math.IsInf(n*scale, 0)
}

// A fraction is a flag's share, written 10% or 0.1.
type fraction float64

// UnmarshalText parses a fraction. It refuses a bare 10, which could mean either.
func (f *fraction) UnmarshalText(text []byte) error {
	n, ok := parseAmount(string(text), map[string]float64{"%": 0.01})
	if !ok || n > 1 && !strings.HasSuffix(string(text), "%") {
		return fmt.Errorf("expected a share such as 10%% or 0.1, not %q", text)
	}
	*f = fraction(n)
	return nil
}

// A tokenCount is a flag's number of tokens, written 200000, 200k or 1.5m.
type tokenCount float64

// UnmarshalText parses a number of tokens.
func (t *tokenCount) UnmarshalText(text []byte) error {
	n, ok := parseAmount(string(text), map[string]float64{"k": 1e3, "m": 1e6})
	if !ok || math.Abs(n-math.Round(n)) > 1e-6 {
		return fmt.Errorf("expected a whole number of tokens such as 5000 or 200k, not %q", text)
	}
	*t = tokenCount(math.Round(n))
	return nil
}

// A windowSize is the --window flag: a number of tokens above 0.
type windowSize int32

// UnmarshalText parses a window.
func (w *windowSize) UnmarshalText(text []byte) error {
	var n tokenCount
	if n.UnmarshalText(text) != nil || n < 1 || n > math.MaxInt32 {
		return fmt.Errorf("expected a number of tokens above 0, such as 128000 or 200k, not %q", text)
	}
	*w = windowSize(n)
	return nil
}

// tokens is 0 without the flag.
func (w *windowSize) tokens() int64 { return int64(analyze.OrZero(w)) }

// A price is a flag's amount in dollars.
type price float64

// UnmarshalText parses a price.
func (p *price) UnmarshalText(text []byte) error {
	n, ok := parseAmount(strings.TrimPrefix(string(text), "$"), nil)
	if !ok {
		return fmt.Errorf("expected dollars such as 0.50, not %q", text)
	}
	*p = price(n)
	return nil
}

// A contextLimit is a number of tokens or a percentage of the window.
type contextLimit struct {
	tokens *tokenCount
	share  *fraction
}

// UnmarshalText parses either form.
func (l *contextLimit) UnmarshalText(text []byte) error {
	if strings.HasSuffix(string(text), "%") {
		l.share = new(fraction)
		return l.share.UnmarshalText(text)
	}
	l.tokens = new(tokenCount)
	return l.tokens.UnmarshalText(text)
}

// given is the value of a flag, or nil without it.
func given[T ~float64 | ~int](flag *T) *float64 {
	if flag == nil {
		return nil
	}
	return new(float64(*flag))
}
