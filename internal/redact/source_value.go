package redact

import (
	"net/netip"
	"strings"
)

// describingWords end the names of settings that say what, where or how much, and grant nothing.
const describingWords = "host hosts hostname port addr address domain domains origin origins endpoint region zone location " +
	"environment mode level debug name names namespace user username email schema bucket table queue topic " +
	"id ids uid arn type kind version model provider driver engine adapter dialect scheme protocol format encoding algorithm method " +
	"path dir directory folder filename home shell term lang language locale tz timezone image tag branch organization " +
	"time timestamp date at created updated modified expiration expiry expires ttl timeout duration interval size limit count max min " +
	"title label description category status scope scopes stages prefix cluster sock colors object permissions " +
	"color font theme currency country features flags"

// subjectWords end the name of a setting, as in MAIL_SERVER, or of the password to that thing.
const subjectWords = "server servers url uri env stage profile login from database db connection file root project org state context " +
	"service app vault manager mailer channel"

// settingWords are values that choose among a program's options.
const settingWords = "production prod development dev staging test testing local localhost debug info warn warning error trace verbose " +
	"default auto always never require disable public private sandbox live json text utf8 utf-8 utc http https tls ssl opaque n/a <nil> map[]"

// describesValue reports whether a name says that its value is no credential.
func describesValue(name string) bool {
	if lower := strings.ToLower(name); endsInAny(lower, "secret_id", "secret-id", "secretid") {
		return false
	}
	return !SecretKey(name) && (isLabel(name, describingWords) || among(name, "PWD OLDPWD _ PGHOST PGUSER PGDATABASE LOGNAME"))
}

// namesSubject reports whether v, under one of subjectWords, is the thing's name and not its password.
func namesSubject(name, v string) bool {
	hostAsName := isLabel(name, "org app") && holdsAny(name, ".", "__")
	return !hostAsName && !among(name, "db root app service vault mailer") && wordLike(v)
}

// absent reports whether v says that there is no value, or stands for one.
func absent(v string) bool {
	if v == "" || Switch(v) || filler(v) || among(strings.Trim(v, "<>[]()"), "set unset empty missing hidden redacted sensitive undefined nil") {
		return true
	}
	if v[0] == '$' { // a password may start so too
		return reference(v) && (!some(v, isLower) || oneOf(at(v, 1), "{("))
	}
	lower := strings.ToLower(clip(v, 0, window))
	return v[0] == '<' && reference(v) || lower == "not set" || startsWithAny(lower, "{{", "your_", "your-", "op://", "file:", "enc[", "!secret ", "[use 'op ")
}

// keyShaped reports whether v, with no name to go by, has the shape of a key or a password.
func keyShaped(v string) bool {
	if filePath(v) {
		return false
	}
	return chosen(likely, v) || machineMade(v) && !strings.ContainsAny(v, `.()[]{}<>"',;\`) && some(v, isDigit) && !technical(v) && !strings.Contains(v, Mask) &&
		(!strings.ContainsAny(v, "/:=") || random(v, 8))
}

// resourceID reports whether v is a cloud's name for a thing, as vpc-0a1b2c3d is.
func resourceID(v string) bool {
	kind, id, _ := strings.Cut(v, "-")
	return among(kind, "vpc subnet sg i ami vol snap igw nat rtb eni eipalloc lt fs") && all(id, isHex)
}

// filePath is location, and also takes a path with an id in it, if it starts as no base64 would.
func filePath(v string) bool {
	return location(v) || startsWithAny(v, "/home/", "/Users/", "/tmp/", "/var/", "/run/", "/usr/", "/opt/", "/etc/", "/root/", "/nix/", "/private/")
}

// plainSetting reports whether v is a number, a host, a path or an option, whatever its name.
func plainSetting(v string) bool {
	if among(v, settingWords) || filePath(v) || variableName(v) || address(v) && wordLike(strings.Replace(v, "@", ".", 1)) {
		return true
	}
	if number := strings.TrimRight(v, "smhdkMGBib%"); len(number) <= 5 && number != "" && strings.Trim(number, "0123456789.-") == "" {
		return true
	}
	host, port, hasPort := strings.Cut(v, ":")
	if _, err := netip.ParseAddr(host); hasPort && !all(port, isDigit) {
		return false
	} else if err == nil || hasPort && wordLike(host) {
		return true
	}
	return all(host, isDotted) && !random(host, 12) && endsInAny(host, ".com", ".net", ".org", ".io", ".dev", ".local", ".internal", ".test")
}

// value masks s[start:end], the value of name, unless it is a setting.
func (p *printout) value(name string, start, end int) {
	start, end = p.unquote(p.trim(start, end))
	v, r := p.s[start:end], roleOf(name)
	switch {
	case absent(v):
	case strings.Contains(clip(v, 0, maxName), "://") && !some(v, isSpace):
		p.url(start, end)
	case describesValue(name) && (!p.closed || !endsInAny(strings.ToLower(name), "session_id", "sessionid")), r == plain && isLabel(name, subjectWords) && namesSubject(name, v):
		if colon, host := strings.IndexByte(v, ':'), strings.LastIndexByte(v, '@'); 0 < colon && colon < host && !some(v, isSpace) && !digest(v[host+1:]) {
			p.add(start+colon+1, start+host)
		}
	case r >= token && (p.closed || !p.mixed):
		setting := filePath(v) || variableName(v) || r == token && plainSetting(v)
		if !setting && (p.closed || !expression(v) || keyShaped(v)) {
			p.add(start, end)
		}
	case plainSetting(v):
	case !p.closed && r == plain && (identifier(v) || resourceID(v)) && !isLabel(name, "value result"): // an id or a hash among settings
	case p.closed, keyShaped(v):
		p.add(start, end)
	case !p.mixed && (r == likely || among(name, "result bcrypt_hash") || startsWithAny(name, "BUNDLE_") && strings.Contains(name, "__") && strings.Contains(v, ":")):
		p.add(start, end)
	case !p.mixed && strings.Contains(v, ":") && keyShaped(v[strings.LastIndexByte(v, ':')+1:]) && !digest(v): // user:password
		p.add(start+strings.LastIndexByte(v, ':')+1, end)
	}
}

// url masks the password of a URL, and the keys in its user, path and query.
func (p *printout) url(start, end int) {
	s := p.s[:end]
	i := start + strings.Index(s[start:], "://") + len("://")
	if n := strings.LastIndexByte(s[i:], '@'); n >= 0 {
		user, password, ok := strings.Cut(s[i:i+n], ":")
		if ok && !absent(password) && !strings.Contains(user, "/") {
			p.add(i+len(user)+1, i+n)
		}
		if !strings.Contains(user, "/") {
			if keyShaped(user) && (!ok || random(user, 16)) {
				p.add(i, i+len(user))
			}
			i += n
		}
	}
	inPart := func(c byte) bool { return !oneOf(c, "/?&;#") }
	for i = skip(s, i, inPart); i < end; {
		from := i + 1
		i = skip(s, from, inPart)
		name, v, named := strings.Cut(s[from:i], "=")
		if !named {
			name, v = "", name
		}
		if !absent(v) && (parameterRole(name) >= token || !describesValue(name) && len(v) >= 12 && keyShaped(v)) {
			p.add(i-len(v), i)
		}
	}
}
