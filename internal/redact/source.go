package redact

import (
	"path"
	"strings"
)

// Stored is the kind of a value that is secret because of the call that printed it.
const Stored Kind = "stored credential"

// A Source says that a call prints credentials, and how they are laid out. The
// zero value is a call that prints none. Sources are small and comparable.
type Source struct {
	settings bool
}

// None reports whether Find can find nothing, whatever the output.
func (src Source) None() bool { return src == Source{} }

// SourceOfCall judges a call by its tool's name and by its shell command and
// its path, either of which may be empty.
func SourceOfCall(tool, command, path string) Source {
	if command != "" {
		return SourceOfCommand(command)
	}
	if among(tool, "ls find") {
		return Source{}
	}
	return SourceOfPath(path)
}

// SourceOfPath judges the text of a file.
func SourceOfPath(file string) Source { return Source{settings: path.Base(file) == ".env"} }

// SourceOfCommand judges the output of a shell command.
func SourceOfCommand(command string) Source {
	file, ok := strings.CutPrefix(command, "cat ")
	if !ok {
		return Source{}
	}
	return SourceOfPath(file)
}

// Find returns the values in the call's output, in order and without overlaps.
func (src Source) Find(output string) (found []Match) {
	for i := 0; src.settings && i < len(output); i = nextLine(output, lineEnd(output, i)) {
		end := lineEnd(output, i)
		if _, v, ok := strings.Cut(output[i:end], "="); ok && Distinctive(v) {
			found = append(found, Match{end - len(v), end, Stored})
		}
	}
	return found
}

// Mask replaces the values in the call's output by Mask.
func (src Source) Mask(output string) string {
	var spans []span
	for _, m := range src.Find(output) {
		spans = append(spans, span{Match: m})
	}
	return replace(output, spans)
}
