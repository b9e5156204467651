package settings

import (
	"math"

	"github.com/lucasb-eyer/go-colorful"

	"piscope/internal/record"
)

// An okHue is a unit direction in the a-b plane of Björn Ottosson's Oklab space.
type okHue struct{ a, b float64 }

func okHueAt(degrees float64) okHue {
	b, a := math.Sincos(math.Mod(degrees, 360) * math.Pi / 180)
	return okHue{a, b}
}

// linear is the colour in linear sRGB, whose gamut it may leave.
func (h okHue) linear(l, chroma float64) (r, g, b float64) {
	r, g, b = colorful.XyzToLinearRgb(colorful.OkLabToXyz(l, chroma*h.a, chroma*h.b))
	// The library's two matrices have slightly different whites, which would
	// tint greys and put white itself out of gamut.
	wr, wg, wb := colorful.XyzToLinearRgb(colorful.OkLabToXyz(1, 0, 0))
	return r / wr, g / wg, b / wb
}

func (h okHue) clipped(l, chroma float64) record.Color {
	return rgbColor(colorful.LinearRgb(h.linear(l, chroma)))
}

// largestChroma is the greatest chroma up to limit at which no channel is
// negative or above ceiling.
func (h okHue) largestChroma(l, limit, ceiling float64) float64 {
	fits := func(chroma float64) bool {
		const slack = 1e-7
		r, g, b := h.linear(l, chroma)
		return min(r, g, b) >= -slack && max(r, g, b) <= ceiling+slack
	}
	if fits(limit) {
		return limit
	}
	chroma := 0.0
	for step := limit / 2; step > 1e-9; step /= 2 {
		if fits(chroma + step) {
			chroma += step
		}
	}
	return chroma
}

// oklch keeps hue and lightness, and gives up the chroma that sRGB cannot show.
func (h okHue) oklch(l, chroma float64) record.Color {
	return h.clipped(l, h.largestChroma(l, min(chroma, 1), 1))
}

// okhsl follows Ottosson's definition, whose constants these are, but finds the
// edge of the gamut by search where he approximates it.
func (h okHue) okhsl(saturation, lightness float64) record.Color {
	l := lightness * (lightness + 0.206) / (1.206 / 1.03 * (lightness + 0.03))
	if lightness < 1e-6 || lightness > 1-1e-6 || saturation == 0 {
		return h.clipped(l, 0)
	}
	full := h.largestChroma(l, 1, 1)
	middle := h.middleChroma(l, full)
	slope := 1 / math.Hypot(1/(0.4*l), 1/(0.8*(1-l)))

	// Two rational curves meet at saturation 0.8, where chroma is middle.
	curve := func(t, startSlope, rise float64) float64 {
		return t * startSlope / (1 - t*(1-startSlope/rise))
	}
	if saturation < 0.8 {
		return h.clipped(l, curve(saturation/0.8, 0.8*slope, middle))
	}
	return h.clipped(l, middle+curve((saturation-0.8)/0.2, 0.3125*middle*middle/slope, full-middle))
}

// middleChroma is a smooth stand-in for the gamut's edge, which lies at full.
func (h okHue) middleChroma(l, full float64) float64 {
	// The cusp is the hue's most colourful point; with black and white it spans
	// a triangle close to the gamut.
	steepest := h.largestChroma(1, 1, math.Inf(1))
	r, g, blue := h.linear(1, steepest)
	cusp := 1 / math.Cbrt(max(r, g, blue))
	triangle := steepest * min(l, (1-l)*cusp/(1-cusp))

	a, b := h.a, h.b
	dark := 0.11516993 + 1/(7.4477897+4.1590124*b+
		a*(-2.19557347+1.75198401*b+a*(-2.13704948-10.02301043*b+a*(-4.24894561+5.38770819*b+4.69891013*a))))
	light := 0.11239642 + 1/(1.6132032-0.68124379*b+
		a*(0.40370612+0.90148123*b+a*(-0.27087943+0.6122399*b+a*(0.00299215-0.45399568*b-0.14661872*a))))
	return 0.9 * full / triangle * math.Pow(math.Pow(l*dark, -4)+math.Pow((1-l)*light, -4), -0.25)
}
