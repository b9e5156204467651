package redact

import (
	"slices"
	"strings"
)

// chosen reports whether v has the shape of a credential, generated or made up
// by a person, and not that of a word, a name or a number. It judges the values
// that their context only hints at.
func chosen(r role, v string) bool {
	v = clip(v, 0, window)
	unfit := len(v) < 6 || !all(v, func(c byte) bool { return ' ' < c && c <= '~' && c != '\\' })
	if unfit || placeholder(v) || location(v) || variableName(v) || digest(v) || strings.Contains(v, Mask) || code(v) {
		return false
	}
	if identifier(v) || len(v) >= 16 && all(v, isHex) && some(v, isLetter) {
		return true
	}
	longRun := len(v) >= 20 && all(v, isAlnum) && some(v, isLower) && (some(v, isDigit) || fewVowels(v))
	if (longRun || random(v, 12)) && !camelName(v) {
		return true
	}
	if !some(v, isLetter) || strings.Contains(v, "://") || address(v) {
		return false
	}
	if all(v, isAlnum) {
		stem := strings.TrimRight(v, "0123456789")
		numbered := len(stem) < len(v) && len(stem) >= 4 && len(v) >= 7
		secondField := len(v)-len(stem) == 1 && SecretKey(stem) // password2
		sizedKey := strings.Contains(stem, "Key") && camelName(v)
		return !secondField && !sizedKey && (numbered || r == password && some(v, isDigit) && isLetter(v[0])) && !technical(v)
	}
	pattern := strings.ContainsAny(v, "[{|") && strings.ContainsAny(v, "]}") || strings.Contains(v, "%s") || strings.Contains(v, "%d")
	if strings.ContainsAny(v[1:], "!@#$%^&*") && !pattern {
		return some(v, isDigit) || r == password && some(v, isUpper) && some(v, isLower) && strings.ContainsAny(v[:len(v)-1], "!@#$")
	}
	// Words joined by dashes are a name, unless one of them is unlike a word.
	for part := range strings.FieldsFuncSeq(v, func(c rune) bool { return c == '-' || c == '_' }) {
		if all(v, isSlug) && !technical(part) && (random(part, 6) && !camelName(part) || r == password && some(part, isDigit) && len(v) >= 10) {
			return true
		}
	}
	return false
}

// code reports whether v is a short number in hex, arithmetic, a member or a call, with names that may hold digits.
func code(v string) bool {
	v = strings.TrimPrefix(v, "-")
	if strings.HasPrefix(v, "0x") && len(v) <= 10 || strings.Trim(v, "0123456789*+e") == "" && len(v) < 16 || ownMember(v) {
		return true
	}
	name, arguments, call := strings.Cut(v, "(")
	return call && all(name, isDotted) && (camelName(name) || len(name) >= 12 && arguments != "") && (arguments == "" || strings.Contains(arguments, ".")) || strings.Contains(v, "!=(")
}

func ownMember(v string) bool { return startsWithAny(v, "this.", "self.", "exports.") }

// camelName reports whether v reads as words around at most one number, as in ParsePKCS8PrivateKey.
func camelName(v string) bool {
	words, numbers := 0, 0
	for i := 0; i < len(v); {
		switch end := skip(v, i, isLower); {
		case end-i >= 3 && strings.ContainsAny(v[i:end], "aeiouy"):
			words, i = words+end-i+1, end
		case end-i >= 3 || end-i == 1 && i > 0 && !oneOf(v[i], "aeiou"):
			return false
		case isDigit(v[i]):
			numbers, i = numbers+1, skip(v, i, isDigit)
		default:
			i = max(end, i+1)
		}
	}
	return numbers <= 1 && words*2 > len(v)
}

