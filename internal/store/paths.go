package store

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// shellDrive matches a drive as Git Bash, Cygwin and WSL spell it.
var shellDrive = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/(?:mnt/|cygdrive/)?([a-zA-Z])(?:/([^\\]*))?$`)
})

// nativePath reads the other spellings of a path that Pi accepts: a file:// URL
// and, on Windows, a drive as a Unix shell has it.
func nativePath(path string, windows bool) string {
	if strings.HasPrefix(path, "file://") {
		return urlPath(path, windows)
	}
	if windows {
		if m := shellDrive().FindStringSubmatch(path); m != nil {
			return strings.ToUpper(m[1]) + `:\` + strings.ReplaceAll(m[2], "/", `\`)
		}
	}
	return path
}

// urlPath leaves alone a URL that names no path on this system.
func urlPath(text string, windows bool) string {
	u, err := url.Parse(text)
	if err != nil {
		return text
	}
	switch local := u.Host == "" || u.Host == "localhost"; {
	case windows && local:
		return strings.ReplaceAll(strings.TrimPrefix(u.Path, "/"), "/", `\`)
	case windows:
		return `\\` + u.Host + strings.ReplaceAll(u.Path, "/", `\`)
	case local:
		return u.Path
	}
	return text
}
