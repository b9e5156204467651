package decode

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// arguments reads a call's arguments, and picks the one that says most about it.
func (s *scanner) arguments() (args record.JSON, subject record.Text) {
	best := 0
	args = s.measure(func() {
		for more := s.object(); more; more = s.member() {
			if rank := subjectRank(s.key()); rank > best && s.peek() == '"' {
				best, subject = rank, s.text()
			} else {
				s.skip()
			}
		}
	})
	return args, subject
}

func subjectRank(key []byte) int {
	switch string(key) {
	case "command", "cmd":
		return 4
	case "pattern", "query", "sql", "url":
		return 3
	case "path", "file_path":
		return 2
	case "tool":
		return 1
	}
	return 0
}

// describeCall says what a call does, and leaves its arguments to be decoded on demand.
func describeCall(tool string, args record.JSON, subject record.Text) (record.Action, record.Arguments) {
	action := record.ActionOf(tool)
	if action == record.Write && bytes.HasPrefix(subject.Raw, []byte("xd://")) { // how oh-my-pi calls other tools
		action = record.OtherAction
	}
	described := record.Arguments{JSON: args, Decode: inputDecoders[action]}
	if action.ChangesFiles() {
		described.OnlyPath = onlyPath
	}
	return action, described
}

// onlyPath reads the path of an edit or a write in Pi's own form, and passes over its long texts.
// Any other key may name more files, so it then gives nothing.
func onlyPath(json []byte) []string {
	s, path := scanner{b: json}, ""
	for more := s.object(); more; more = s.member() {
		switch key := s.key(); {
		case string(key) == "path" && path == "":
			path = s.string()
		case string(key) == "edits" && s.peek() == '[':
			for more := s.array(); more; more = s.element() {
				for more := s.object(); more; more = s.member() {
					s.skipEditText(s.key())
				}
			}
		default:
			s.skipEditText(key)
		}
	}
	if !s.done() {
		return nil
	}
	return files([]string{path})
}

// skipEditText passes over the value of a key that holds a file's text, and fails on any other.
func (s *scanner) skipEditText(key []byte) {
	switch string(key) {
	case "oldText", "newText", "content":
		s.skip()
	default:
		s.fail()
	}
}

// inputDecoders has one for each action, so that a call allocates none.
var inputDecoders = func() (decoders [record.Delegate + 1]func(string) record.Input) {
	for action := range decoders {
		decoders[action] = func(json string) record.Input { return inputOf(record.Action(action), json) }
	}
	return decoders
}()

func inputOf(action record.Action, json string) record.Input {
	args := gjson.Parse(json)
	if !args.IsObject() {
		return record.Input{}
	}
	in := record.Input{Whole: true}
	var change record.Change
	for key, v := range args.ForEach {
		name, isText := key.Str, v.Type == gjson.String
		if isText && in.Path == "" && (name == "path" || name == "file_path") {
			in.Path = v.Str
			continue
		}
		in.Others = append(in.Others, record.Argument{Name: name, JSON: v.Raw})
		switch {
		case name == "timeout", name == "i", name == "_i": // a limit, and oh-my-pi's note of intent
		case action == record.Shell && isText && (name == "command" || name == "cmd"):
			in.Command = v.Str
		case action == record.Write && isText && name == "content":
			in.Content = v.Str
		case action == record.Edit && readEdit(&in, &change, name, v):
		case action == record.OtherAction && name == "server":
			in.Server = v.Str
		default:
			in.Whole = false
		}
	}
	addChange(&in, change)
	in.Whole = in.Whole && (in.Command != "" || in.Content != "" || len(in.Changes) > 0)
	path := in.Path
	if action == record.Read {
		path = selector().ReplaceAllString(path, "")
	}
	in.Paths = files(slices.Insert(in.Paths, 0, path))
	return in
}

// files leaves each path once, and without the @ that Pi ignores before one.
func files(paths []string) (kept []string) {
	seen := make(map[string]bool)
	for _, path := range paths {
		if path = strings.TrimPrefix(path, "@"); path != "" && !seen[path] && !strings.Contains(path, "://") {
			kept, seen[path] = append(kept, path), true
		}
	}
	return kept
}

// selector matches what oh-my-pi's read takes after a path, as in a.go:raw:10-20.
var selector = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?::(?:raw|img|conflicts|-\d+|\d[-+,\d]*))+$`)
})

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
		regexp.MustCompile(`(?m)^§+(.+)`),                                                  // its earlier form, which gajae-code has
		regexp.MustCompile(`(?m)^--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+).*\n@@`), // a unified diff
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
