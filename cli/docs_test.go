package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A docPage is a Markdown file, split into prose and fenced blocks.
type docPage struct {
	name   string // from the root of the repository, with slashes
	path   string
	lines  []string
	prose  []string // lines, with those of blocks blanked
	blocks []docBlock
}

// A docBlock is lines[start:end] of its page, without the fences.
type docBlock struct {
	lang       string
	start, end int
}

func (p docPage) at(index int) string { return fmt.Sprintf("%s:%d", p.name, index+1) }

func readDocPage(t *testing.T, name string) docPage {
	t.Helper()
	p := docPage{name: name, path: filepath.Join(repoRoot(t), name)}
	p.lines = strings.Split(fileText(t, p.path), "\n")
	p.prose = make([]string, len(p.lines))
	var open *docBlock
	for i, line := range p.lines {
		lang, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &docBlock{lang: lang, start: i + 1}
		case fence:
			open.end = i
			p.blocks, open = append(p.blocks, *open), nil
		case open == nil:
			p.prose[i] = line
		}
	}
	if open != nil {
		t.Fatalf("%s: the block is never closed", p.at(open.start-1))
	}
	return p
}

// repoFiles lists the files below dir whose names end in suffix.
func repoFiles(t *testing.T, dir, suffix string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(repoRoot(t)), dir, func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, suffix) {
			names = append(names, name)
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("no %s file in %s (%v)", suffix, dir, err)
	}
	return names
}

func docPages(t *testing.T) (pages []docPage) {
	t.Helper()
	for _, name := range append(repoFiles(t, "docs", ".md"), "README.md", "fixtures/README.md") {
		pages = append(pages, readDocPage(t, name))
	}
	return pages
}

// captures is the first group of each match of pattern in text.
func captures(pattern, text string) (found []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

// anchors are those that GitHub gives the page's headings.
func (p docPage) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range captures(`(?m)^#+ (.+)$`, strings.Join(p.prose, "\n")) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

// links are the page's relative links, with paths from the root of the repository.
func (p docPage) links() (links []string) {
	for _, link := range captures(`\]\(([^):\s]+)\)`, strings.Join(p.prose, "\n")) {
		if strings.HasPrefix(link, "#") {
			link = filepath.Base(p.name) + link
		}
		links = append(links, filepath.ToSlash(filepath.Join(filepath.Dir(p.name), link)))
	}
	return links
}

func TestDocsLinksResolve(t *testing.T) {
	for _, p := range docPages(t) {
		for _, link := range p.links() {
			name, anchor, hasAnchor := strings.Cut(link, "#")
			if _, err := os.Stat(filepath.Join(repoRoot(t), name)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.name, name)
			} else if hasAnchor && !slices.Contains(readDocPage(t, name).anchors(), anchor) {
				t.Errorf("%s links to %s, which has no heading for #%s", p.name, name, anchor)
			}
		}
	}
}

func TestDocsAreListedInTheReadme(t *testing.T) {
	links := readDocPage(t, "README.md").links()
	for _, name := range repoFiles(t, "docs", ".md") {
		if filepath.Dir(name) == "docs" && !slices.Contains(links, name) {
			t.Errorf("README.md does not link to %s", name)
		}
	}
}

func TestDocsListEveryCommand(t *testing.T) {
	listed := captures("(?m)^- \\[`([a-z]+)`\\]\\(", strings.Join(readDocPage(t, "docs/commands.md").prose, "\n"))
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	expectSameNames(t, "docs/commands.md", listed, names)
}

func TestDocsListEveryWarning(t *testing.T) {
	_, section, _ := strings.Cut(strings.Join(readDocPage(t, "docs/input.md").prose, "\n"), "\n## Warnings\n")
	section, _, _ = strings.Cut(section, "\n## ")
	listed := captures("`([a-z-]+)`", strings.Join(captures(`(?m)^\|([^|]+)\|`, section), " "))
	expectSameNames(t, "docs/input.md", listed, warningCodes(t))
}

// warningCodes are the constants of package record, and whatever else the
// source puts in a Code field.
func warningCodes(t *testing.T) []string {
	t.Helper()
	var text strings.Builder
	for _, dir := range []string{"analyze", "cli", "export", "internal", "report"} {
		for _, name := range repoFiles(t, dir, ".go") {
			if !strings.HasSuffix(name, "_test.go") {
				text.WriteString(fileText(t, filepath.Join(repoRoot(t), name)))
			}
		}
	}
	source := text.String()
	codes := captures(`= "([a-z-]+)"`, fileText(t, filepath.Join(repoRoot(t), "internal/record/problem.go")))
	codes = append(codes, captures(`\bCode: +"([a-z-]+)"`, source)...)
	constants := strings.Join(captures(`\bCode: +(?:\w+\.)?([A-Z]\w+)`, source), "|")
	return append(codes, captures(`\b(?:`+constants+`) += "([a-z-]+)"`, source)...)
}

func expectSameNames(t *testing.T, page string, listed, actual []string) {
	t.Helper()
	for _, name := range actual {
		if !slices.Contains(listed, name) {
			t.Errorf("the list in %s lacks %s", page, name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(actual, name) {
			t.Errorf("the list in %s has %s, which is not in the source", page, name)
		}
	}
}

// TestDocsShowRealOutput checks each console block: a line `$ piscope ARGS`,
// then all that it prints. -update rewrites the blocks.
func TestDocsShowRealOutput(t *testing.T) {
	shown := 0
	for _, p := range docPages(t) {
		lines := slices.Clone(p.lines)
		for _, b := range slices.Backward(p.blocks) {
			if b.lang != "console" {
				continue
			}
			shown++
			found := examplesIn(p.at(b.start), strings.TrimPrefix(p.lines[b.start], "$ "))
			if len(found) != 1 || !found[0].runnable() {
				t.Errorf("%s: a console block starts with one piscope command that runs on the fixtures", p.at(b.start))
				continue
			}
			out := found[0].check(t, exampleShell(t))
			printed := strings.Split(strings.TrimSuffix(out.Stdout+out.Stderr, "\n"), "\n")
			if !*updateGolden && !slices.Equal(printed, p.lines[b.start+1:b.end]) {
				t.Errorf("%s: the output differs; `make golden` rewrites it to\n%s", p.at(b.start), strings.Join(printed, "\n"))
			}
			lines = slices.Replace(lines, b.start+1, b.end, printed...)
		}
		if *updateGolden && !slices.Equal(lines, p.lines) {
			putFile(t, p.path, strings.Join(lines, "\n"))
		}
	}
	if shown == 0 {
		t.Error("no page shows any output")
	}
}
