package export

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/safefile"
	"piscope/internal/scan"
)

// output is the path asked for, with a leading ~ expanded.
func (x *Exporter) output() string {
	if strings.HasPrefix(x.o.Output, "~") {
		return x.env.Abs(x.o.Output)
	}
	return x.o.Output
}

// paths is where each session goes.
func (x *Exporter) paths() []string {
	if len(x.sessions) == 1 {
		return []string{x.output()}
	}
	paths := x.names()
	for i, name := range paths {
		paths[i] = filepath.Join(x.output(), name)
	}
	return paths
}

// place is paths, as a folder and the names below it.
func (x *Exporter) place() (dir string, names []string) {
	if len(x.sessions) > 1 {
		return filepath.Clean(x.output()), x.names()
	}
	dir, name := filepath.Split(x.output())
	return dir, []string{name}
}

// checkOutput refuses a bad path before the work starts.
func (x *Exporter) checkOutput() error {
	if x.o.Output == "" {
		return nil
	}
	if n := len(x.sessions); n > 1 {
		info, err := os.Stat(x.env.Abs(x.o.Output))
		fileName := slices.Contains([]string{".jsonl", ".md", ".markdown"}, strings.ToLower(filepath.Ext(x.o.Output)))
		isFile, wouldBeFile := err == nil && !info.IsDir(), err != nil && fileName
		if isFile || wouldBeFile {
			return fmt.Errorf("%d sessions are selected, so --output must name a directory, not %s", n, x.o.Output)
		}
	}
	for _, path := range x.paths() {
		if err := safefile.Check(path, x.o.Files); err != nil {
			return err
		}
	}
	return nil
}

// names is each session's path below the folder that they all share. Forks and
// sub-agents find their parents by the ends of these paths.
func (x *Exporter) names() []string {
	parts := make([][]string, len(x.sessions))
	shared := 0
	for i, s := range x.sessions {
		parts[i] = strings.Split(record.SlashPath(x.env.Abs(s.File)), "/")
		if s.Joined && s.ID != "" {
			parts[i][len(parts[i])-1] = s.PiName()
		}
		// A sub-agent's file is known by its folders as well as by its name.
		own := len(parts[i]) - 1 - strings.Count(scan.FileKey(s.File), "/")
		if i == 0 || own < shared {
			shared = max(own, 0)
		}
		for !slices.Equal(parts[i][:shared], parts[0][:shared]) {
			shared--
		}
	}
	if x.o.Keep == rewrite.Metadata {
		x.aliasAgents(parts)
	}
	names, taken := make([]string, len(parts)), map[string]bool{}
	for i := range parts {
		// A project's folder is named after its home, which may be on another machine.
		scrub := rewrite.Scrubber("", x.sessions[i:i+1])
		for k, part := range parts[i] {
			parts[i][k] = scrub(part)
		}
		name := x.name(parts[i][shared:])
		// A folder, since a file that is renamed is lost to its forks.
		free := name
		for n := 2; taken[strings.ToLower(free)]; n++ {
			free = path.Join(fmt.Sprintf("copy-%d", n), name)
		}
		taken[strings.ToLower(free)], names[i] = true, filepath.FromSlash(free)
	}
	return names
}

// aliasAgents gives the files and folders of sub-agents the names that metadata has for them.
func (x *Exporter) aliasAgents(paths [][]string) {
	stem := func(parts []string) string {
		stem, _, _ := strings.Cut(strings.Join(parts, "/"), ".jsonl")
		return stem
	}
	agents := map[string]bool{}
	for i, s := range x.sessions {
		if s.Subagent || x.runFiles[scan.FileKey(s.File)] {
			agents[stem(paths[i])] = true
		}
	}
	for _, parts := range paths {
		from := rewrite.AliasFrom(parts)
		for k, part := range slices.Backward(parts) {
			if k >= from || agents[stem(parts[:k+1])] {
				parts[k] = rewrite.Alias(part)
			}
		}
	}
}

// name joins parts without the home directory or a secret, and with the
// extension of the export.
func (x *Exporter) name(parts []string) string {
	name := "/" + strings.Join(parts, "/")
	if home := strings.Trim(record.SlashPath(x.env.Home), "/."); home != "" {
		folder := "/--" + strings.NewReplacer("/", "-", ":", "-").Replace(home) + "-"
		name = strings.NewReplacer("/"+home+"/", "/home/", "/"+path.Base(home)+"/", "/home/", folder, "/--~-").Replace(name)
	}
	name = strings.TrimSuffix(strings.ReplaceAll(x.strict.String(x.redactor.String(name)), ":", ""), ".gz")
	name = strings.TrimSuffix(name, ".zst")
	if ext := path.Ext(name); slices.Contains([]string{".jsonl", ".json", ".html", ".md"}, ext) {
		name = strings.TrimSuffix(name, ext)
	}
	name = cmp.Or(strings.TrimLeft(name, "/"), "session")
	if x.o.As == Markdown {
		return name + ".md"
	}
	return name + ".jsonl"
}
