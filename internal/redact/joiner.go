package redact

import "strings"

// The joiners of source code: arguments, declarations and operators.

// argument examines f("NAME", "value") and the tuple ("NAME", "value").
func (sc *scanner) argument(m mention) bool {
	s := sc.s
	symbol := at(s, m.start-1) == ':' && !isWord(at(s, m.start-2))
	if !m.quoted && !symbol || at(s, m.after) != ',' {
		return false
	}
	i := skipGap(s, m.after+1)
	if keyword := skip(clip(s, i, 16), i, isLetter); among(s[i:keyword], "default value defaultValue") {
		i = skip(s, keyword, func(c byte) bool { return oneOf(c, "=: ") })
	}
	if !opensString(s, i) {
		return false
	}
	callee, _ := wordBefore(s, m.start-1, "( ")
	setter := among(callee, "define setenv putenv getenv env setdefault setProperty SetEnvironmentVariable set_var put_env stubEnv")
	return setter && sc.stated(m.role, i, Assignment) || sc.hinted(m.role, i)
}

// userAndPassword examines the last argument of BasicAuth("user", "password") and the like.
func (sc *scanner) userAndPassword(m mention) bool {
	return isLabel(m.name, "auth credential credentials") && sc.lastArgument(m.end)
}

// lastArgument examines the last of two or three arguments in the brackets that open at i.
func (sc *scanner) lastArgument(i int) bool {
	s := clip(sc.s, i, window)
	if i = skip(s, i, func(c byte) bool { return oneOf(c, "=: ") }); !oneOf(at(s, i), "([") {
		return false
	}
	for n := range 3 {
		i = skipGap(s, i+1)
		end := skip(s, i, isDotted)
		if isQuote(at(s, i)) {
			if end = quotedEnd(s, i) + 1; n > 0 && end > 0 && oneOf(at(s, end), ")]") {
				return sc.hinted(password, i)
			}
		}
		if end <= i || at(s, end) != ',' {
			break
		}
		i = end
	}
	return false
}

// declared examines a declaration with a type between the name and "= value".
func (sc *scanner) declared(m mention) bool {
	if m.after != m.end {
		return false
	}
	s := clip(sc.s, m.end, 48)
	end := skip(s, m.end, func(c byte) bool { return isWord(c) || oneOf(c, " :?&'[]<>|.()") })
	between := strings.TrimSpace(s[m.end:end])
	annotated := at(between, 0) == ':' && strings.Count(between, " ") <= 3 && (s[end-1] == ' ' || strings.Count(between, " ") <= 1)
	typed := annotated || at(between, 0) == '[' && !strings.Contains(between, "'") || among(strings.TrimPrefix(between, "As "), "string text []byte")
	if !typed || at(s, end) != '=' || strings.Count(between, "(") != strings.Count(between, ")") {
		return false
	}
	i := skipGap(sc.s, end+1)
	if opensString(sc.s, i) {
		return sc.stated(m.role, i, Assignment)
	}
	return sc.wrapped(m.role, i)
}

// wrapped examines a value at i that is a string handed to a constructor, as in []byte("value").
func (sc *scanner) wrapped(r role, i int) bool {
	s := clip(sc.s, i, maxName)
	i = past(s, i, "new ")
	if i = skip(s, i, func(c byte) bool { return isDotted(c) || oneOf(c, "[]:") }); !oneOf(at(s, i), "({") {
		return false
	}
	i = past(sc.s, skipGap(sc.s, i+1), "default=")
	return opensString(sc.s, i) && sc.hinted(r, i)
}

// operand examines a string that an operator or a call ties to the name:
// env.NAME || "value", name <- "value", setName("value"), get("NAME").orElse("value").
func (sc *scanner) operand(m mention) bool {
	s := clip(sc.s, m.after, maxName)
	isOperator := func(c byte) bool { return oneOf(c, " ()]{|?:=!<-.") }
	i := skip(s, m.after, isOperator)
	if word := skip(s, i, isWord); among(s[i:word], "or default unwrap_or orElse getOrElse fill type send_keys sendKeys equals") {
		i = skip(s, word, isOperator)
	}
	return !assigns(s[m.after:i]) && opensString(s, i) && sc.hinted(m.role, i)
}
