package review

import (
	"slices"
	"strings"

	"piscope/analyze/shell"
)

const (
	// Only the start of a long stage is compared.
	commandBytes = 2000
	mostWords    = 48
)

// commandWords is what a shell command is about, for telling a retry from other work.
type commandWords struct {
	// words leaves out flags, folders, launchers and whatever only moves, waits, prints or filters.
	words []string
	// programs are those of its stages that do more than look.
	programs []string
	// looks is set if it runs only programs that show things, writes if it plainly writes a
	// file, and waits if it sleeps or asks how something is getting on, and restarts nothing.
	looks, writes, waits bool
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// A launcher is what changes when the same thing is tried another way.
	launchers = wordSet("bash sh zsh run " +
		"npm npx pnpm yarn bun bunx node tsx deno python python3 py uv uvx poetry pipenv pip pip3 bundle mise git go cargo docker")
	fillers = wordSet("cd pushd popd echo printf sleep true false set export source . wait exit")
	viewers = wordSet("cat head tail grep egrep rg ag ls find fd wc sed awk sort uniq cut tr jq nl tee less tree stat file which type command " +
		"pwd ps pgrep lsof ss netstat diff du df [ [[ status log logs show blame branch rev-parse ls-files")
	// These say so as a program's first or second argument.
	viewingVerbs = wordSet("ps ls list logs status view show describe inspect info version help --version --help")
	// A chore may name what failed, but does not try it again.
	chores       = wordSet("rm mv cp ln chmod touch mkdir kill pkill killall open code add checkout restore install i remove uninstall apt apt-get brew sed cat")
	restartWords = wordSet("kill pkill killall start restart up")
	waitingVerbs = wordSet("wait watch status checks")
)

func readCommand(stages []shell.Stage) *commandWords {
	c := &commandWords{looks: true}
	var viewed []string
	var restarts bool
	for _, stage := range stages {
		text := stage.Program + " " + strings.Join(stage.Args, " ") + " " + stage.Input
		words := strings.FieldsFunc(text[:min(len(text), commandBytes)], partsWords)
		all := words
		for len(words) > 0 && (launchers[baseName(words[0])] || strings.Contains(words[0], "=") || !isWord(words[0])) {
			words = words[1:]
		}
		writes := writesFile(stage, text)
		verbs := words[min(1, len(words)):min(3, len(words))]
		among := func(set map[string]bool) bool {
			return slices.ContainsFunc(verbs, func(w string) bool { return set[w] })
		}
		c.writes, c.waits = c.writes || writes, c.waits || among(waitingVerbs)
		switch {
		case len(all) == 0:
		case len(words) == 0: // such as `node --version`
			viewed = addWords(viewed, all)
		case fillers[words[0]] && !writes:
			c.waits = c.waits || words[0] == "sleep"
		case (viewers[words[0]] || among(viewingVerbs) || all[0] == "test") && !writes:
			viewed = addWords(viewed, words)
		default:
			c.looks, c.words, c.programs = false, addWords(c.words, words), addWords(c.programs, words[:1])
			restarts = restarts || slices.ContainsFunc(all, func(w string) bool { return restartWords[w] })
		}
	}
	c.waits = c.waits && !restarts
	if c.looks {
		c.words = viewed
	}
	return c
}

func partsWords(r rune) bool {
	return r <= ' ' || r == '"' || r == '\'' || r == '`' || r == ',' || r == '(' || r == ')'
}

// writesFile is true of an edit in place, and of a here-document or text that is sent to a file.
func writesFile(stage shell.Stage, text string) bool {
	switch stage.Program {
	case "sed", "perl":
		return strings.Contains(text, " -i") || strings.Contains(text, " -pi")
	case "cat", "echo", "printf":
		return stage.Saved
	}
	return stage.Program == "patch" || stage.Program == "apply_patch" || strings.Contains(text, ".write")
}

// isWord is false of a flag, a redirection and a number.
func isWord(word string) bool {
	return !strings.ContainsAny(word[:1], "-<>") && !strings.Contains(word, ">") && strings.Trim(word, `0123456789.\`) != ""
}

func addWords(to, words []string) []string {
	for _, word := range words {
		if _, value, ok := strings.Cut(word, "="); ok && word[0] == '-' && value != "" {
			word = value
		}
		if len(to) == mostWords || !isWord(word) {
			continue
		}
		if _, address, ok := strings.Cut(word, "://"); ok {
			word, _, _ = strings.Cut(address, "/")
		}
		if word = baseName(word); word != "" && !slices.Contains(to, word) {
			to = append(to, word)
		}
	}
	return to
}

func baseName(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

func (c *commandWords) shared(other *commandWords) (n int) {
	for _, word := range c.words {
		if slices.Contains(other.words, word) {
			n++
		}
	}
	return n
}

// within reports whether c names nothing that other does not.
func (c *commandWords) within(other *commandWords) bool { return c.shared(other) == len(c.words) }

// sharesProgram reports whether both run some one program.
func (c *commandWords) sharesProgram(other *commandWords) bool {
	return slices.ContainsFunc(c.programs, func(p string) bool { return slices.Contains(other.programs, p) })
}

// handles reports whether c does something else with all the files that an earlier command named.
func (c *commandWords) handles(earlier *commandWords) bool {
	files := slices.DeleteFunc(slices.Clone(earlier.words), func(w string) bool { return slices.Contains(earlier.programs, w) || !strings.Contains(w, ".") })
	return len(files) > 0 && !c.writes && (&commandWords{words: files}).within(c) && slices.ContainsFunc(c.programs, func(p string) bool { return !chores[p] })
}

// retries reports whether c has all the words of an earlier command, or they have most in common.
func (c *commandWords) retries(earlier *commandWords) bool {
	if !c.looks && !c.sharesProgram(earlier) && !slices.ContainsFunc(c.programs, func(p string) bool { return !chores[p] }) {
		return false
	}
	n := c.shared(earlier)
	return n > 0 && c.looks == earlier.looks && (n == len(earlier.words) || 4*n > len(c.words)+len(earlier.words))
}
