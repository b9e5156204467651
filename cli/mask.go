package cli

import (
	"slices"

	"piscope/internal/redact"
)

// maskFlags belong to the commands that write a file to share.
type maskFlags struct {
	Mask []string `enum:"random,personal" placeholder:"WHAT" help:"Also mask random (long random-looking strings) or personal (user names, e-mail and IP addresses). Repeat it or use a comma for both."`
}

func (f maskFlags) masks() redact.Masks {
	return redact.Masks{Random: slices.Contains(f.Mask, "random"), Personal: slices.Contains(f.Mask, "personal")}
}

// learnStrict teaches the stricter masks from the input. It returns nil if none is asked for.
func (f maskFlags) learnStrict(in *input) (*redact.Strict, error) {
	x := in.app.newExporter(in.Sessions)
	err := x.Survey(in.app.ctx, f.masks())
	return x.Strict(), err
}
