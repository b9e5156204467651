package report

import (
	"cmp"

	"piscope/analyze/whatif"
	"piscope/render"
)

// stepProse is a step's text, under a heading that says where it goes.
func stepProse(step whatif.Step) render.Prose {
	file := cmp.Or(step.File, step.Where+" in Pi's agent directory")
	heading := "Merge into " + file
	switch step.Where {
	case whatif.InShell:
		heading = "In your shell's profile"
	case whatif.InExtension:
		heading = "Save as " + file
	}
	if step.Note != "" {
		heading += " (" + step.Note + ")"
	}
	return render.Prose{Heading: heading, Text: step.Text, Code: true}
}
