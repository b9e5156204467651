package rewrite

import (
	"cmp"
	"path"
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
	anyCase   bool   // as on Windows; the fields above are then in lower case
}

// view is s as it is compared with h's spellings. It has the same offsets.
func (h *home) view(s string) string {
	if h.anyCase {
		return record.FoldCase(s)
	}
	return s
}

// homesOf lists this machine's home directory and the one that cwd lies in.
// With no cwd to go by, as in a loop trace, any user's counts.
func homesOf(machine, cwd string) []home {
	homes := homesAt([]string{record.SlashPath(machine), HomeOf(cwd)})
	if cwd == "" {
		homes = append(homes, anyHomes()...)
	}
	return homes
}

// homesAt puts the longest first, as one may hold another.
func homesAt(dirs []string) (homes []home) {
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, dir := range slices.Compact(dirs) {
		if slash := strings.LastIndexByte(dir, '/'); slash >= 0 && slash < len(dir)-1 {
			h := home{anyCase: record.IsWindowsPath(dir)}
			dir = h.view(dir)
			h.folder = "--" + strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(dir, "/"), "/", "-"), ":", "-") + "-"
			h.name = dir[slash+1:]
			for _, spelling := range spellingsOf(dir) {
				h.spellings = append(h.spellings, h.view(spelling))
			}
			homes = append(homes, h)
		}
	}
	return homes
}

// copiedHome is the start of a path to s that is a copy of a home directory, as /backup/home/ann is, or "".
// Any folder may be called home, so the next must be the session's user, or hold a program's hidden folder.
func copiedHome(file string, s *record.Session) string {
	parts, own := strings.Split(record.SlashPath(file), "/"), record.SlashPath(s.File)
	for i := len(parts) - 1; i > 0; i-- {
		if parts[i-1] != "home" && !strings.EqualFold(parts[i-1], "Users") {
			continue
		}
		if parts[i] == path.Base(HomeOf(s.Cwd)) || strings.Contains(own, "/"+parts[i]+"/.") {
			return strings.Join(parts[:i+1], "/")
		}
	}
	return ""
}

func anyHomes() []home {
	return []home{
		{name: "Users", spellings: append(spellingsOf("C:/Users/"), "/Users/"), anyUser: true},
		{name: "home", spellings: append(spellingsOf("/var/home/"), spellingsOf("/home/")...), anyUser: true},
	}
}

// Scrubber returns a function for text that an analysis took from sessions, and
// has masked and perhaps cut. It turns their home directories and anyone else's into ~, and
// empties the thinking in any JSON that the text quotes.
func Scrubber(machineHome string, sessions []*record.Session) func(string) string {
	dirs := []string{record.SlashPath(machineHome)}
	for _, s := range sessions {
		dirs = append(dirs, HomeOf(s.Cwd), copiedHome(s.File, s), copiedHome(s.Target, s))
	}
	homes := append(homesAt(dirs), anyHomes()...)
	return func(s string) string {
		w := Rewriter{homes: homes}
		return w.withoutCutHome(w.withoutHomes(w.withoutEmbedded(s)))
	}
}

// withoutCutHome deals with a preview that ends inside the user's name.
func (w *Rewriter) withoutCutHome(s string) string {
	shown, cut := strings.CutSuffix(s, "…")
	if !cut {
		return s
	}
	for _, h := range w.homes {
		for _, spelling := range h.spellings {
			for n := len(spelling) - 1; n > len(spelling)-len(h.name) && !h.anyUser; n-- {
				if start := len(shown) - n; start >= 0 && h.view(shown[start:]) == spelling[:n] {
					return shown[:start] + "~…"
				}
			}
		}
	}
	return s
}

// HomeOf returns the home directory that cwd lies in, as a slash path, or "".
func HomeOf(cwd string) string {
	parts := strings.Split(record.SlashPath(cwd), "/")
	if len(parts) > 1 && parts[0] == "" && parts[1] == "root" {
		return "/root"
	}
	// The longer starts are those of WSL, Git Bash and image-based Linux systems.
	for i := 1; i < len(parts)-1 && i <= 3; i++ {
		if parts[i] == "home" || strings.EqualFold(parts[i], "Users") {
			onDrive, inVar := len(parts[i-1]) == 1, i == 2 && parts[1] == "var"
			if i == 1 || onDrive || inVar {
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
		forms = []string{strings.ToUpper(drive) + dir[1:], drive + dir[1:], drive + "%3A" + dir[2:], "/mnt/" + drive + dir[2:], "/" + drive + dir[2:]}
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
		view := h.view(s)
		if !strings.Contains(view, h.name) {
			continue
		}
		for _, spelling := range h.spellings {
			if next := w.withoutPath(s, view, spelling, h.anyUser); next != s {
				s, view = next, h.view(next)
			}
		}
		if h.folder != "" {
			s = w.withoutFolder(s, view, h.folder)
		}
	}
	return s
}

func (w *Rewriter) withoutFolder(s, view, folder string) string {
	e := splice{s: s}
	for i := 0; ; {
		n := strings.Index(view[i:], folder)
		if n < 0 {
			return e.result()
		}
		i += n + len(folder)
		e.replace(i-len(folder), i, "--~-")
		w.note(goneHome)
	}
}

func (w *Rewriter) withoutPath(s, view, dir string, anyUser bool) string {
	e := splice{s: s}
	for i := 0; ; {
		n := strings.Index(view[i:], dir)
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
	if s[i] == '-' || s[i] == '.' {
		return i+1 < len(s) && isAlnum(s[i+1])
	}
	return isAlnum(s[i]) || s[i] == '_'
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
	escape := strings.HasSuffix(lead, `\`) // such as \n
	option := lead == " -" || lead == "-"  // such as -I
	diffSide := strings.HasSuffix(lead, " ") && (word == "a" || word == "b")
	return len(word) == 1 && (escape || option || diffSide)
}
