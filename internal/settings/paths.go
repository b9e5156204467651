package settings

import (
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"piscope/internal/record"
)

// Abs expands a leading ~ and resolves a relative path or a file:// URL.
func (s *Settings) Abs(path string) string {
	path = nativePath(path, runtime.GOOS == "windows")
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return filepath.Join(s.Home, path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Cwd, path)
}

// Shown is an absolute path as the user should see it: relative if it is below
// the working directory. Either form works as a target.
func (s *Settings) Shown(path string) string {
	rel, below := strings.CutPrefix(path, s.Cwd+string(filepath.Separator))
	inside := below && s.Cwd != "" && rel != ""
	misread := strings.HasPrefix(rel, "~") || strings.HasPrefix(rel, "-") // as a home directory or a flag
	if !inside || misread {
		return path
	}
	return rel
}

// WorkspacePath resolves the directory of a workspace. The history may come from another system,
// so a path that is absolute on any system is taken as it is.
func (s *Settings) WorkspacePath(dir string) string {
	if record.IsWindowsPath(dir) || strings.HasPrefix(dir, "/") {
		return dir
	}
	return s.Abs(dir)
}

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
