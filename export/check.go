package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
)

// check reads the uncommitted files back from disk.
func (x *Exporter) check(ctx context.Context, p *pass) error {
	var err error
	if x.o.As == JSONL {
		err = x.compare(ctx, p) // first, since the scan takes the lines for valid JSON
	}
	if err == nil {
		err = x.rescan(ctx, p.out.Staged())
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the export failed its own check, so nothing was written: %w", err)
	}
	return ctx.Err()
}

// compare reads the files as any command would, and expects the input's figures.
func (x *Exporter) compare(ctx context.Context, p *pass) error {
	files, names := make([]*record.Session, len(x.sessions)), x.paths()
	for i, path := range p.out.Staged() {
		files[i] = &record.Session{File: names[i], Path: path, Size: p.sizes[i]}
	}
	for i, err := range scan.ReadHeaders(ctx, files) {
		if err != nil {
			return fmt.Errorf("the export of %s cannot be read: %w", x.sessions[i].File, err)
		}
	}
	scan.Order(slices.Clone(files)) // for the links; the order stays that of the input
	var written figures
	if _, err := x.scan(ctx, files, &written); err != nil {
		return err
	}
	for i, file := range files {
		if file.BrokenLines > 0 {
			return fmt.Errorf("the export of %s has a line that is not JSON", x.sessions[i].File)
		}
	}
	if x.rangeTotal != nil {
		if err := written.spent(*x.rangeTotal); err != nil {
			return err
		}
	}
	return p.figures.compare(&written)
}

// rescan looks for secrets in the files, on every core.
func (x *Exporter) rescan(ctx context.Context, paths []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(x.env.Workers)
	for i, path := range paths {
		err := eachChunk(ctx, path, func(chunk []byte, line int) {
			group.Go(func() error {
				if n, found := x.firstSecret(chunk); found {
					return fmt.Errorf("line %d of the export of %s still holds what looks like a secret", line+n, x.sessions[i].File)
				}
				return nil
			})
		})
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
	}
	return group.Wait()
}

// firstSecret returns how many lines of chunk come before one that masking would change.
func (x *Exporter) firstSecret(chunk []byte) (n int, found bool) {
	text := string(chunk)
	if x.o.As == Markdown {
		for _, secret := range x.redactor.InText(text) {
			value := text[secret.Start:secret.End]
			if value != secret.Replacement && !listedWord(secret.Kind, value) {
				return strings.Count(text[:secret.Start], "\n"), true
			}
		}
		return 0, false
	}
	for line := range strings.Lines(text) {
		composed := x.o.Keep == rewrite.Metadata || strings.HasPrefix(line, `{"tool":"pi-debug-tool"`)
		for _, secret := range x.redactor.InDocument(line) {
			value := line[secret.Start:secret.End]
			excused := composed && listedWord(secret.Kind, value)
			if value != secret.Replacement && !excused {
				return n, true
			}
		}
		n++
	}
	return 0, false
}

// listedWord reports whether a secret is a word or number from the user's list,
// which can also be part of a heading, key or time that the export composes itself.
func listedWord(kind redact.Kind, value string) bool {
	return kind == redact.Literal && !redact.Distinctive(value)
}

// eachChunk hands out a file as runs of whole lines, with the number of the first.
func eachChunk(ctx context.Context, path string, use func(chunk []byte, line int)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r := bufio.NewReader(file)
	for line := 1; ctx.Err() == nil; {
		chunk := make([]byte, batchSize, batchSize+batchSize/8)
		n, err := io.ReadFull(r, chunk)
		chunk = chunk[:n]
		if err == nil {
			var rest []byte
			rest, err = r.ReadBytes('\n')
			chunk = append(chunk, rest...)
		}
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		use(chunk, line)
		if last {
			return nil
		}
		line += bytes.Count(chunk, []byte("\n"))
	}
	return ctx.Err()
}
