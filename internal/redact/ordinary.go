package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shortestDistinctive is in characters. A shorter value would turn up by chance.
const shortestDistinctive = 8

// Distinctive reports whether a secret can be masked wherever it appears, since
// it could not be an ordinary word, name or number there.
func Distinctive(v string) bool {
	if utf8.RuneCountInString(v) < shortestDistinctive || strings.Contains(formatWords, v) || variableName(v) {
		return false
	}
	const passphrase = 4 // words, of which one may be a number
	parts := slices.DeleteFunc(segments(v), func(s string) bool { return len(s) < 3 })
	count := len(parts)
	words := len(slices.DeleteFunc(parts, func(s string) bool { return some(s, isDigit) }))
	return !wordLike(v) || min(count, words+1) >= passphrase
}

// wordLike reports whether v is made of words and small numbers, as in
// postgres, my-app, toolResult, us-east-1 and 127.0.0.1.
func wordLike(v string) bool {
	return !hasSymbol(v) && !slices.ContainsFunc(segments(v), func(s string) bool { return !ordinarySegment(s) })
}

// hasSymbol reports whether v has punctuation other than what joins words.
func hasSymbol(v string) bool {
	return strings.ContainsFunc(v, func(r rune) bool { return separates(r) && !strings.ContainsRune("-_./: ", r) })
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func segments(v string) []string { return strings.FieldsFunc(v, separates) }

func ordinarySegment(s string) bool {
	switch {
	case all(s, isDigit):
		date := len(s) == len("20060102") && strings.HasPrefix(s, "20")
		return len(s) <= 5 || date
	case some(s, isDigit):
		return len(s) <= 4 // s3, k8s, i18n
	case len(s) <= 5, !some(s, isUpper), !some(s, isLower):
		return pronounceable(strings.ToLower(s))
	}
	return camelCase(s)
}

// camelCase reports whether the letters of s are words that capitals set apart.
func camelCase(s string) bool {
	for start, end := 0, 0; start < len(s); start = end {
		end = skip(s, start+1, func(c byte) bool { return !isUpper(c) })
		if end == start+1 { // an acronym, which leaves its last capital to the next word
			end = skip(s, start, isUpper)
			if end < len(s) && end > start+1 {
				end--
			}
		}
		word := strings.ToLower(s[start:end])
		short := slices.Contains([]string{"id", "db", "my", "to", "is", "of", "on", "ui", "js", "sql", "http", "git"}, word)
		spoken := len(word) >= 3 && strings.ContainsAny(word, "aeiouy") && pronounceable(word)
		if !short && !spoken {
			return false
		}
	}
	return true
}

// pronounceable reports whether a word in lower case could be one of a language,
// or an abbreviation. Letters outside ASCII count as vowels.
func pronounceable(word string) bool {
	const longestAbbreviation, longestWord, longestRun = 5, 20, 5
	vowels, rare, run := 0, 0, 0
	for i := range len(word) {
		c := word[i]
		run++
		if oneOf(c, "aeiouy") || c >= utf8.RuneSelf {
			vowels, run = vowels+1, 0
		}
		if oneOf(c, "jqxz") {
			rare++
		}
		if run > longestRun {
			return false
		}
	}
	fits := utf8.RuneCountInString(word) <= longestWord
	return len(word) <= longestAbbreviation || fits && vowels*6 >= len(word) && rare < 2
}

// machineMade reports whether v looks like a key or a password, with no name to
// say so. It asks more than Distinctive: python3.12 and @scope/server-git do not.
func machineMade(v string) bool {
	if len(v) < shortestDistinctive || some(v, isSpace) || location(v) {
		return false
	}
	return identifier(v) || strings.ContainsAny(v, "!#$%^&") || slices.ContainsFunc(segments(v), func(s string) bool {
		if all(s, isDigit) {
			return len(s) >= 16
		}
		stem := strings.TrimRight(s, "0123456789")
		numbered := len(s)-len(stem) <= 2 && !some(stem, isDigit)
		return len(s) >= shortestDistinctive && (!numbered || !ordinarySegment(stem))
	})
}
