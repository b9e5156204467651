package export

import (
	"slices"
	"strings"

	"piscope/internal/record"
)

// A home is a home directory in the ways that it gets written.
type home struct {
	// name is in every spelling, so text without it needs no more searching.
	name      string
	spellings []string
	folder    string // as the name of a project's session folder starts
	anyUser   bool   // the spellings stop short of the user's name
}

// homesOf lists this machine's home directory and the one that cwd lies in.
// With no cwd to go by, as in a loop trace, any user's counts.
func homesOf(machine, cwd string) []home {
	dirs := []string{record.SlashPath(machine), homeIn(record.SlashPath(cwd))}
	slices.SortFunc(dirs, func(a, b string) int { return len(b) - len(a) }) // one may hold the other
	var homes []home
	for _, dir := range slices.Compact(dirs) {
		if slash := strings.LastIndexByte(dir, '/'); slash >= 0 && slash < len(dir)-1 {
			folder := "--" + strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(dir, "/"), "/", "-"), ":", "-") + "-"
			homes = append(homes, home{name: dir[slash+1:], spellings: spellingsOf(dir), folder: folder})
		}
	}
	if cwd == "" {
		homes = append(homes,
			home{name: "Users", spellings: append(spellingsOf("C:/Users/"), "/Users/"), anyUser: true},
			home{name: "home", spellings: spellingsOf("/home/"), anyUser: true})
	}
	return homes
}

// homeIn returns the home directory that the slash path cwd lies in, or "".
func homeIn(cwd string) string {
	parts := strings.Split(cwd, "/")
	if len(parts) > 1 && parts[0] == "" && parts[1] == "root" {
		return "/root"
	}
	// The longer starts are those of WSL, Git Bash and image-based Linux systems.
	for i := 1; i < len(parts)-1 && i <= 3; i++ {
		if parts[i] == "home" || strings.EqualFold(parts[i], "Users") {
			if i == 1 || len(parts[i-1]) == 1 || i == 2 && parts[1] == "var" {
				return strings.Join(parts[:i+2], "/")
			}
		}
	}
	return ""
}

func spellingsOf(dir string) []string {
	forms, separators := []string{dir}, []string{"/", `\/`, "%2F"}
	if len(dir) > 2 && dir[1] == ':' {
		drive := strings.ToLower(dir[:1])
		forms = []string{strings.ToUpper(drive) + dir[1:], drive + dir[1:], "/mnt/" + drive + dir[2:], "/" + drive + dir[2:]}
		separators = append(separators, `\`, `\\`, `\\\\`)
	}
	var list []string
	for _, form := range forms {
		for _, separator := range separators {
			list = append(list, strings.ReplaceAll(form, "/", separator))
		}
	}
	return list
}

func (w *Rewriter) withoutHomes(s string) string {
	for i := range w.homes {
		h := &w.homes[i]
		if !strings.Contains(s, h.name) {
			continue
		}
		for _, spelling := range h.spellings {
			s = w.withoutPath(s, spelling, h.anyUser)
		}
		if h.folder != "" {
			for range strings.Count(s, h.folder) {
				w.note(goneHome)
			}
			s = strings.ReplaceAll(s, h.folder, "--~-")
		}
	}
	return s
}

func (w *Rewriter) withoutPath(s, dir string, anyUser bool) string {
	e := splice{s: s}
	for i := 0; ; {
		n := strings.Index(s[i:], dir)
		if n < 0 {
			return e.result()
		}
		start, name := i+n, i+n+len(dir)
		for i = name; continuesName(s, i); {
			i++
		}
		if (i > name) == anyUser && startsPath(s[:start]) {
			e.replace(start, i, "~")
			w.note(goneHome)
		}
	}
}

// continuesName reports whether s[i] is more of a file name. A full stop may end a sentence.
func continuesName(s string, i int) bool {
	if i >= len(s) {
		return false
	}
	if s[i] >= 0xC3 && s[i] < 0xE0 || s[i]&0xC0 == 0x80 { // letters of two bytes; punctuation has more
		return true
	}
	return isAlnum(s[i]) || s[i] == '_' || (s[i] == '-' || s[i] == '.') && i+1 < len(s) && isAlnum(s[i+1])
}

// startsPath reports whether an absolute path can start after the text before,
// rather than go on from a name in it.
func startsPath(before string) bool {
	if strings.HasSuffix(before, "~") || strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...") {
		return false
	}
	i := len(before)
	for i > 0 && (isAlnum(before[i-1]) || before[i-1] == '_') {
		i--
	}
	word, lead := before[i:], before[max(0, i-2):i]
	switch {
	case word == "":
		return true
	case strings.HasSuffix(lead, "["), strings.HasSuffix(lead, ";"): // a colour code
		return strings.Trim(word, "0123456789") == "m" || word == "K"
	case strings.HasSuffix(lead, "%"):
		return len(word) == 2
	}
	// An escape such as \n, an option such as -I, or a diff's a/ and b/.
	return len(word) == 1 && (strings.HasSuffix(lead, `\`) || lead == " -" || lead == "-" ||
		strings.HasSuffix(lead, " ") && (word == "a" || word == "b"))
}
