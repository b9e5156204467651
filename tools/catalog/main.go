// Command catalog writes internal/catalog/models.tsv from the model catalogs in
// Pi's npm releases. It needs npm, and runs none of the code it fetches.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"piscope/internal/catalog"
)

// releases lists what is read, oldest first: a later release's figures win.
// A model that came and went between two of these is missing.
var releases = []struct{ name, versions string }{
	{"@mariozechner/pi-ai", "0.5.48 0.7.24 0.10.1 0.12.15 0.22.5 0.30.2 0.37.8 0.45.7 0.50.9 0.52.12 0.55.4 0.58.4 0.63.2 0.67.68 0.70.6 0.73.1"},
	{"@earendil-works/pi-ai", "0.75.5 0.78.1 0.79.10 0.80.10 0.82.1 0.84.4 0.85.1 0.87.1 0.99.1 1.0.3 1.3.0 1.6.1 1.9.1 1.10.0 1.11.0"},
}

const head = `# Written by tools/catalog (make catalog). Do not edit.
# Figures from the catalogs in Pi's npm packages @mariozechner/pi-ai and
# @earendil-works/pi-ai (MIT licence), which draw in part on models.dev.
# Windows are in tokens, prices in dollars per million tokens; - is unknown.
# Newest catalog: %s
# provider/model	window	input	output	cache read	cache write	tiers and caching
`

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: catalog OUTPUT.tsv")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(output string) error {
	var specs []string
	for _, r := range releases {
		for version := range strings.FieldsSeq(r.versions) {
			specs = append(specs, r.name+"@"+version)
		}
	}
	found := make([]release, len(specs))
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(4)
	for i, spec := range specs {
		group.Go(func() (err error) {
			found[i], err = fetch(ctx, spec)
			if err != nil {
				return fmt.Errorf("%s: %w", spec, err)
			}
			log.Printf("%s: %d models", spec, len(found[i].models))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if found[len(found)-1].generated.IsZero() {
		return fmt.Errorf("%s: the catalog has no date", specs[len(specs)-1])
	}
	text, err := table(found)
	if err != nil {
		return err
	}
	return os.WriteFile(output, []byte(text), 0o644)
}

func fetch(ctx context.Context, spec string) (release, error) {
	dir, err := os.MkdirTemp("", "catalog")
	if err != nil {
		return release{}, err
	}
	defer os.RemoveAll(dir)
	npm := exec.CommandContext(ctx, "npm", "pack", "--loglevel=error", "--ignore-scripts", spec)
	npm.Dir, npm.Stderr = dir, os.Stderr
	name, err := npm.Output()
	if err != nil {
		return release{}, fmt.Errorf("npm pack: %w", err)
	}
	archive, err := os.Open(filepath.Join(dir, strings.TrimSpace(string(name))))
	if err != nil {
		return release{}, err
	}
	defer archive.Close()
	return readRelease(archive)
}

// table merges releases, given oldest first, into the text of models.tsv.
func table(all []release) (string, error) {
	newest := make(map[string]model)
	for _, r := range all {
		for _, m := range r.models {
			newest[m.Provider+"/"+m.ID] = m
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, head, all[len(all)-1].generated.Format(time.RFC3339Nano))
	for _, key := range slices.Sorted(maps.Keys(newest)) {
		m := newest[key]
		details := catalog.Details{CacheSpec: m.CacheSpec}
		if m.Cost != nil {
			details.Tiers = m.Cost.Tiers
		}
		text, err := json.Marshal(details)
		if err != nil {
			return "", fmt.Errorf("%s: %w", key, err)
		}
		fmt.Fprintf(&b, "%s\t%d\t%s\t%s\n", key, int64(m.Window), m.Cost.columns(), text)
	}
	return b.String(), nil
}

// columns leaves a router's prices unknown: catalogs give them as negative.
func (c *cost) columns() string {
	if c == nil || min(c.Input, c.Output, c.CacheRead, c.CacheWrite) < 0 {
		return "-\t-\t-\t-"
	}
	var fields []string
	for _, rate := range []float64{c.Input, c.Output, c.CacheRead, c.CacheWrite} {
		// Twelve digits drop the noise of per-token prices multiplied by a million.
		fields = append(fields, strconv.FormatFloat(rate, 'g', 12, 64))
	}
	return strings.Join(fields, "\t")
}
