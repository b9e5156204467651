package cli

import (
	"errors"
	"io/fs"
	"os"

	"piscope/internal/store"
)

// sessionVariable names the session of the Pi that runs this command.
const sessionVariable = "PI_SESSION_FILE"

const currentFlag = "--current"

// currentSession is the file that stands in for a missing target, or empty.
func (a *app) currentSession(targets targetFlags, extent store.Extent) (string, error) {
	takesOne := extent == store.Newest || extent == store.OnlyOne
	if targets.chosen() || !takesOne && !a.Current {
		return "", nil
	}
	file := a.env.Getenv(sessionVariable)
	if file == "" && a.Current {
		return "", &store.NotFoundError{Message: "this session of Pi is not saved (" + sessionVariable + " is not set); name a target, or give -A"}
	}
	if _, err := os.Stat(a.Store.Abs(file)); file != "" && errors.Is(err, fs.ErrNotExist) {
		return "", &store.NotFoundError{Message: "Pi has not saved this session yet (" + sessionVariable + " names no file); name a target, or give -A"}
	}
	return file, nil
}

// chosen reports whether the flags choose any files.
func (f targetFlags) chosen() bool { return len(f.Targets) > 0 || f.Workspace != "" || f.AllWorkspaces }
