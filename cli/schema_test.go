package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemaSet holds the compiled files of docs/schema, by name.
type schemaSet map[string]*jsonschema.Schema

// loadSchemas compiles the published schemas. Strict ones refuse keys that they do not list.
func loadSchemas(t *testing.T, strict bool) schemaSet {
	t.Helper()
	files, err := filepath.Glob("../docs/schema/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no schemas (%v)", err)
	}
	const base = "mem:///"
	compiler := jsonschema.NewCompiler()
	for _, file := range files {
		root := decodeJSON[map[string]any](t, fileText(t, file))
		if strict {
			closeObjects(root, filepath.Base(file) != "envelope.json")
		}
		if err := compiler.AddResource(base+filepath.Base(file), root); err != nil {
			t.Fatal(err)
		}
	}
	set := schemaSet{}
	for _, file := range files {
		name := filepath.Base(file)
		set[strings.TrimSuffix(name, ".json")], err = compiler.Compile(base + name)
		if err != nil {
			t.Fatal(err)
		}
	}
	return set
}

func closeObjects(root map[string]any, rootToo bool) {
	if rootToo {
		root["unevaluatedProperties"] = false
	}
	defs, _ := root["$defs"].(map[string]any)
	for _, def := range defs {
		def.(map[string]any)["additionalProperties"] = false
	}
}

func (set schemaSet) check(t *testing.T, where, name, text string) {
	t.Helper()
	if set[name] == nil {
		t.Errorf("%s: docs/schema has no %s.json; add it in tools/schema", where, name)
	} else if err := set[name].Validate(decodeJSON[any](t, text)); err != nil {
		t.Errorf("%s: %v", where, err)
	}
}

// checkOutput validates what a command line printed. It returns the schema's
// name, or "" if the output is not piscope's own JSON.
func (set schemaSet) checkOutput(t *testing.T, where string, args []string, stdout string) string {
	t.Helper()
	has := func(words ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, strings.TrimPrefix(arg, "--format=")) })
	}
	if stdout == "" || !has("--json", "json", "jsonl") || has("--event", "--help") {
		return ""
	}
	name, objects := args[0], slices.Collect(strings.Lines(stdout))
	switch {
	case name == "facts":
		name += "-" + args[1]
	case name == "timeline" && has("jsonl"):
		name += "-event"
	case strings.HasPrefix(name, "-"):
		name, objects = defaultCommand, []string{stdout}
	default:
		objects = []string{stdout}
	}
	for _, object := range objects {
		set.check(t, where, name, object)
	}
	return name
}

func goldenRun(t *testing.T, file string) (args []string, stdout string) {
	line, rest, _ := strings.Cut(fileText(t, file), "\n--- stdout\n")
	words, _ := splitCommandLine(line)
	stdout, _, _ = strings.Cut(rest, "--- stderr\n")
	return words[2:], stdout
}

func TestSchemaFitsGoldens(t *testing.T) {
	set := loadSchemas(t, true)
	files, err := filepath.Glob("../golden/*/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, file := range files {
		args, stdout := goldenRun(t, file)
		seen[set.checkOutput(t, file, args, stdout)] = true
	}
	want := []string{"facts-requests", "facts-calls", "facts-sessions", "timeline-event"}
	for _, c := range commands() {
		// facts has its tables instead. report writes a file, which a golden case
		// cannot, so TestSchemaFitsSavedFiles runs it. completion prints a script, and browse a screen.
		if !slices.Contains([]string{"facts", "report", "completion", "browse"}, c.name) {
			want = append(want, c.name)
		}
	}
	for _, name := range want {
		if !seen[name] {
			t.Errorf("golden/ has no JSON case for %s", name)
		}
	}
}

func TestSchemaFitsSavedFiles(t *testing.T) {
	set, sh := loadSchemas(t, true), demoShell(t)
	dir := t.TempDir()
	page, evidence, golden := filepath.Join(dir, "report.html"), filepath.Join(dir, "evidence.json"), filepath.Join(dir, "golden.json")
	for _, args := range [][]string{
		{"report", "fixtures/session.jsonl", "--output", page},
		{"retros", "-A", "--output", evidence},
		{"check", "fixtures/session.jsonl", "--update", "--golden", golden},
		{"export", "fixtures/session.jsonl", "--output", filepath.Join(dir, "export.jsonl")},
	} {
		set.check(t, args[0], args[0], sh.ok(t, append(args, "--allow-outside", "--json")...).Stdout)
	}
	set.check(t, evidence, "retros-evidence", fileText(t, evidence))
	set.check(t, golden, "golden", fileText(t, golden))
}

// Traces and damaged files are where most figures are unknown.
func TestSchemaFitsEveryFormat(t *testing.T) {
	set, sh := loadSchemas(t, true), demoShell(t)
	traces, _ := filepath.Glob(filepath.Join(sh.Cwd, "fixtures/traces/*.*"))
	odd, _ := filepath.Glob(filepath.Join(sh.Cwd, "fixtures/odd/*.jsonl"))
	for _, line := range []string{
		"stats", "sessions", "tree", "usage", "why", "context --all", "resources", "cache", "tools --errors", "mcp --calls",
		"doctor", "review", "review -A", "limits", "timeline", "events --detail", "retros", "check --max-cost 1", "facts requests", "facts calls", "facts sessions",
	} {
		checked := 0
		for _, file := range slices.Concat(traces, odd) {
			args := append(strings.Fields(line), file, "--json")
			if set.checkOutput(t, strings.Join(args, " "), args, sh.run(t, args...).Stdout) != "" {
				checked++
			}
		}
		if checked == 0 {
			t.Errorf("%s printed nothing for any file", line)
		}
	}
}

func TestSchemaCatchesFaults(t *testing.T) {
	strict, published := loadSchemas(t, true)["stats"], loadSchemas(t, false)["stats"]
	_, good := goldenRun(t, "../golden/stats/json.txt")
	type object = map[string]any
	tokens := func(doc object) object { return doc["tokens"].(object) }
	for name, c := range map[string]struct {
		change            func(object)
		strict, published bool // whether each accepts it
	}{
		"no change":            {func(object) {}, true, true},
		"new key":              {func(doc object) { doc["later"] = 1 }, false, true},
		"new nested key":       {func(doc object) { tokens(doc)["later"] = 1 }, false, true},
		"missing key":          {change: func(doc object) { delete(doc, "cost") }},
		"missing nested key":   {change: func(doc object) { delete(tokens(doc), "total") }},
		"missing envelope key": {change: func(doc object) { delete(doc, "warnings") }},
		"string for a number":  {change: func(doc object) { doc["cost"] = "1" }},
		"fraction of a token":  {change: func(doc object) { tokens(doc)["total"] = 1.5 }},
		"null list":            {change: func(doc object) { doc["models"] = nil }},
		"another command":      {change: func(doc object) { doc["schema"] = "piscope/usage/1" }},
	} {
		doc := decodeJSON[object](t, good)
		c.change(doc)
		if err := strict.Validate(doc); (err == nil) != c.strict {
			t.Errorf("%s: the strict schema gave %v", name, err)
		}
		if err := published.Validate(doc); (err == nil) != c.published {
			t.Errorf("%s: the published schema gave %v", name, err)
		}
	}
}
