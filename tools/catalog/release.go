package main

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"piscope/internal/catalog"
	"piscope/internal/record"
)

// A release is the catalog of one version of the package.
type release struct {
	models    []model
	generated time.Time // zero in releases without a manifest
}

type model struct {
	ID, Provider, Type string
	Window             float64 `json:"contextWindow"`
	Cost               *cost
	catalog.CacheSpec
}

type cost struct {
	Input, Output, CacheRead, CacheWrite float64
	Tiers                                []record.Tier
}

// readRelease reads the chat models in a package's .tgz.
func readRelease(archive io.Reader) (release, error) {
	var r release
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return r, err
	}
	for files := tar.NewReader(plain); ; {
		file, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return r, err
		}
		data, err := io.ReadAll(files)
		if err == nil {
			err = r.addFile(file.Name, data)
		}
		if err != nil {
			return r, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if len(r.models) == 0 {
		return r, errors.New("no models found: the catalog's layout may have changed")
	}
	return r, nil
}

func (r *release) addFile(name string, data []byte) error {
	const dataDir = "package/dist/providers/data"
	switch {
	case name == dataDir+"/.manifest.json":
		var manifest struct{ GeneratedAt time.Time }
		err := json.Unmarshal(data, &manifest)
		r.generated = manifest.GeneratedAt
		return err
	case path.Dir(name) == dataDir && path.Ext(name) == ".json":
		return r.addJSON(data)
	case name == "package/dist/models.generated.js", strings.HasSuffix(name, ".models.js"):
		return r.addScript(data)
	}
	return nil
}

var (
	exported = regexp.MustCompile(`(?ms)^export const \w+ = (\{$.*?^\});`)
	bareKey  = regexp.MustCompile(`(?m)^(\s*)(\w+):`)
)

// addScript reads the object literals of older releases, which are JSON but for
// bare keys and trailing commas. A script that only imports models adds none.
func (r *release) addScript(script []byte) error {
	for _, match := range exported.FindAllSubmatch(script, -1) {
		if !strings.Contains(string(match[1]), "contextWindow") {
			continue
		}
		data, err := hujson.Standardize(bareKey.ReplaceAll(match[1], []byte(`$1"$2":`)))
		if err == nil {
			err = r.addJSON(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addJSON finds models at any depth, as releases group them in different ways.
func (r *release) addJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	if members["id"] != nil && members["provider"] != nil {
		var m model
		err := json.Unmarshal(data, &m)
		if m.Window > 0 && (m.Type == "" || m.Type == "chat") {
			r.models = append(r.models, m)
		}
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if member := members[key]; member[0] == '{' {
			if err := r.addJSON(member); err != nil {
				return err
			}
		}
	}
	return nil
}
