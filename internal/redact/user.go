package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	longestUser = 64   // bytes
	mostUsers   = 1000 // each costs a search of every text
)

// commonAccounts name a role rather than a person, or are words that sessions
// are full of. They are masked in paths, but not wherever else they appear.
var commonAccounts = strings.Fields(`admin administrator agent alpine api app apps assistant bar build builder centos
circleci code coder codespace data debian default demo deploy dev developer docker ec2-user error example foo git guest
home index jenkins jovyan linux local mac main model name node owner page path postgres project projects python root
runner server service someone src system test tester testuser text tmp tool ubuntu user username users vagrant vscode
web work worker workspace www you yourname`)

// LearnUsers notes the user names in the paths of s, to mask them elsewhere.
func (st *Strict) LearnUsers(s string) {
	if !st.masks.Personal {
		return
	}
	for _, m := range usersInPaths(s) {
		name := lowerASCII(s[m.Start:m.End])
		if len(st.users) < mostUsers && !slices.Contains(st.users, name) {
			st.users = append(st.users, name)
		}
	}
}

// knownUsers finds the learned names as words. One that is short, a number or
// common counts only in a folder named after a path, as in --home-dev-app--.
func (st *Strict) knownUsers(s string) (list []Match) {
	lower := lowerASCII(s)
	for _, name := range st.users {
		for i := range indexes(lower, name) {
			end := i + len(name)
			if !opensWord(s, i) && at(s, i-1) != '\\' || isAlnum(at(s, end)) {
				continue
			}
			distinctive := len(name) >= 3 && !isDigit(name[0]) && !slices.Contains(commonAccounts, name)
			if distinctive || at(s, end) == '-' && endsInAny(lower[:i], "-home-", "/home-", "-users-", "/users-") {
				list = append(list, Match{i, end, UserName})
			}
		}
	}
	return list
}

// usersInPaths finds the names of home directories, on any system.
func usersInPaths(s string) (list []Match) {
	for _, parent := range [...]string{"home", "Users", "users", "USERS", "Documents and Settings"} {
		for i := range indexes(s, parent) {
			after := i + len(parent)
			separator := separatorAt(s, after)
			if separator == "" || !strings.HasSuffix(s[:i], separator) {
				continue
			}
			root, start := i-len(separator), after+len(separator)
			end := start
			switch drive := onDrive(s, root, separator); {
			case separator == "-":
				end = userInFolder(s, root, start)
			case drive, parent != "users" && atRoot(s, root, separator):
				end = userEnd(s, start, separator, drive)
			}
			if end > start && !slices.Contains([]string{"Shared", "Public", "Default", "All Users", "linuxbrew"}, s[start:end]) && !webRoute(s, root, start, end) {
				list = append(list, Match{start, end, UserName})
			}
		}
	}
	return list
}

// pageNames are what a site calls its pages, and nobody an account.
const pageNames = "about account accounts activity analytics billing calendar cart chat checkout contact create dashboard delete details " +
	"edit explore faq favorites feed help history inbox index list login logout me messages new news notifications orders overview " +
	"posts pricing privacy products profile register reports search settings signin signup stats timeline welcome"

// webRoute reports whether the path at root, with s[start:end] in the place of a user, is a page of a site.
func webRoute(s string, root, start, end int) bool {
	if s[root] != '/' || at(s, root-1) == ':' {
		return false
	}
	name := s[start:end]
	if among(name, pageNames) || endsInAny(name, ".html", ".php", ".aspx", ".tsx", ".jsx", ".vue") {
		return true
	}
	lead := strings.TrimRight(leadIn(s, root, 24), " \"'`\\{")
	call, _ := wordBefore(s, root, " ")
	request := !some(call, isLower) && among(call, "GET POST PUT PATCH DELETE")
	return request || endsInAny(lead, "href=", " to=", "routerlink=", "route path=", "navigate(", "redirect(", "router.push(", "router.replace(", "route(",
		"app.get(", "app.post(", "router.get(", "router.post(", "mapping(")
}

// Route reports whether the path at s[start:] starts as a home directory does, but is a page of a site.
func Route(s string, start int) bool {
	name := past(s, start, "/home/", "/Users/")
	return name > start && webRoute(s, start, name, userEnd(s, name, "/", false))
}

// separatorAt returns the path separator at i, however it is escaped, or "".
func separatorAt(s string, i int) string {
	end := skip(clip(s, i, window), i, func(c byte) bool { return c == '\\' })
	switch code := clip(s, i, 3)[i:]; {
	case at(s, end) == '/', at(s, i) == '-':
		end++
	case strings.EqualFold(code, "%2F"), strings.EqualFold(code, "%5C"):
		return code
	}
	return s[i:end]
}

// onDrive reports whether a Windows drive ends at i, as C: or as /mnt/c.
func onDrive(s string, i int, separator string) bool {
	if endsInAny(s[:i], ":", "%3A", "%3a", "$") {
		return true
	}
	return isLetter(at(s, i-1)) && strings.HasSuffix(s[:i-1], separator)
}

// atRoot reports whether the separator at i starts an absolute path, or
// follows a folder in which systems keep or mount their homes.
func atRoot(s string, i int, separator string) bool {
	if opensWord(s, i) {
		return !oneOf(at(s, i-1), ".~@_") || strings.HasSuffix(s[:i], "..")
	}
	lead := leadIn(s, i, 48)
	for _, folder := range [...]string{"var", "usr", "export", "mnt", "nfs", "data", "host", "volumes", "wsl$", "wsl.localhost"} {
		for n := range indexes(lead, folder+lowerASCII(separator)) {
			mounts := folder[0] == 'w' || folder == "volumes" // a disk's or a distribution's name comes between
			if mounts && strings.Count(lead[n:], lowerASCII(separator)) == 1 {
				return true
			}
		}
		if strings.HasSuffix(lead, lowerASCII(separator)+folder) {
			return true
		}
	}
	return endsInAny(lead, " a", " b", " -i", " -l", " -o", " -v", " -c") // a side of a diff, or an option
}

// userEnd returns the end of the name at i. On Windows it may hold blanks.
func userEnd(s string, i int, separator string, blanks bool) int {
	s = clip(s, i, longestUser)
	end := nameEnd(s, i)
	for next, words := end, 1; blanks && end > i && words < 3; words++ {
		rest, blank := strings.CutPrefix(s[next:], " ")
		if !blank {
			rest, blank = strings.CutPrefix(rest, "%20")
		}
		from := len(s) - len(rest)
		next = nameEnd(s, from)
		if !blank || next == from {
			break
		}
		if strings.HasPrefix(s[next:], separator) || s[next:] == "" && isUpper(s[from]) {
			return next
		}
	}
	return end
}

func nameEnd(s string, i int) int {
	end := i
	for end < len(s) {
		r, size := utf8.DecodeRuneInString(s[end:])
		inside := end > i && (strings.ContainsRune(".-", r) || unicode.IsMark(r))
		if !inside && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			break
		}
		end += size
	}
	return i + len(strings.TrimRight(s[i:end], ".-"))
}

// userInFolder returns the end of the name at i if it is in one of Pi's folder
// names, such as --home-dev-app-- or --C--Users-dev--, and otherwise i. root is
// the dash before "home" or "Users".
func userInFolder(s string, root, i int) int {
	folder := s[i:skip(clip(s, i, window), i, isDotted)]
	if at(s, root-1) != '-' || !strings.HasSuffix(strings.TrimRight(folder, "."), "--") {
		return i
	}
	return i + strings.IndexByte(folder, '-')
}
