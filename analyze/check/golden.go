package check

import (
	"maps"
	"slices"
	"strings"

	"piscope/internal/record"
)

// HasFigures reports whether a golden file of the part would hold anything known.
func HasFigures(measures []Measure, part string) bool {
	return slices.ContainsFunc(measures, func(m Measure) bool { return m.Part == part && !m.Local && m.Value != nil })
}

// UpdateGolden replaces some parts of a golden file and keeps the others. It
// leaves out a part with no figures.
func UpdateGolden(stored record.Golden, measures []Measure, parts []string) record.Golden {
	g := record.Golden{Format: record.GoldenFormat, Version: record.GoldenOfFigures, Parts: make(map[string]map[string]*float64), Wording: stored.Wording}
	g.Selection = stored.Selection
	maps.Copy(g.Parts, stored.Parts)
	for _, part := range parts {
		figures, texts := make(map[string]*float64), make(map[string][]string)
		for _, m := range measures {
			if m.Part == part && !m.Local {
				figures[m.Name], texts[m.Name] = m.Value, strings.Split(m.Text, "\n")
			}
		}
		switch {
		case part == WordingPart:
			g.Wording = texts
		case HasFigures(measures, part):
			g.Parts[part] = figures
		default:
			delete(g.Parts, part)
		}
	}
	switch {
	case len(g.Wording) > 0 && (slices.Contains(parts, WordingPart) || stored.Version == record.GoldenVersion):
		g.Version = record.GoldenVersion
	case len(g.Wording) > 0 || g.Selection != nil:
		g.Version = record.GoldenOfAnyPath
	}
	return g
}

// StoredParts names the parts of a golden file.
func StoredParts(g record.Golden) []string {
	parts := slices.Collect(maps.Keys(g.Parts))
	if len(g.Wording) > 0 {
		parts = append(parts, WordingPart)
	}
	return parts
}

// StoredMeasures lists some parts of a golden file.
func StoredMeasures(g record.Golden, parts []string) (stored []Measure) {
	for _, part := range parts {
		unit := InCount // a golden file has no units; this one is for what was removed
		if part == "spend" || part == "context" || part == "prompt" {
			unit = InTokens
		}
		for _, name := range slices.Sorted(maps.Keys(g.Parts[part])) {
			stored = append(stored, Measure{Part: part, Name: name, Unit: unit, Value: g.Parts[part][name]})
		}
	}
	if slices.Contains(parts, WordingPart) {
		for _, name := range slices.Sorted(maps.Keys(g.Wording)) {
			stored = append(stored, textMeasure(name, strings.Join(g.Wording[name], "\n")))
		}
	}
	return stored
}

// CompareGolden compares some parts of a profile with those of a golden file.
func CompareGolden(g record.Golden, measures []Measure, parts []string, tolerance float64) []Difference {
	current := slices.DeleteFunc(slices.Clone(measures), func(m Measure) bool { return m.Local || !slices.Contains(parts, m.Part) })
	return Compare(StoredMeasures(g, parts), current, tolerance)
}
