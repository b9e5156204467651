// Licences writes, to the file that it is given, the notices that have to go with a
// release. Run it from the root of the repository, as `make dist` does.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Notices for embedded data, whose owners no module's licence names.
var (
	//go:embed notices/vocabularies.txt
	vocabulariesNotice string
	//go:embed notices/models.txt
	modelsNotice string
)

// A component is third-party code in the binary.
type component struct{ name, dir string }

func main() {
	text, err := thirdPartyLicences(context.Background())
	if err == nil {
		err = os.WriteFile(os.Args[1], text, 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "licences:", err)
		os.Exit(1)
	}
}

func thirdPartyLicences(ctx context.Context) ([]byte, error) {
	components, err := linked(ctx)
	if err != nil {
		return nil, err
	}
	text := []byte("piscope includes the following code and data, some of it only on some systems.\n")
	add := func(name, terms string) {
		rule := strings.Repeat("=", 80)
		text = fmt.Appendf(text, "\n%s\n%s\n%s\n\n%s\n", rule, name, rule, strings.TrimSpace(terms))
	}
	for _, c := range components {
		terms, err := termsIn(os.DirFS(c.dir))
		if err != nil {
			return nil, fmt.Errorf("%s, in %s: %w", c.name, c.dir, err)
		}
		add(c.name, terms)
	}
	add("The tiktoken vocabularies", vocabulariesNotice)
	add("The table of models", modelsNotice)
	return text, nil
}

// linked lists Go itself and the modules that the binary imports. go.mod would add those of the tests.
func linked(ctx context.Context) ([]component, error) {
	run := func(system string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system), os.Stderr
		out, err := cmd.Output()
		return string(out), err
	}
	var listed string
	for _, system := range []string{"linux", "darwin", "windows"} {
		modules, err := run(system, "list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{end}}`, ".")
		if err != nil {
			return nil, err
		}
		listed += modules
	}
	toolchain, err := run("", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(strings.TrimSpace(toolchain), "\n")
	components := []component{{"The Go runtime and standard library " + version, root}}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n"))) {
		if name, dir, ok := strings.Cut(line, "\t"); ok {
			components = append(components, component{name, dir})
		}
	}
	return components, nil
}

// termsIn joins the licences at the root of a module and the notices that go
// with them. It fails if there is no licence.
func termsIn(module fs.FS) (string, error) {
	entries, err := fs.ReadDir(module, ".")
	if err != nil {
		return "", err
	}
	var texts []string
	licensed := false
	for _, entry := range entries {
		isLicence := named(entry, "license", "licence", "copying", "unlicense")
		if !isLicence && !named(entry, "notice", "patents") {
			continue
		}
		data, err := fs.ReadFile(module, entry.Name())
		if err != nil {
			return "", err
		}
		text := strings.TrimSpace(string(data))
		texts, licensed = append(texts, text), licensed || isLicence && text != ""
	}
	if !licensed {
		return "", errNoLicence
	}
	return strings.Join(texts, "\n\n"), nil
}

var errNoLicence = errors.New("no licence file")

// named reports whether entry is a document whose name starts with one of stems.
func named(entry fs.DirEntry, stems ...string) bool {
	name := strings.ToLower(entry.Name())
	return !entry.IsDir() && !strings.HasSuffix(name, ".go") &&
		slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(name, stem) })
}
