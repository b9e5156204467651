package shell

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Normalise replaces the quoted values, paths, hashes and numbers of a
// line whose white space is collapsed.
func Normalise(line string) string {
	line = WithoutEscapes(line)
	var out strings.Builder
	for line != "" {
		n := strings.IndexAny(line, " \"'`()[]{}<>,;=")
		if n < 0 {
			n = len(line)
		}
		if n > 0 {
			word := strings.TrimRight(line[:n], ".:!?")
			out.WriteString(normaliseWord(word))
			out.WriteString(line[len(word):n])
			line = line[n:]
			if line == "" {
				break
			}
		}
		mark := line[:1]
		out.WriteString(mark)
		line = line[1:]
		singleQuote := mark == "'" && n == 0 // after a word, ' is an apostrophe
		if mark == `"` || mark == "`" || singleQuote {
			if value, rest, closed := strings.Cut(line, mark); closed {
				if !namesFault(out.String(), value) {
					value = "…"
				}
				out.WriteString(value + mark)
				line = rest
			}
		}
	}
	return out.String()
}

// namesFault reports whether a quoted value is the name of a module or symbol, going by
// the word before its quote. Another name is then another fault, with another fix.
func namesFault(before, value string) bool {
	const nouns = " module named package crate import resolve name property attribute member method function variable symbol reading keyerror "
	before = strings.TrimRight(before, " :\"'`")
	noun := strings.ToLower(before[strings.LastIndexAny(before, " (")+1:])
	return noun != "" && strings.Contains(nouns, " "+noun+" ") && !strings.Contains(value, " ")
}

func normaliseWord(word string) string {
	name, _, _ := strings.Cut(word, ":")
	switch {
	case strings.Contains(word, "://"):
		return "<url>"
	case len(word) > 1 && strings.ContainsAny(word, `/\`), isFileName(name):
		return "<path>"
	case !strings.ContainsAny(word, "0123456789"):
		return word
	case isHashLike(word):
		return "<id>"
	case isErrorCode(word):
		return word
	}
	return number().ReplaceAllLiteralString(word, "N")
}

// isFileName goes by extension, since a.b is as often a member as a file.
func isFileName(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	const extensions = " c cc cpp cs css csv go h html java js json jsonl jsx kt lock log md mjs php py rb rs sh sql swift toml ts tsx txt xml yaml yml "
	return dot > 0 && strings.Contains(extensions, " "+word[dot+1:]+" ")
}

// isHashLike takes a word with a digit: hexadecimal, a UUID or a long generated name.
func isHashLike(word string) bool {
	hex := strings.Trim(word, "0123456789abcdefABCDEF-") == "" && strings.ContainsFunc(word, unicode.IsLetter)
	digest := hex && len(word) >= 7
	generated := len(word) >= 20 && !strings.ContainsAny(word, ".:") && !strings.Contains(word, "__")
	return digest || generated || strings.HasPrefix(word, "0x")
}

// isErrorCode reports a word such as TS2345 or E0308, whose number is its meaning.
func isErrorCode(word string) bool {
	letters := strings.TrimRight(word, "0123456789")
	return letters != "" && len(word)-len(letters) <= 5 && strings.TrimFunc(letters, unicode.IsUpper) == ""
}

var (
	number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d[\d.]*`) })
	escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(?:\[[\d;:?]*[@-~]?|\(B)`) })
)

// WithoutEscapes drops a terminal's colour and cursor sequences.
func WithoutEscapes(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return escape().ReplaceAllLiteralString(s, "")
}
