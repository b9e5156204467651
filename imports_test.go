package main

import (
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const modulePrefix = "piscope/"

// mayImport is the direction of imports in docs/architecture.md, by folder name.
var mayImport = map[string]string{
	".":        "cli",
	"cli":      "branch carry spend calls cache window why check timeline agents report render page analyze store scan decode export rewrite safefile redact tokenize record",
	"report":   "branch carry spend calls cache window why check timeline agents export render analyze redact record",
	"page":     "branch carry spend calls cache window why check timeline agents report render analyze redact record",
	"render":   "redact",
	"analyze":  "tokenize redact record",
	"branch":   "analyze tokenize redact record",
	"carry":    "branch analyze tokenize redact record",
	"spend":    "branch calls analyze tokenize redact record",
	"calls":    "branch analyze tokenize redact record",
	"cache":    "branch analyze tokenize redact record",
	"window":   "branch calls analyze tokenize redact record",
	"why":      "branch cache calls carry analyze tokenize redact record",
	"check":    "branch cache calls spend window analyze tokenize redact record",
	"timeline": "branch analyze tokenize redact record",
	"agents":   "spend analyze tokenize redact record",
	"store":    "scan decode catalog record",
	"scan":     "decode record",
	"export":   "branch carry spend calls cache window why check timeline agents rewrite render analyze scan safefile redact record",
	"rewrite":  "decode redact record",
	"decode":   "record",
	"catalog":  "record",
	"tokenize": "record",
	"record":   "",
	"redact":   "",
	"safefile": "",
}

// binaryImports maps the folder of each of the binary's own packages to what it
// imports on any system, which is why it reads the files and does not ask go list.
func binaryImports(t *testing.T) map[string][]string {
	t.Helper()
	imports := map[string][]string{}
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if _, seen := imports[dir]; seen {
			continue
		}
		imports[dir] = folderImports(t, dir)
		for _, name := range imports[dir] {
			if own, ok := strings.CutPrefix(name, modulePrefix); ok {
				queue = append(queue, own)
			}
		}
	}
	return imports
}

func folderImports(t *testing.T, dir string) (names []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range parsed.Imports {
			name, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestImportsRunOneWay(t *testing.T) {
	imports := binaryImports(t)
	if len(imports) != len(mayImport) {
		t.Errorf("the binary has %d packages, and mayImport lists %d", len(imports), len(mayImport))
	}
	for dir, names := range imports {
		allowed := strings.Fields(mayImport[path.Base(dir)])
		for _, name := range names {
			if strings.HasPrefix(name, modulePrefix) && !slices.Contains(allowed, path.Base(name)) {
				t.Errorf("%s imports %s", dir, name)
			}
		}
	}
}

// within reports whether name is one of the packages, or below one.
func within(name string, packages ...string) bool {
	return slices.ContainsFunc(packages, func(p string) bool { return strings.HasPrefix(name+"/", p+"/") })
}

func TestNoNetworkImports(t *testing.T) {
	for dir, names := range binaryImports(t) {
		for _, name := range names {
			// net/url only parses.
			if name != "net/url" && within(name, "net", "crypto/tls", "log/syslog", "golang.org/x/net") {
				t.Errorf("%s imports %s", dir, name)
			}
		}
	}
}

func TestAnalysesImportNoSystemAccess(t *testing.T) {
	imports := binaryImports(t)
	for _, dir := range []string{"analyze", "internal/record", "internal/redact"} {
		for _, name := range imports[dir] {
			if within(name, "os", "syscall", "io/ioutil") {
				t.Errorf("%s imports %s", dir, name)
			}
		}
	}
}
