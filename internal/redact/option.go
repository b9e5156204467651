package redact

import "strings"

// option examines the dash at i for an option whose value is the next word.
// The form --name=value is an assignment.
func (sc *scanner) option(i int) {
	s := sc.s
	grepContext := at(s, i-1) == '-' && isDigit(at(s, i-2))
	afterMargin := (oneOf(at(s, i-1), "+:") || grepContext) && at(s, i+1) == '-' // of a diff, or of grep
	startsWord := isSpace(at(s, i-1)) || isQuote(s[i-1]) || afterMargin
	if !startsWord || i < sc.valueEnd {
		return
	}
	end := skip(clip(s, i, maxName), i, isSlug)
	name := s[i:end]
	value := skip(s, end, isBlank)
	if isQuote(at(s, end)) && at(s, end+1) == ',' { // '--token', 'x'
		value = skip(s, end+2, isSpace)
		if !isQuote(at(s, value)) {
			return
		}
	} else if at(s, value) == '\\' && isNewline(at(s, value+1)) {
		value = skipGap(s, value)
	}
	switch {
	case len(name) < 2:
	case name == "-u", name == "-U", name == "--user", name == "--proxy-user", name == "--auth" && sc.command(i, "http "), name == "-a" && sc.command(i, "http ", "https "):
		if at(s, value) == '=' {
			value++
		}
		sc.userOption(i, value)
	case name[1] == 'u' && at(s, end) == ':':
		sc.userOption(i, i+2)
	case name == "-b" && sc.command(i, "curl"), name == "--cookie":
		sc.cookie(value)
	case value > end+2 && isUpper(at(s, value)) && isLower(at(s, value+1)) && !chosen(password, s[value:bareEnd(clip(s, value, window), value)]):
		// a description in the second column of help text
	case name == "--secret" && (isLabel(s[value:skip(clip(s, value, maxName), value, isDotted)], "password token key") || sc.command(i, "pulumi ", "gcloud ")):
		// the name of a secret
	case value > end && len(name) > 4:
		sc.optionValue(optionRole(name), value)
	}
}

// optionRole is the role of the argument after an option such as --password.
func optionRole(name string) role {
	if at(name, 0) != '-' || !all(name, isSlug) || strings.HasPrefix(name, "--no-") || strings.HasPrefix(name, "--ask-") {
		return plain
	}
	switch r := roleOf(name); {
	case name == "--pass":
		return password
	case r == token:
		return secret
	default:
		return r
	}
}

// command reports whether one of the words comes shortly before i in the same
// shell command. Short options mean something else to every program.
func (sc *scanner) command(i int, words ...string) bool {
	s := sc.s
	start := i
	for floor := max(0, i-2*window); start > floor; start-- {
		c := s[start-1]
		operator := c == '|' || c == '&' && at(s, start-2) == '&'
		lineEnd := c == '\n' && !strings.HasSuffix(strings.TrimSuffix(s[:start-1], "\r"), `\`)
		if operator || lineEnd {
			break
		}
	}
	return holdsAny(s[start:i], words...)
}

func (sc *scanner) optionValue(r role, i int) {
	if r == plain {
		return
	}
	start, end, quoted := valueAt(sc.s, i)
	v := sc.s[start:end]
	// Help text follows an option with another, a metavariable or a sentence.
	metavariable := len(v) > 1 && len(v) < 12 && all(v, isUpper)
	helpText := oneOf(at(v, 0), "-<>|&[(=") || commonWord(v) || metavariable
	if !quoted && helpText && !random(v, 16) {
		return
	}
	if secretText(r, v) && !strings.HasPrefix(v, "--") {
		sc.addValue(start, extend(sc.s, start, end, quoted), Option)
	}
}

// userOption masks the password in the user:password at i, after the option at flag.
func (sc *scanner) userOption(flag, i int) {
	start, end, quoted := valueAt(sc.s, i)
	sign := ":"
	if sc.command(flag, "smbclient", "rpcclient") {
		sign = "%"
	} else if sc.command(flag, "lftp ") {
		sign = ","
	}
	user, pass, found := strings.Cut(sc.s[start:end], sign)
	switch {
	case !found || strings.HasPrefix(pass, "//"):
	case pass == "" && random(user, 16): // a key given as the user
		sc.addValue(start, end-1, Option)
	case !placeholder(pass) && (sc.command(flag, "curl", "http ", "smbclient", "lftp ", "etcdctl") || random(pass, 12)):
		sc.addValue(end-len(pass), extend(sc.s, start, end, quoted), Option)
	}
}

// netrc examines the user at i for "machine HOST login USER password VALUE".
func (sc *scanner) netrc(login, i int) {
	s := clip(sc.s, i, window)
	i = skipGap(s, skip(s, i, func(c byte) bool { return !isSpace(c) }))
	if strings.HasPrefix(s[i:], "password ") && strings.Contains(s[max(0, login-window):login], "machine ") {
		sc.optionValue(password, i+len("password "))
	}
}
