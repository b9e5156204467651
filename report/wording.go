package report

import (
	"piscope/analyze/check"
	"piscope/render"
)

// addWording shows how each text among the rows changed.
func addWording(v *render.View, rows []check.Difference) {
	for _, d := range rows {
		if d.Diff != "" {
			v.Add(render.Prose{Heading: d.Name, Text: d.Diff, Code: true, Diff: true})
		}
	}
}
