package redact

import (
	"encoding/base64"
	"strings"
)

// pgpass examines the colon at i for host:port:database:user:password.
func (sc *scanner) pgpass(i int) {
	s := clip(sc.s, i, window)
	var fields [3]string
	host := at(s, i-1)
	for n := range fields {
		end := skip(s, i+1, func(c byte) bool { return isDotted(c) || c == '*' || c == '@' })
		if end == i+1 || at(s, end) != ':' {
			return
		}
		fields[n], i = s[i+1:end], end
	}
	port, database, user := fields[0], fields[1], fields[2]
	end := skip(s, i+1, func(c byte) bool { return c > ' ' && !isQuote(c) && c != '\\' })
	v := s[i+1 : end]
	numbers := all(database, isHex) && all(user, isHex) || isDigit(database[0]) || isDigit(user[0])
	if !isAlnum(host) && host != '*' || numbers || isBlank(at(s, end)) && at(s, end+1) != '>' || placeholder(v) || i < sc.valueEnd {
		return
	}
	usualPort := port == "*" && v != "*" || among(port, "5432 5433 5434 5439 6432 6543")
	if usualPort || len(port) >= 4 && all(port, isDigit) && !strings.Contains(v, ":") && chosen(password, v) {
		sc.addValue(i+1, end, URLCredential)
	}
}

// dsn examines the @ at i for user:password@host without a scheme, and Oracle's user/password@host.
func (sc *scanner) dsn(i int) {
	s := sc.s
	if !isAlnum(at(s, i+1)) && !oneOf(at(s, i+1), "/(") || i <= sc.valueEnd {
		return
	}
	start := skipBack(s, i, window/2, func(c byte) bool { return c > ' ' && !isQuote(c) && c != '\\' })
	start = max(start, min(marginEnd(s, lineStart(s, i)), i))
	text := s[start:i]
	sc.afterUser(skip(clip(s, i, maxName), i+1, isDotted))
	if strings.Contains(text, "://") || !strings.ContainsAny(text, ":/") {
		return
	}
	oracle := strings.Contains(text, "jdbc:oracle:") || strings.Contains(text, "/") && sc.command(i, "sqlplus ", "expdp ", "impdp ")
	sign := strings.IndexByte(text, ':')
	if oracle {
		sign = strings.IndexByte(text, '/')
	}
	v := text[sign+1:]
	if sign < 1 || !isWord(text[sign-1]) || placeholder(v) {
		return
	}
	driver := strings.HasPrefix(s[i:], "@tcp(") || strings.HasPrefix(s[i:], "@unix(")
	host := s[i+1 : skip(clip(s, i, maxName), i+1, isDotted)]
	server := (strings.Contains(host, ".") || oneOf(at(s, i+1+len(host)), ":/")) && !digest(s[i+1:]) && !version(strings.TrimRight(host, "."))
	user, _ := wordBefore(s, start+sign, "")
	login := server && !among(user, "mailto npm jsr sip git") && !strings.ContainsAny(v, "/:") && chosen(password, v)
	if oracle || driver || login {
		sc.addValue(start+sign+1, i, URLCredential)
	}
}

// signIn examines the words at i, after "log in" or its like, for a user and a password.
func (sc *scanner) signIn(i int) {
	s := clip(sc.s, i, window)
	for range 6 {
		i = skip(s, i, func(c byte) bool { return isBlank(c) || oneOf(c, ":*(") || isQuote(c) })
		end := skip(s, i, func(c byte) bool { return isDotted(c) || oneOf(c, "@+") })
		if end == i || sc.afterUser(end) {
			return
		}
		// Without blanks the pair could be a path or a port, so it must follow a word that announces it.
		if lead, _ := wordBefore(s, i, " :`*"); oneOf(at(s, end), "/:") && among(lead, "with as using credentials creds") && sc.hinted(password, end+1) {
			return
		}
		i = end
	}
}

// afterUser examines what follows the user or e-mail address that ends at i for " / password".
func (sc *scanner) afterUser(i int) bool {
	i = skip(clip(sc.s, i, 1), i, isQuote)
	return strings.HasPrefix(sc.s[i:], " / ") && sc.hinted(password, i+len(" / "))
}

// passwordHash masks the hash whose scheme is s[start:body], as htpasswd and shadow files hold them.
func (sc *scanner) passwordHash(start, body int) {
	if start < sc.tokenEnd {
		return
	}
	inHash := func(c byte) bool { return isBase64(c) || oneOf(c, ".$,") }
	if v := sc.s[body:skip(clip(sc.s, body, window), body, inHash)]; len(v) >= 20 && random(v, 8) {
		sc.tokenEnd = skip(sc.s, body, inHash)
		sc.add(start, sc.tokenEnd, Assignment)
	}
}

// botToken examines the colon at i for a Telegram token: a bot's number, ":AA" and its key.
func (sc *scanner) botToken(i int) {
	s := sc.s
	if i-skipBack(s, i, 12, isDigit) >= 8 {
		if end := skip(s, i+1, isSlug); end-i > 24 {
			sc.add(i+1, end, VendorToken)
		}
	}
}

// encodedKey masks the base64 at i if it is that of a PEM private key.
func (sc *scanner) encodedKey(i int) {
	if i < sc.keyEnd {
		return
	}
	head := sc.s[i:skip(clip(sc.s, i, 48), i, isBase64)]
	if text, _ := base64.StdEncoding.DecodeString(head[:len(head)&^3]); strings.Contains(string(text), "PRIVATE") {
		sc.addKey(i, skip(sc.s, i, isBase64))
	}
}

// identified examines the words at i, after SQL's IDENTIFIED: [WITH plugin] BY 'password'.
func (sc *scanner) identified(i int) {
	s := clip(sc.s, i, 96)
	for range 3 {
		end := skip(s, i, isWord)
		word := s[i:end]
		if i = skipGap(s, end); strings.EqualFold(word, "by") {
			account := sc.command(i, "USER ", "GRANT ")
			stated := at(s, i) == '\'' && sc.command(i, "user ", "grant ", "IDENTIFIED ") || account
			if stated && !strings.HasPrefix(s[i:], "PASSWORD") {
				sc.stated(password, i, Assignment)
			}
			return
		}
	}
}
