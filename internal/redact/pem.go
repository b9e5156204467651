package redact

import "strings"

// keyGap is the most bytes between two lines of a key. It leaves room for PEM
// headers, line numbers, diff marks, grep prefixes and string concatenation.
const keyGap = 160

// privateKey examines the words PRIVATE KEY at s[start:end], which may be part
// of the BEGIN or END line of a PEM, OpenSSH or PGP block.
func (sc *scanner) privateKey(start, end int) {
	if start < sc.keyEnd {
		return
	}
	from, to, label := armour(sc.s, start, end)
	switch {
	case to == end:
	case strings.Contains(label, "END "):
		if body := keyBodyStart(sc.s, from, sc.keyEnd); body < from {
			sc.addKey(body, to)
		}
	default: // BEGIN, or what a cut left of it
		if body := keyBodyEnd(sc.s, to); body > to {
			sc.addKey(from, body)
		}
	}
}

func (sc *scanner) addKey(start, end int) {
	sc.add(start, end, PrivateKey)
	sc.keyEnd = end
}

// armour widens the words PRIVATE KEY at s[start:end] to their dashed line, and
// returns the words before them. Without closing dashes, to is end.
func armour(s string, start, end int) (from, to int, label string) {
	isDash := func(c byte) bool { return c == '-' }
	from = skipBack(s, start, 32, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	label = s[from:start]
	if at(s, from-1) == '-' {
		from = skipBack(s, from, 5, isDash)
	} else {
		from = start
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(s[end:], " BLOCK"), " ")
	if !strings.HasPrefix(rest, "---") {
		return from, end, label
	}
	to = len(s) - len(rest)
	return from, skip(clip(s, to, 5), to, isDash), label
}

// keyLine reports whether a run of base64 is long enough to be a line of a key.
func keyLine(run string) bool { return len(run) >= 60 || random(run, 16) }

// keyBodyEnd returns the end of the key that goes on at i: past its END line,
// or past its last line if it is cut off. It returns i if nothing follows.
func keyBodyEnd(s string, i int) int {
	first, end := i, i
	for i < len(s) && i-end <= keyGap {
		rest := strings.TrimLeft(clip(s, i, 48)[i:], "- ")
		switch run := skip(s, i, isBase64); {
		case s[i] == '-' && strings.HasPrefix(rest, "BEGIN "):
			return end
		case s[i] == '-' && strings.HasPrefix(rest, "END ") && strings.Contains(rest, "PRIVATE KEY"):
			if end == first {
				return end
			}
			words := i + strings.Index(s[i:], "PRIVATE KEY")
			_, to, _ := armour(s, words, words+len("PRIVATE KEY"))
			return to
		case s[i] == '\\' && isLetter(at(s, i+1)):
			i += 2
		case run == i:
			i++
		default:
			// The last line is short, and may be followed by a note that it was cut.
			wordOfProse := isBlank(at(s, run)) || oneOf(at(s, run), ":-")
			endsKey := !wordOfProse || strings.HasPrefix(s[run:], "---") || random(s[i:run], 4)
			short := endsKey && all(s[end:i], isSpace)
			lastLine := short && (end == first || keyLine(s[skipBack(s, end, 64, isBase64):end]))
			if lastLine || keyLine(s[i:run]) {
				end = run
			}
			i = run
		}
	}
	return end
}

// keyBodyStart returns the start of the lines of a key that lost its BEGIN line
// and ends at i, going back no further than floor. It returns i if there are none.
func keyBodyStart(s string, i, floor int) int {
	last, start := i, i
	for i > floor && start-i <= keyGap {
		run := skipBack(s, i, i-floor, isBase64)
		if run == i {
			i--
			if strings.HasPrefix(s[i:], "---") && i < start-5 {
				break
			}
			continue
		}
		if at(s, run-1) == '\\' { // the n of \n
			run++
			if run == i {
				i -= 2
				continue
			}
		}
		ownLine := all(s[i:start], isSpace) && !isBlank(at(s, run-1))
		partOfKey := ownLine && (start < last || random(s[run:i], 4))
		short := partOfKey && (start == last || keyLine(clip(s, start, 64)[start:]))
		if short || keyLine(s[run:i]) {
			start = run
		}
		i = run
	}
	return start
}
