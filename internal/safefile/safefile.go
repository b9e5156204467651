// Package safefile is the one way piscope writes a file: it appears whole or not
// at all, only its owner can read it, and it never replaces an input.
package safefile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	fileMode   = 0o600
	dirMode    = 0o700
	bufferSize = 64 << 10
)

// File is a buffered writer to a temporary file that Commit moves into place.
// It is not safe for concurrent use.
type File struct {
	path    string // as the user gave it
	target  string // resolved
	options Options
	temp    *os.File
	buf     *bufio.Writer
	made    []string // directories created, outermost first
	done    bool
	link    func(oldname, newname string) error
}

// Write creates path with what fill writes. If fill fails or panics, nothing is
// left behind; its error is returned as it is.
func Write(path string, o Options, fill func(io.Writer) error) error {
	f, err := Create(path, o)
	if err != nil {
		return err
	}
	defer f.Abort()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// Create checks path, makes its missing parents and opens a temporary file
// beside it. The caller must Commit or Abort.
func Create(path string, o Options) (*File, error) {
	target, err := o.target(path)
	if err != nil {
		return nil, failure(path, err)
	}
	f := &File{path: path, target: target, options: o, link: os.Link}
	dir := filepath.Dir(target)
	if err = f.makeDir(dir); err == nil {
		f.temp, err = os.CreateTemp(dir, ".piscope-*.tmp") // with fileMode
	}
	if err != nil {
		f.Abort()
		return nil, failure(path, err)
	}
	f.buf = bufio.NewWriterSize(f.temp, bufferSize)
	return f, nil
}

// makeDir is os.MkdirAll that remembers what it made.
func (f *File) makeDir(dir string) error {
	_, err := os.Stat(dir)
	if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := f.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err = os.Mkdir(dir, dirMode); err == nil {
		f.made = append(f.made, dir)
	} else if !errors.Is(err, fs.ErrExist) { // another writer may be ahead
		return err
	}
	return nil
}

// Write buffers p. After a failed write, Flush and Commit fail too.
func (f *File) Write(p []byte) (int, error) {
	if f.done {
		return 0, failure(f.path, fs.ErrClosed)
	}
	n, err := f.buf.Write(p)
	return n, failure(f.path, err)
}

// Flush makes everything written so far readable at TempPath.
func (f *File) Flush() error {
	if f.done {
		return failure(f.path, fs.ErrClosed)
	}
	return failure(f.path, f.buf.Flush())
}

// TempPath is where the content lies until Commit or Abort.
func (f *File) TempPath() string { return f.temp.Name() }

// Commit syncs the content and moves it into place, after checking again what
// is there. If that fails, nothing is left behind.
func (f *File) Commit() error {
	if f.done {
		return failure(f.path, fs.ErrClosed)
	}
	defer f.Abort()
	for _, step := range []func() error{f.buf.Flush, f.temp.Sync, f.temp.Close, f.publish} {
		if err := step(); err != nil {
			return failure(f.path, err)
		}
	}
	f.done = true
	syncDir(filepath.Dir(f.target))
	for _, dir := range f.made {
		syncDir(filepath.Dir(dir))
	}
	return nil
}

// publish gives the closed temporary file its name.
func (f *File) publish() error {
	if err := f.options.replaceable(f.target); err != nil {
		return err
	}
	if f.options.Force {
		return os.Rename(f.TempPath(), f.target)
	}
	// Unlike a rename, a link fails if the name was taken a moment ago.
	err := f.link(f.TempPath(), f.target)
	if err == nil {
		_ = os.Remove(f.TempPath()) // the result is in place either way
		return nil
	}
	if !errors.Is(err, fs.ErrExist) {
		err = f.claimAndRename()
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrExists
	}
	return err
}

// claimAndRename serves file systems without hard links. It takes the name with
// an empty file, which readers can see for an instant, and replaces that.
func (f *File) claimAndRename() error {
	claim, err := os.OpenFile(f.target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	if err = claim.Close(); err == nil {
		err = os.Rename(f.TempPath(), f.target)
	}
	if err != nil {
		_ = os.Remove(f.target)
	}
	return err
}

// Abort removes the temporary file and the directories made for it, unless they
// hold other files by now. It does nothing after Commit or Abort, so it can be deferred.
func (f *File) Abort() {
	if f == nil || f.done {
		return
	}
	f.done = true
	if f.temp != nil {
		_ = f.temp.Close()
		_ = os.Remove(f.TempPath())
	}
	for _, dir := range slices.Backward(f.made) {
		_ = os.Remove(dir)
	}
}

// syncDir makes a new name durable where the system can: Windows and some
// network file systems cannot sync a directory.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}
