package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The reasons for refusing a path. Test for them with errors.Is.
var (
	ErrExists     = errors.New("the file already exists; use --force to overwrite it")
	ErrOutside    = errors.New("it is outside the current, home and temporary directories; use --allow-outside to write there")
	ErrInput      = errors.New("it is an input of this command; choose another path")
	ErrDirectory  = errors.New("it is a directory; name a file")
	ErrSymlink    = errors.New("it is a symbolic link; name the file itself")
	ErrNotRegular = errors.New("it is not a regular file; choose another path")
)

// Options says where a file may be written.
type Options struct {
	// Force allows replacing a regular file, AllowOutside a path outside Cwd, Home and Temp.
	Force, AllowOutside bool
	// Inputs are files that are never replaced, whatever name they are reached by.
	Inputs []string
	// Stdin, if set, is an input too: a shell may have opened a file as it.
	Stdin *os.File
	// Cwd, Home and Temp are the directories open to writing; an empty Home or
	// Temp opens none. Relative paths start at Cwd, by default the process's own.
	Cwd, Home, Temp string
}

// Check reports why Write would refuse path, without writing anything, so that
// a command can stop before long work.
func Check(path string, o Options) error {
	_, err := o.target(path)
	return failure(path, err)
}

// failure words err for the user, with their path in place of a temporary or resolved one.
func failure(path string, err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case err == nil:
		return nil
	case path == "":
		return err
	case errors.As(err, &pathErr):
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// target checks path and returns it absolute, with links among its parents resolved.
func (o Options) target(path string) (string, error) {
	if path == "" {
		return "", errors.New("the output path is empty")
	}
	cwd, err := filepath.Abs(o.Cwd)
	if err != nil {
		return "", err
	}
	dir, name := filepath.Split(absolute(cwd, path))
	if name == "" || name == "." || name == ".." {
		return "", ErrDirectory
	}
	dir, err = resolve(dir)
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, name)
	// What no flag can help comes first, and --force is not suggested in vain.
	err = o.replaceable(target)
	flagCanHelp := err == nil || errors.Is(err, ErrExists)
	if flagCanHelp && !o.AllowOutside && !within(dir, cwd, o.Home, o.Temp) {
		err = ErrOutside
	}
	return target, err
}

// absolute starts a relative path at cwd. It does not clean the path, because
// link/.. is not the directory that holds link.
func absolute(cwd, path string) string {
	if filepath.IsAbs(path) || cwd == "" {
		return path
	}
	if filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) { // C:file and \file on Windows
		if abs, err := filepath.Abs(path); err == nil {
			return abs
		}
	}
	return cwd + string(filepath.Separator) + path
}

// resolve follows the links in dir, the end of which need not exist.
func resolve(dir string) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	dir = strings.TrimRightFunc(dir, func(c rune) bool { return c == '/' || c == filepath.Separator })
	parent, name := filepath.Split(dir)
	if _, statErr := os.Lstat(dir); statErr == nil {
		return "", fmt.Errorf("%s is a broken symbolic link", dir)
	}
	if parent == "" || name == "" || name == ".." {
		return "", err
	}
	parent, err = resolve(parent)
	return filepath.Join(parent, name), err
}

// within reports whether the resolved dir is one of roots or below one. It
// compares by identity, which holds on file systems that ignore case.
func within(dir string, roots ...string) bool {
	for {
		info, err := os.Stat(dir)
		if err == nil && slices.ContainsFunc(roots, func(root string) bool { return sameFile(info, root) }) {
			return true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return false
		}
		dir = parent
	}
}

func sameFile(info fs.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// replaceable checks what is at target now.
func (o Options) replaceable(target string) error {
	info, err := os.Lstat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return ErrDirectory
	case info.Mode()&fs.ModeSymlink != 0:
		return ErrSymlink
	case !info.Mode().IsRegular():
		return ErrNotRegular
	}
	for _, input := range o.Inputs {
		if input != "" && sameFile(info, absolute(o.Cwd, input)) {
			return ErrInput
		}
	}
	if stdin, err := o.Stdin.Stat(); err == nil && os.SameFile(info, stdin) {
		return ErrInput
	}
	if !o.Force {
		return ErrExists
	}
	return nil
}
