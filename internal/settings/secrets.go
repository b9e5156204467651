package settings

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"piscope/internal/decode"
	"piscope/internal/redact"
	"piscope/internal/scan"
)

// Secrets reads the values to mask from a list with one a line, or from a .env file.
func (s *Settings) Secrets(file string) ([]string, error) {
	data, err := ReadText(os.Open, s.Abs(file), decode.MaxConfig) // it may be a pipe from a password manager
	if err != nil {
		return nil, fmt.Errorf("%s: %s", file, scan.Cause(err))
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	for i, line := range lines {
		// Decoding turns damaged UTF-16 into U+FFFD, and leaves NULs in UTF-32.
		if strings.ContainsRune(line, utf8.RuneError) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("%s:%d: not valid Unicode, so it would mask nothing; save the file as UTF-8", file, i+1)
		}
		lines[i] = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) // files joined by cat have several
	}
	dotenv := slices.ContainsFunc(lines, func(line string) bool { return parseVariable(line).certain })
	var secrets []string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		v := parseVariable(line)
		switch comment := strings.TrimLeft(line, "# \t"); {
		case line == "":
		case dotenv && line[0] == '#':
			secrets = append(secrets, inComment(line, comment)...)
		case v.certain, dotenv && v.name != "":
			value, more := unquoteValue(v.value, lines[i+1:])
			secrets = append(secrets, inVariable(v.name, value)...)
			if !v.certain && !trivial(value) {
				secrets = append(secrets, line)
			}
			i += more
		case len(line) < redact.ShortestLiteral:
			return nil, fmt.Errorf("%s:%d: a secret under %d characters would mask ordinary text everywhere", file, i+1, redact.ShortestLiteral)
		default:
			value, _ := unquoteValue(v.value, nil)
			secrets = append(append(secrets, line), inVariable(v.name, value)...)
		}
	}
	if len(secrets) == 0 { // as a command that failed to fill it leaves
		return nil, fmt.Errorf("%s: holds no secret, so it would mask nothing", file)
	}
	return secrets, nil
}

// A variable is a line of the form NAME=value, or else empty.
type variable struct {
	name, value string
	// certain is false if the line could as well be a secret that holds "=".
	certain bool
}

var variableLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(export\s+)?([A-Za-z_][\w.-]*)\s*=(.*)$`)
})

func parseVariable(line string) variable {
	m := variableLine().FindStringSubmatch(line)
	if m == nil {
		return variable{}
	}
	exported, name, value := m[1] != "", m[2], m[3]
	certain := exported || redact.VariableLike(name) && !strings.HasPrefix(value, "=")
	if padding := strings.Trim(value, "=") == ""; padding && !certain {
		return variable{}
	}
	return variable{name, value, certain}
}

func trivial(value string) bool {
	return strings.Trim(value, "0123456789") == "" || redact.Switch(value)
}

// unquoteValue returns a value without its quotes or comment, and how many of
// the following lines it takes up.
func unquoteValue(raw string, following []string) (value string, more int) {
	if text := strings.TrimSpace(raw); text != "" && strings.ContainsAny(text[:1], "\"'`") {
		if lines := quotedLines(text, following); lines != nil {
			return strings.Join(lines, "\n"), len(lines) - 1
		}
	}
	value, _, _ = strings.Cut(strings.ReplaceAll(raw, "\t#", " #"), " #")
	return strings.Trim(value, " \t\"'"), 0
}

// quotedLines returns what is inside the quote that text starts with. It is nil unless
// the quote closes at the end of a line: one left open must not swallow the next variable.
func quotedLines(text string, following []string) (lines []string) {
	quote := text[0]
	for line := text[1:]; ; line, following = following[0], following[1:] {
		for i := 0; i < len(line); i++ {
			if line[i] == '\\' && quote == '"' {
				i++
			} else if line[i] == quote {
				if rest := strings.TrimSpace(line[i+1:]); rest == "" || rest[0] == '#' || rest == ";" {
					return append(lines, line[:i])
				}
				return nil
			}
		}
		if len(following) == 0 {
			return nil
		}
		lines = append(lines, line)
	}
}

// inVariable returns the secrets of a value as it is written, and with its
// escapes resolved. A tool may show one line of it, or number its lines.
func inVariable(name, value string) []string {
	secrets := redact.InSetting(name, value)
	plain := strings.NewReplacer(`\n`, "\n", `\r`, "", `\t`, "\t", `\"`, `"`, `\$`, "$", `\\`, `\`).Replace(value)
	if plain != value {
		secrets = append(secrets, redact.InSetting(name, plain)...)
	}
	if strings.Contains(plain, "\n") {
		for line := range strings.Lines(plain) {
			if line = strings.TrimSpace(line); redact.Distinctive(line) && !strings.HasPrefix(line, "-----") {
				secrets = append(secrets, redact.InSetting(name, line)...)
			}
		}
	}
	return secrets
}

// inComment returns the value of a variable that is commented out, or the line
// itself if it could be a secret that starts with "#".
func inComment(line, text string) []string {
	if v := parseVariable(text); v.certain {
		value, _ := unquoteValue(v.value, nil)
		return slices.DeleteFunc(inVariable(v.name, value), func(s string) bool { return !redact.Distinctive(s) })
	}
	if !strings.ContainsAny(line, " \t") && redact.Distinctive(strings.Trim(text, "#=*")) {
		return []string{line}
	}
	return nil
}
