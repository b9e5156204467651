package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"piscope/internal/safefile"
)

// A destination takes the files of an export one after another, and keeps them
// out of sight until commit.
type destination interface {
	begin() error
	io.Writer
	end() error
	// written is where each file can be read before commit.
	written() []string
	commit(ctx context.Context) error
	// abort removes whatever was not committed.
	abort()
}

func (x *exporter) destination(o safefile.Options) destination {
	switch {
	case x.DryRun:
		return nowhere{}
	case len(x.sessions) == 1:
		return &oneFile{path: x.output(), options: o}
	}
	return &manyFiles{root: x.app.store.Abs(x.Output), names: x.names(), options: o}
}

type nowhere struct{}

func (nowhere) begin() error                 { return nil }
func (nowhere) Write(p []byte) (int, error)  { return len(p), nil }
func (nowhere) end() error                   { return nil }
func (nowhere) written() []string            { return nil }
func (nowhere) commit(context.Context) error { return nil }
func (nowhere) abort()                       {}

type oneFile struct {
	*safefile.File
	path    string
	options safefile.Options
}

func (f *oneFile) begin() (err error) {
	f.File, err = safefile.Create(f.path, f.options)
	return err
}

func (f *oneFile) end() error                   { return f.Flush() }
func (f *oneFile) written() []string            { return []string{f.TempPath()} }
func (f *oneFile) commit(context.Context) error { return f.Commit() }
func (f *oneFile) abort()                       { f.Abort() }

// manyFiles builds the whole tree in a hidden folder, with one file open at a
// time, and then moves the files into root.
type manyFiles struct {
	root    string
	names   []string
	options safefile.Options

	stage string
	files []string
	*os.File
}

func (d *manyFiles) begin() (err error) {
	if d.stage == "" {
		// The nearest folder that exists is on the file system of the target.
		near := d.root
		if missing := missingDirs(near); len(missing) > 0 {
			near = filepath.Dir(missing[0])
		}
		if d.stage, err = os.MkdirTemp(near, ".piscope-*.tmp"); err != nil {
			return fmt.Errorf("cannot write in %s: %w", d.root, errors.Unwrap(err))
		}
	}
	path := filepath.Join(d.stage, "new", d.names[len(d.files)])
	d.files = append(d.files, path)
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		d.File, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	return d.failure(err)
}

func (d *manyFiles) Write(p []byte) (int, error) {
	n, err := d.File.Write(p)
	return n, d.failure(err)
}

// failure names the current file as the user would find it, not as it is staged.
func (d *manyFiles) failure(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", filepath.Join(d.root, d.names[len(d.files)-1]), pathErr.Err)
	}
	return err
}

func (d *manyFiles) end() error        { return d.failure(d.Close()) }
func (d *manyFiles) written() []string { return d.files }

func (d *manyFiles) abort() {
	_ = d.Close() // already closed, unless the export stopped short
	if d.stage != "" {
		_ = os.RemoveAll(d.stage)
	}
}

// commit moves every file into place, or puts everything back as it was.
func (d *manyFiles) commit(ctx context.Context) (err error) {
	if err := syncFiles(ctx, d.files); err != nil {
		return err
	}
	var undo []func() error
	for i := 0; i < len(d.files) && err == nil; i++ {
		if err = ctx.Err(); err == nil {
			err = d.publish(i, &undo)
		}
	}
	if err != nil {
		for _, step := range slices.Backward(undo) {
			_ = step() // the first error is the one to tell
		}
	}
	return err
}

// publish moves one file into place, and notes how to undo each step.
func (d *manyFiles) publish(i int, undo *[]func() error) error {
	target := filepath.Join(d.root, d.names[i])
	if err := safefile.Check(target, d.options); err != nil {
		return err
	}
	for _, dir := range missingDirs(filepath.Dir(target)) {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		*undo = append(*undo, func() error { return os.Remove(dir) })
	}
	restore := func() error { return os.Remove(target) }
	if _, err := os.Lstat(target); err == nil {
		old := filepath.Join(d.stage, strconv.Itoa(i))
		// A link keeps the name taken throughout, where the file system has links.
		if os.Link(target, old) != nil {
			if err := os.Rename(target, old); err != nil {
				return err
			}
		}
		restore = func() error { return os.Rename(old, target) }
	}
	*undo = append(*undo, restore)
	return os.Rename(d.files[i], target)
}

// syncFiles makes the files durable, several at once since each waits for the disk.
func syncFiles(ctx context.Context, paths []string) error {
	var group errgroup.Group
	group.SetLimit(16)
	for _, path := range paths {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(file.Sync(), file.Close())
		})
	}
	return group.Wait()
}

// missingDirs lists dir and its parents that do not exist, outermost first.
func missingDirs(dir string) []string {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return nil
	}
	return append(missingDirs(filepath.Dir(dir)), dir)
}
