package cli

import (
	"os"

	"piscope/internal/safefile"
)

// fileOptions says where a command may write. The files of in, which may be
// nil, are never replaced.
func (a *app) fileOptions(in *input, force, allowOutside bool) safefile.Options {
	o := safefile.Options{Force: force, AllowOutside: allowOutside, Cwd: a.env.Cwd, Home: a.env.Home, Temp: os.TempDir()}
	if in != nil {
		for _, s := range in.Sessions {
			o.Inputs = append(o.Inputs, s.Path)
		}
	}
	return o
}
