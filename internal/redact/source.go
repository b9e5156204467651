package redact

import "strings"

// Stored is the kind of a value that is secret because of the call that printed it.
const Stored Kind = "stored credential"

// layout is a set of ways in which an output holds credentials.
type layout uint16

const (
	dotenv      layout = 1 << iota // NAME=value, and each value is secret unless it is plainly a setting
	onlyValues                     // the same in any notation, and a line with no name is a value
	someValues                     // configuration, where a value is secret by its name or shape
	loneValues                     // among other text, a word that has a line to itself
	colonRows                      // user:hash, as in htpasswd
	pgpassRows                     // host:port:database:user:password
	wordRows                       // a user, then the secret, apart by blanks
	netrcWords                     // the word after "password"
	queryRows                      // cells that a query for a secret's column returned
	secretLines                    // those that a search for a secret's name found, which matters once the name is cut off
	byFile                         // lines say which file they are from, as those of grep and diff do
)

// A Source says that a call prints credentials, and how they are laid out. The
// zero value is a call that prints none. Sources are small and comparable.
type Source struct {
	layout layout
	mixed  bool   // the call prints other things too, which are to stay readable
	echoed string // the lines that the command spells out, with a hole for each secret in them
}

// hole stands for a secret in Source.echoed.
const hole = "\x00"

// None reports whether Find can find nothing, whatever the output.
func (src Source) None() bool { return src == Source{} }

// SourceOfCall judges a call by its tool's name and by its shell command and
// its path, either of which may be empty.
func SourceOfCall(tool, command, path string) Source {
	if command != "" {
		return SourceOfCommand(command)
	}
	switch tool = strings.ToLower(tool); {
	case tool == "read", tool == "edit", tool == "write":
	case holdsAny(tool, "grep", "search"):
		return Source{layout: layoutOfPath(path) | byFile}
	case tool == "ls", holdsAny(tool, "find", "glob", "list", "tree", "info", "delete", "move"):
		return Source{}
	case fetchesSecret(tool):
		return Source{layout: onlyValues}
	}
	return SourceOfPath(path)
}

// fetchesSecret reports whether a tool's name, in lower case, is that of a secret manager's.
func fetchesSecret(tool string) bool {
	store := holdsAny(tool, "secret", "credential", "password", "bitwarden", "keychain", "doppler", "infisical", "get_parameter", "env_var", "api_key")
	return store && holdsAny(tool, "get", "read", "fetch", "access", "reveal", "show", "retrieve", "resolve", "generate", "download") && !strings.Contains(tool, "scan")
}

// SourceOfPath judges the text of a file.
func SourceOfPath(path string) Source { return Source{layout: layoutOfPath(path)} }

// Find returns the values in the call's output, in order and without overlaps.
func (src Source) Find(output string) []Match {
	var found []Match
	for _, sp := range src.find(output) {
		found = append(found, sp.Match)
	}
	return found
}

// Mask replaces the values in the call's output by Mask.
func (src Source) Mask(output string) string { return replace(output, src.find(output)) }

func (src Source) find(output string) []span {
	if src.None() {
		return nil
	}
	p := printout{Source: src, s: output}
	p.read()
	return merge(p.spans)
}
