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

// Every analysis may import these.
const shared = "analyze analyze/work analyze/shell tokenize internal/crash internal/record internal/redact "

// mayImport is the rule in docs/architecture.md, by path within the module.
// "analyze/*" stands for each package below analyze.
var mayImport = map[string]string{
	".": "cli internal/temporary",
	"cli": shared + "analyze/* browse query report report/page render export export/rewrite " +
		"internal/store internal/settings internal/scan internal/decode internal/safefile internal/temporary",

	"browse":      "analyze analyze/spend query report render internal/crash internal/record",
	"report/page": shared + "analyze/* query report render export/rewrite export/withdrawn",
	"report":      shared + "analyze/* render",
	"render":      "internal/redact",

	"query": shared + "analyze/* export export/rewrite export/withdrawn render internal/store internal/scan internal/decode internal/safefile",

	"export":           shared + "analyze/* export/rewrite export/withdrawn render internal/scan internal/safefile",
	"export/withdrawn": "export/rewrite internal/scan internal/record internal/redact",
	"export/rewrite":   "internal/decode internal/record internal/redact",

	"analyze/why":      shared + "analyze/review analyze/whatif analyze/carry analyze/cache analyze/calls analyze/branch",
	"analyze/limits":   shared + "analyze/review analyze/carry analyze/cache",
	"analyze/whatif":   shared + "analyze/carry analyze/cache analyze/calls analyze/branch",
	"analyze/check":    shared + "analyze/spend analyze/window analyze/cache analyze/calls analyze/branch",
	"analyze/doctor":   shared + "analyze/limits analyze/review analyze/spend analyze/window analyze/cache analyze/calls analyze/branch",
	"analyze/change":   shared + "analyze/whatif analyze/spend analyze/cache analyze/calls",
	"analyze/agents":   shared + "analyze/spend",
	"analyze/spend":    shared + "analyze/calls analyze/branch",
	"analyze/window":   shared + "analyze/calls analyze/branch",
	"analyze/timeline": shared + "analyze/branch",
	"analyze/search":   shared + "analyze/branch",
	"analyze/status":   shared + "analyze/spend analyze/carry analyze/cache analyze/branch",
	"analyze/turns":    shared + "analyze/branch",
	"analyze/review":   shared + "analyze/shell",
	"analyze/carry":    shared + "analyze/branch",
	"analyze/cache":    shared + "analyze/branch",
	"analyze/calls":    shared + "analyze/branch",
	"analyze/work":     "analyze analyze/branch analyze/shell internal/record internal/redact",
	"analyze/shell":    "",
	"analyze/exported": shared,
	"analyze/secrets":  shared,
	"analyze/branch":   "analyze tokenize internal/record internal/redact",
	"analyze":          "internal/record internal/redact",

	"internal/store":     "internal/settings internal/scan internal/decode internal/crash internal/record internal/temporary",
	"internal/settings":  "internal/scan internal/decode internal/catalog internal/record internal/redact",
	"internal/scan":      "internal/crash internal/decode internal/record",
	"internal/decode":    "internal/record",
	"internal/catalog":   "internal/record",
	"tokenize":           "internal/record",
	"internal/crash":     "",
	"internal/record":    "",
	"internal/redact":    "",
	"internal/safefile":  "internal/temporary",
	"internal/temporary": "",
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
	for dir, names := range binaryImports(t) {
		rule, listed := mayImport[dir]
		if !listed {
			t.Errorf("mayImport has no rule for %s", dir)
		}
		allowed := strings.Fields(rule)
		for _, name := range names {
			own, ours := strings.CutPrefix(name, modulePrefix)
			permitted := slices.Contains(allowed, own) || slices.Contains(allowed, path.Dir(own)+"/*")
			if ours && !permitted {
				t.Errorf("%s imports %s", dir, own)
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
			// These two only parse.
			if name != "net/url" && name != "net/netip" && within(name, "net", "crypto/tls", "log/syslog", "golang.org/x/net") {
				t.Errorf("%s imports %s", dir, name)
			}
		}
	}
}

func TestAnalysesImportNoSystemAccess(t *testing.T) {
	for dir, names := range binaryImports(t) {
		if !within(dir, "analyze", "internal/record", "internal/redact") {
			continue
		}
		for _, name := range names {
			if within(name, "os", "syscall", "io/ioutil", "golang.org/x/sys") {
				t.Errorf("%s imports %s", dir, name)
			}
		}
	}
}
