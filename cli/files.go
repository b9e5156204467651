package cli

import (
	"os"

	"piscope/internal/safefile"
)

// fileOptions says where a command may write. Call it once the input is open,
// so that it knows the files that are never replaced.
func (a *app) fileOptions(force, allowOutside bool) safefile.Options {
	stdin, _ := a.env.Stdin.(*os.File)
	return safefile.Options{
		Force: force, AllowOutside: allowOutside, Inputs: a.Store.Inputs(), Stdin: stdin,
		Cwd: a.env.Cwd, Home: a.env.Home, Temp: os.TempDir(),
	}
}
