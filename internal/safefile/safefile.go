// Package safefile is the one way piscope writes files: they appear whole or not
// at all, only their owner can read them, and they never replace an input.
package safefile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"piscope/internal/temporary"
)

const (
	fileMode   = 0o600
	dirMode    = 0o700
	bufferSize = 64 << 10
)

// Write creates path with what fill writes. If fill fails or panics, nothing is
// left behind; its error is returned as it is.
func Write(path string, o Options, fill func(io.Writer) error) error {
	dir, name := filepath.Split(path)
	b := NewBatch(dir, o)
	defer b.Abort()
	if err := b.Create(name); err != nil {
		return err
	}
	if err := fill(b); err != nil {
		return err
	}
	return b.Commit(context.Background())
}

// A Batch writes files one after another in a hidden folder, and Commit moves
// them all into place. They must be on one file system. It is not safe for
// concurrent use.
type Batch struct {
	options Options
	dir     string   // as the user gave it
	stage   string   // the hidden folder
	names   []string // below dir
	open    *os.File // the last of names, until Flush
	buf     *bufio.Writer
	undo    []func() error  // one for each step that Commit has taken
	changed map[string]bool // the folders in which it has put a name
	link    func(oldname, newname string) error
}

// NewBatch returns an empty batch of files below dir, which need not exist. The
// caller must Commit or Abort.
func NewBatch(dir string, o Options) *Batch {
	if _, last := filepath.Split(dir); last != "" {
		dir += string(filepath.Separator) // Join would clean it, and link/.. is not the folder that holds link
	}
	return &Batch{options: o, dir: dir, buf: bufio.NewWriterSize(nil, bufferSize), changed: map[string]bool{}, link: os.Link}
}

// Create ends the current file and starts the next.
func (b *Batch) Create(name string) (err error) {
	path := b.dir + name
	if err := b.Flush(); err != nil {
		return err
	}
	defer temporary.Hold()()
	if b.stage == "" {
		if err := b.makeStage(path); err != nil {
			return failure(path, err)
		}
	}
	b.names = append(b.names, name)
	staged := b.staged(len(b.names) - 1)
	if err := os.MkdirAll(filepath.Dir(staged), dirMode); err != nil {
		return failure(path, err)
	}
	b.open, err = os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return failure(path, err)
	}
	b.buf.Reset(b.open)
	return nil
}

// makeStage uses the nearest folder that exists, which is on path's file system.
func (b *Batch) makeStage(path string) error {
	near, err := b.options.target(path)
	if err != nil {
		return err
	}
	if missing := missingDirs(filepath.Dir(near)); len(missing) > 0 {
		near = missing[0]
	}
	b.stage, err = os.MkdirTemp(filepath.Dir(near), ".piscope-*.tmp") // with dirMode
	if err == nil {
		temporary.Add(b.stage)
	}
	return err
}

func (b *Batch) staged(i int) string { return filepath.Join(b.stage, "new", b.names[i]) }
func (b *Batch) path(i int) string   { return b.dir + b.names[i] }

// Staged is where each file can be read between Flush and Commit. It ends in the
// file's name, so files that refer to each other by name still do.
func (b *Batch) Staged() []string {
	staged := make([]string, len(b.names))
	for i := range staged {
		staged[i] = b.staged(i)
	}
	return staged
}

// Write adds to the current file. After a failed write, Flush and Commit fail too.
func (b *Batch) Write(p []byte) (int, error) {
	if b.open == nil {
		return 0, fs.ErrClosed
	}
	n, err := b.buf.Write(p)
	return n, failure(b.path(len(b.names)-1), err)
}

// Flush ends the current file, if there is one.
func (b *Batch) Flush() error {
	if b.open == nil {
		return nil
	}
	err := b.buf.Flush()
	if err == nil {
		err = b.open.Close()
	}
	if err == nil { // otherwise it stays, so that the next Flush fails as well
		b.open = nil
	}
	return failure(b.path(len(b.names)-1), err)
}

// Commit checks each path and moves its file into place. If that fails for one,
// everything is put back as it was.
func (b *Batch) Commit(ctx context.Context) error {
	defer b.Abort()
	if err := b.Flush(); err != nil {
		return err
	}
	if err := b.sync(ctx); err != nil {
		return err
	}
	// The hidden folder will hold the files that are replaced, until all is done or undone.
	defer temporary.Hold()()
	defer b.Abort()
	for i := range b.names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := b.publish(i); err != nil {
			return failure(b.path(i), err)
		}
	}
	b.undo = nil
	for dir := range b.changed {
		_ = syncPath(dir, os.O_RDONLY) // Windows and some network file systems cannot
	}
	return nil
}

// Abort removes whatever was not committed, so it can be deferred.
func (b *Batch) Abort() {
	_ = b.open.Close() // nil, unless the writing stopped short
	for _, step := range slices.Backward(b.undo) {
		_ = step() // the error that led here is the one to tell
	}
	_ = temporary.Remove(b.stage)
	b.open, b.undo, b.stage = nil, nil, ""
}

// sync makes the files durable, several at once since each waits for the disk.
func (b *Batch) sync(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(16)
	for i := range b.names {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return failure(b.path(i), syncPath(b.staged(i), os.O_WRONLY))
		})
	}
	return group.Wait()
}

func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// publish moves one file into place, and notes how to undo each step.
func (b *Batch) publish(i int) error {
	target, err := b.options.target(b.path(i))
	if err != nil {
		return err
	}
	for _, dir := range missingDirs(filepath.Dir(target)) {
		if err := os.Mkdir(dir, dirMode); err == nil {
			b.made(dir)
		} else if !errors.Is(err, fs.ErrExist) { // another writer may be ahead
			return err
		}
	}
	err = b.claim(b.staged(i), target)
	switch {
	case !errors.Is(err, fs.ErrExist):
		return err
	case !b.options.Force:
		return ErrExists
	}
	return b.replace(i, target)
}

func (b *Batch) made(path string) {
	b.changed[filepath.Dir(path)] = true
	b.undo = append(b.undo, func() error { return os.Remove(path) })
}

// claim gives a file a name that is free. Unlike a rename, it fails if the name
// was taken a moment ago.
func (b *Batch) claim(staged, target string) error {
	if b.link(staged, target) == nil {
		b.made(target)
		return nil
	}
	// Without hard links an empty file takes the name, which readers can see for an instant.
	empty, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	b.made(target)
	if err := empty.Close(); err != nil {
		return err
	}
	return os.Rename(staged, target)
}

// replace keeps the old file for as long as a later one can fail.
func (b *Batch) replace(i int, target string) error {
	if i < len(b.names)-1 {
		old := filepath.Join(b.stage, strconv.Itoa(i))
		// A link keeps the name taken throughout, where the file system has links.
		if b.link(target, old) != nil {
			if err := os.Rename(target, old); err != nil {
				return err
			}
		}
		b.undo = append(b.undo, func() error { return os.Rename(old, target) })
	}
	b.changed[filepath.Dir(target)] = true
	return os.Rename(b.staged(i), target)
}

// missingDirs lists dir and its parents that do not exist, outermost first.
func missingDirs(dir string) []string {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return nil
	}
	return append(missingDirs(filepath.Dir(dir)), dir)
}
