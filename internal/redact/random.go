package redact

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	shortestRandom = 20 // letters and digits
	shortestHex    = 32 // 128 bits
	commitHashSize = 40
)

// inRun is true for the bytes of base64, in both its alphabets.
func inRun(c byte) bool { return runBytes[c] }

var runBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = isAlnum(byte(c)) || oneOf(byte(c), "+/_-")
	}
	return table
}()

// followers lists, for each letter from a to z, those that often come next in
// English and in code. They are a third of all pairs.
var followers = [26]string{
	"bcdgiklmnprstuvwxy", "aeiloruy", "aehiklortu", "aeiorsu", "acdflmnpqrstvwxy", "aeilortu", "aehilnoru", "aeiot",
	"abcdefglmnoprstvxz", "aeos", "aeis", "adeiostuy", "abeiopu", "acdefgikostuv", "bcdfgilmnprstuvw", "aehilortu", "u",
	"acdegikmnorstuvy", "acehioptuy", "aehiorsuy", "abceilmnprst", "aei", "aehio", "pt", "nps", "ae",
}

// HoldsRandom reports whether s holds what Masks.Random would mask.
func HoldsRandom(s string) bool { return len(randomStrings(s)) > 0 }

// randomStrings returns the long strings of s that read as generated, but for
// those that are plainly hashes or ids.
func randomStrings(s string) (list []Match) {
	// Look back from the far end of each window, so that most text is never read.
	for start := 0; start+shortestRandom <= len(s); {
		if i := skipBack(s, start+shortestRandom, shortestRandom, inRun); i > start {
			start = i
			continue
		}
		end := skip(s, start+shortestRandom, inRun)
		start = pastStamp(s, pastEscape(s, start), end)
		found := len(list)
		list = appendRandom(list, s, start, end, "/_-+")
		if len(list) == found && brokenBase64(s[start:end]) && !holdsPublicID(s, start, end) {
			list = append(list, withoutWords(s, start, end))
		}
		start = end
	}
	return list
}

// pastStamp returns the end of the time that a file's name starts with, as Pi's
// 2026-07-14T04-52-56-289Z_ does, or start if s[start:end] has none.
func pastStamp(s string, start, end int) int {
	const stamp = "2006-01-02T15-04-05-000Z_"
	i := start + strings.Index(s[start:end], "Z_") + len("Z_")
	from := i - len(stamp)
	if from >= start && s[from+len("2006-01-02")] == 'T' && strings.Trim(s[from:i], "0123456789-TZ_") == "" && !HoldsRandom(s[start:from]) {
		return i
	}
	return start
}

// brokenBase64 reports whether a run is generated though separators cut it into
// pieces too short to judge. Each pair of neighbours scores three times the log
// of how much likelier it is in base64 than in the names and paths of source code.
func brokenBase64(run string) bool {
	lower, upper, score := 0, 0, 0
	for i := 1; i < len(run); i++ {
		a, b := run[i-1], run[i]
		if isLower(b) {
			lower++
		} else if isUpper(b) {
			upper++
		}
		usual := usualPairs(run[i-1:i+1]) > 0
		switch {
		case !isAlnum(a) || !isAlnum(b):
			score -= 2
		case isDigit(a) != isDigit(b):
			score += 9
		case isLower(a) && isUpper(b):
			score += 2
		case !usual && isUpper(a) && isLower(b):
			score += 11
		case !usual, isDigit(a):
			score += 3
		case isLower(a):
			score -= 6
		default:
			score -= 2
		}
	}
	first, _, _ := strings.Cut(run, "_")
	constant := len(first) >= 3 && len(first) < 8 && !some(first, isLower) && all(first, isAlnum) // DER_OID_c2pnb163v1
	hex := slices.ContainsFunc(segments(run), func(piece string) bool { return len(piece) >= 8 && all(piece[1:], isHex) })
	return len(run) >= shortestRandom && score >= 15 && min(lower, upper)*7 >= len(run) && !constant && !hex && !strings.HasPrefix(run, "0x")
}

// holdsPublicID reports whether a publicID starts at any piece of s[start:end].
func holdsPublicID(s string, start, end int) bool {
	for i := start; i < end; i = skip(s, i, isAlnum) + 1 {
		if publicID(s, i) {
			return true
		}
	}
	return false
}

// appendRandom appends s[start:end] if it is random as a whole, and otherwise
// tries its parts between each of the separators in turn.
func appendRandom(list []Match, s string, start, end int, separators string) []Match {
	run := s[start:end]
	switch {
	case len(run) < shortestRandom || !mayBeGenerated(run) || publicID(s, start):
	case byChance(run) || hexKey(s, start, end):
		list = append(list, withoutWords(s, start, end))
	case strings.ContainsAny(run, separators):
		i := strings.IndexFunc(separators, func(c rune) bool { return strings.ContainsRune(run, c) })
		for part := range strings.SplitSeq(run, separators[i:i+1]) {
			list = appendRandom(list, s, start, start+len(part), separators[i+1:])
			start += len(part) + 1
		}
	}
	return list
}

// mayBeGenerated is a quick test that most paths and names fail: a run needs a
// digit, several capitals or a long stretch of letters.
func mayBeGenerated(run string) bool {
	capitals, stretch := 0, 0
	for i := range len(run) {
		c := run[i]
		stretch++
		if isUpper(c) {
			capitals++
		} else if !isLower(c) {
			stretch = 0
		}
		if isDigit(c) || capitals > 4 || stretch >= shortestRandom {
			return true
		}
	}
	return false
}