// technical reports whether v is the numbered name of an algorithm, an encoding or a type.
func technical(v string) bool {
	v = strings.ToLower(v)
	return len(v) <= 24 && holdsAny(v,
		"sha1", "sha2", "sha3", "sha5", "md5", "aes1", "aes2", "rsa2", "rsa4", "25519", "base3", "base5", "base6", "utf8", "utf1",
		"int8", "int16", "int32", "int64", "float3", "float6", "oauth", "argon2", "pbkdf2", "pkcs", "x509", "chacha", "poly1305",
		"secp", "p256", "p384", "p521", "s256", "s384", "s512", "mlkem", "rfc", "iso8", "http2", "win32", "erc20", "erc721", "bytes32",
	)
}

// digest reports whether v is a checksum that says so, as lock files and images have them.
func digest(v string) bool {
	return startsWithAny(v, "sha1-", "sha256-", "sha384-", "sha512-", "sha256:", "SHA256:", "sha512:", "h1:")
}

// address reports whether v is an e-mail address or a package with its version.
func address(v string) bool {
	at := strings.LastIndexByte(v, '@')
	return at > 0 && strings.Contains(v[at:], ".") && all(v[at+1:], isDotted)
}

// scrambled reports whether the unquoted v, which ends its line, has punctuation
// that no code has: a bracket left open before a word, or a sign within a word.
func scrambled(v string) bool {
	if !some(v, isDigit) || !some(v, isLetter) || strings.ContainsAny(v, ".,") || code(v) {
		return false
	}
	open := strings.ContainsAny(v, "([{") && !strings.ContainsAny(v, ")]}") && !oneOf(v[len(v)-1], "([{")
	return open || strings.ContainsAny(v[1:], "#@")
}

// among reports whether word is one of the blank-separated words of list, in any case.
func among(word, list string) bool {
	for w := range strings.SplitSeq(list, " ") {
		if len(w) == len(word) && strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

// version reports whether v is what a manifest asks of a package, which may be
// named like a secret. A date, which may be a password, has longer numbers or leading zeros.
func version(v string) bool {
	if startsWithAny(v, "workspace:", "catalog:", "npm:") || v == "latest" {
		return true
	}
	bare := strings.TrimLeft(v, "^~<>=v ")
	end := skip(bare, 0, func(c byte) bool { return isDigit(c) || oneOf(c, ".x*") })
	numbers := strings.Count(bare[:end], ".") + 1
	for n := range strings.SplitSeq(bare[:end], ".") {
		if n == "" || len(n) > 3 || len(n) > 1 && n[0] == '0' {
			return false
		}
	}
	ranged := oneOf(v[0], "^~<>")
	rest := bare[end:]
	ends := rest == "" || startsWithAny(rest, "-alpha", "-beta", "-rc", "-next", "-canary", "-dev", "-SNAPSHOT", "(@", " ||", " <", ",<", ", <")
	return ends && isDigit(bare[0]) && numbers <= 3 && (ranged || numbers == 3 || numbers == 2 && end <= len("0.12"))
}

// passwordWords is "password" in the languages that interfaces are most often translated to.
var passwordWords = strings.Split("passwort,kennwort,mot de passe,contraseña,contrasenya,senha,palavra-passe,wachtwoord,hasło,hasła,heslo,"+
	"geslo,lozinka,jelszó,parola,parolă,parole,şifre,lösenord,passord,adgangskode,salasana,parool,slaptažodis,kata sandi,kata laluan,mật khẩu,"+
	"пароль,пароля,парола,лозинка,κωδικός,סיסמה,كلمة المرور,كلمة السر,رمز عبور,पासवर्ड,পাসওয়ার্ড,รหัสผ่าน,密码,密碼,パスワード,비밀번호,암호", ",")

// translation reports whether v is the word "password" in another language, or a label that holds it.
func translation(v string) bool {
	if some(v, isDigit) {
		return false
	}
	v = strings.ToLower(strings.TrimRight(v, ": *"))
	return slices.ContainsFunc(passwordWords, func(word string) bool {
		return v == word || strings.Contains(v, word) && (strings.Contains(v, " ") || !some(v, isLetter))
	})
}
