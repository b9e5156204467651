package cli

import (
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"golang.org/x/term"
)

// Env is everything that a run takes from its surroundings.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Cwd, Home      string
	Now            func() time.Time
	Local          *time.Location
	// Width is that of the terminal on Stdout, or 0 if it is not one.
	Width int
	// StderrIsTerminal allows a progress bar, and shorter warnings.
	StderrIsTerminal bool
}

// SystemEnv is the environment of this process.
func SystemEnv() Env {
	// Either can be missing in a container, and a run that names its files needs neither.
	cwd, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	env := Env{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
		Cwd: cwd, Home: home, Now: time.Now, Local: time.Local,
		StderrIsTerminal: term.IsTerminal(int(os.Stderr.Fd())),
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		env.Width = width
		if width <= 0 { // a terminal that does not know its size
			env.Width = 80
		}
	}
	return env
}

// width is the room for a table. COLUMNS sets it for a pipe, such as a pager.
func (env *Env) width() int {
	if columns, err := strconv.Atoi(env.Getenv("COLUMNS")); err == nil && columns > 0 && env.Width == 0 {
		return columns
	}
	return env.Width
}

// releaseVersion is set by the linker in `make dist` and `make npm`.
var releaseVersion string

// version is that of the release, else the one Go derives from the repository.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