// publicID reports whether what starts at i is an integrity hash, a provider's
// id of a call or a reply, an id of GitHub's, a page's nonce, or a temporary folder of macOS.
func publicID(s string, i int) bool {
	if startsWithAny(s[i:], "sha1-", "sha256-", "sha384-", "sha512-", "toolu_", "srvtoolu_", "tooluse_", "call_", "fc_", "rs_", "msg_",
		"resp_", "req_", "chatcmpl-") {
		return true
	}
	if kind := skip(clip(s, i, 6), i, isUpper); kind > i && startsWithAny(s[kind:], "_kwD", "_kgD", "_lAD", "_lAH", "_kwH") {
		return true
	}
	if endsInAny(s[:i], ` nonce="`, ` nonce=\"`) {
		return true
	}
	const folders = "/var/folders/"
	inTemp := strings.HasSuffix(s[:max(0, i-len("xx/"))], folders) || strings.HasPrefix(strings.TrimPrefix(s[i:], "/private"), folders)
	return inTemp || at(s, i-1) == ':' && endsInAny(s[:i], "h1:", "SHA256:")
}

// usualPairs counts the neighbours in a piece that words, numbers and filler have.
func usualPairs(piece string) (n int) {
	for i := 1; i < len(piece); i++ {
		a, b := piece[i-1], piece[i]
		inWord := isLetter(a) && isLetter(b) && (isUpper(a) || isLower(b))
		if a == b || a+1 == b || isDigit(a) && isDigit(b) || inWord && oneOf(b|0x20, followers[a|0x20-'a']) {
			n++
		}
	}
	return n
}

// byChance reports whether a run has as few usual pairs as chance gives.
// Pieces in hexadecimal say nothing, since dates and UUIDs are made of them.
func byChance(run string) bool {
	size, pieces, usual := 0, 0, 0
	for i := 0; i < len(run); i++ {
		piece := run[i:skip(run, i, isAlnum)]
		i += len(piece)
		if !all(strings.TrimPrefix(piece, "0x"), isHex) {
			size, pieces, usual = size+len(piece), pieces+1, usual+usualPairs(piece)
		}
	}
	const shortestMeanPiece = 7 // abbreviations in a path or a name are shorter
	if size < shortestRandom || size < pieces*shortestMeanPiece {
		return false
	}
	percent := 100 * usual / (size - pieces)
	return percent < 45 || percent < 55 && random(run, shortestRandom) || percent < 60 && size >= 24 && all(run, isLower)
}

// hexKey reports whether s[start:end] is long hexadecimal that neither its
// length nor its line shows to be a hash.
func hexKey(s string, start, end int) bool {
	digits := strings.TrimPrefix(s[start:end], "0x")
	if len(digits) < shortestHex || len(digits) == commitHashSize || !all(digits, isHex) || all(digits, isDigit) {
		return false
	}
	var seen uint64
	for i := range len(digits) {
		seen |= 1 << (digits[i] | 0x20 - '0')
	}
	filler := bits.OnesCount64(seen) < 8
	listsFile := strings.HasPrefix(s[end:], "  ") && opensLine(s, start) // as sha256sum prints
	size := strings.TrimLeft(clip(s, end, 24)[end:], " ")
	sized := at(s, end) == ' ' && isDigit(at(size, 0)) && startsWithAny(strings.TrimLeft(size, "0123456789. "), "KB", "MB", "GB", "kB", "KiB", "MiB")
	asset := startsWithAny(s[end:], ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".css", ".js", ".woff") // named after its content
	named := holdsAny(leadIn(s, start, 40), hashWords...)
	return !filler && !listsFile && !sized && !asset && !named
}

var hashWords = []string{"sha1", "sha2", "sha3", "sha5", "sha-", "md5", "hash", "digest", "checksum", "commit", "etag", "objects/", "cache/"}

// HashKey reports whether the member of an object with this key may hold a checksum.
func HashKey(key string) bool {
	return isLabel(key, "sha md hash checksum digest etag") && roleOf(key) == plain
}

// Hexadecimal reports whether s is all hexadecimal digits.
func Hexadecimal(s string) bool { return all(s, isHex) }

func opensLine(s string, i int) bool { return at(s, i-1) == '\n' || strings.HasSuffix(s[:i], `\n`) }

// withoutWords narrows a random run to leave the folders and words at its ends,
// and widens it over the padding of base64.
func withoutWords(s string, start, end int) Match {
	word := func(piece string) bool {
		return piece == "" || len(piece) >= 3 && all(piece, isLower) && usualPairs(piece)*2 >= len(piece)-1
	}
	for next := skip(s, start, isAlnum); next < end && word(s[start:next]); next = skip(s, start, isAlnum) {
		start = next + 1
	}
	for last := skipBack(s, end, window, isAlnum); last > start && word(s[last:end]); last = skipBack(s, end, window, isAlnum) {
		end = last - 1
	}
	if padded := skip(clip(s, end, 2), end, func(c byte) bool { return c == '=' }); !isAlnum(at(s, padded)) {
		end = padded
	}
	return Match{start, end, RandomString}
}
