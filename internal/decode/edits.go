package decode

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// readEdit reads one argument of an edit, and reports whether it is understood.
func readEdit(in *record.Input, change *record.Change, name string, v gjson.Result) bool {
	switch name {
	case "edits", "multi":
		return readEditList(in, v)
	case "input", "_input", "patch", "patchText":
		change.Patch = v.Str
		in.Paths = append(in.Paths, patchedFiles(v.Str)...)
		return v.Type == gjson.String
	}
	return readChange(change, name, v)
}

// readEditList takes what Pi takes: a list, a single item, or either as a string of JSON.
func readEditList(in *record.Input, list gjson.Result) bool {
	if list.Type == gjson.String && (&scanner{b: []byte(list.Str)}).valid() {
		list = gjson.Parse(list.Str)
	}
	understood := true
	for _, item := range list.Array() {
		var change record.Change
		var heading string // what a patch would say of the file
		for key, v := range item.ForEach {
			switch name := key.Str; {
			case name == "path", name == "rename":
				in.Paths, heading = append(in.Paths, v.Str), heading+"*** "+name+": "+v.Str+"\n"
			case name == "op" && (v.Str == "create" || v.Str == "delete"):
				heading += "*** " + v.Str + "\n"
			case name == "op" && v.Str == "update":
			default:
				understood = readChange(&change, name, v) && understood
			}
		}
		addChange(in, record.Change{Patch: heading})
		addChange(in, change)
	}
	return understood
}

func readChange(change *record.Change, name string, v gjson.Result) bool {
	switch name {
	case "oldText", "old_text", "old_string":
		change.Old = v.Str
	case "newText", "new_text", "new_string":
		change.New = v.Str
	case "diff":
		change.Patch = v.Str
	case "all", "replace_all":
		change.All = v.Bool()
		return v.IsBool()
	default:
		return false
	}
	return v.Type == gjson.String || v.Type == gjson.Null
}

func addChange(in *record.Input, change record.Change) {
	if change.Patch != "" {
		in.Changes = append(in.Changes, record.Change{Patch: change.Patch})
	}
	if change.Patch = ""; change.Old != change.New {
		in.Changes = append(in.Changes, change)
	}
}

// The lines that name a file, in each notation. A patch is read in the first that fits, since
// the text that it inserts may look like another's heading.
var patchHeadings = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+)|^\*\*\* Edit File: *(.+?)(?: all)?\r?$`), // Codex's, and oh-my-pi's "sloppy"
		regexp.MustCompile(`(?m)^(?:\[|¶+)(.+)#[[:xdigit:]]{4}\]?\r?$|^MV +(.+)`),                                              // oh-my-pi's "hashline"
		regexp.MustCompile(`(?m)^--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+).*\n@@`),                                     // a unified diff
	}
})

func patchedFiles(patch string) (paths []string) {
	for _, heading := range patchHeadings() {
		for _, match := range heading.FindAllStringSubmatch(patch, -1) {
			for _, path := range match[1:] {
				if path = strings.Trim(path, " \r\"'"); path != "" && path != "/dev/null" {
					paths = append(paths, path)
				}
			}
		}
		if paths != nil {
			break
		}
	}
	return paths
}
