package report

import (
	"piscope/analyze/whatif"
	"piscope/render"
)

// stepProse is a step's text, under a heading that says where it goes.
func stepProse(step whatif.Step) render.Prose {
	return render.Prose{Heading: step.Heading(), Text: step.Text, Code: true}
}
