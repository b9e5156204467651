package shell

import (
	"path"
	"slices"
	"strings"
)

// A role says whose words a stage's output is.
type role uint8

const (
	runs    role = iota // its own, about work that may fail
	acts                // few or none: it moves files, or lists them
	says                // the command's: an echo
	filters             // another stage's
	prints              // those of source code or data
	replays             // those of a log, a page or an issue, which may quote any failure
)

// A wordSet is words with a space on either side of each.
type wordSet string

func (s wordSet) has(word string) bool {
	for rest := string(s); word != "" && !strings.Contains(word, " "); {
		at := strings.Index(rest, word)
		if at < 0 {
			break
		}
		if end := at + len(word); at > 0 && rest[at-1] == ' ' && rest[end] == ' ' {
			return true
		}
		rest = rest[at+len(word):]
	}
	return false
}

func (s wordSet) hasAny(words []string) bool { return slices.ContainsFunc(words, s.has) }

const (
	actors wordSet = " cd pushd popd pwd ls tree find fd stat file du df wc mkdir rmdir rm cp mv ln touch chmod chown sleep wait true false : " +
		"export unset set exit return break continue read test [ which type whereis command hash kill pkill killall pgrep lsof fuser ss netstat " +
		"date whoami id uname hostname basename dirname realpath readlink mktemp seq trap disown cmp md5sum sha256sum shasum open clear "
	readers wordSet = " cat bat head tail less more nl tac sed awk gawk cut tr sort uniq column fold paste comm tee jq yq diff xxd od hexdump " +
		"strings base64 zcat bzcat xzcat zstdcat json.tool ps printenv env grep egrep fgrep zgrep rg ag ack ast-grep "
	// passers let lines through without regard to what they say.
	passers   wordSet = " tail head tee cat echo printf "
	greps     wordSet = " grep egrep fgrep zgrep rg ag ack "
	replayers wordSet = " curl wget http xh journalctl dmesg man history tmux screen pdftotext lynx w3m pbpaste xclip xsel wl-paste piscope pi claude codex gemini "
	// replayVerbs make a log's reader of any program: `docker logs`, `gh run view`.
	replayVerbs wordSet = " log logs logcat dumpsys events trace view describe inspect status help "
	gitReaders  wordSet = " diff grep blame status ls-files ls-tree cat-file rev-parse rev-list remote config "
	// answerers exit with 1 to say no.
	answerers wordSet = " pgrep test [ diff cmp which type command hash lsof fuser "
	killers   wordSet = " kill pkill killall wait "
	shells    wordSet = " sh bash zsh dash "
)

func roleOf(s *stage) role {
	verbs := operands(s.args)
	switch program := s.program; {
	case s.check.Kind != "":
		return runs
	case program == "echo", program == "printf":
		return says
	case program == "find" && slices.Contains(s.args, "-exec"):
		return replays
	case actors.has(program), program == "sed" && len(s.args) > 0 && strings.HasPrefix(s.args[0], "-i"):
		return acts
	case readers.has(program):
		return readerRole(s, verbs)
	case program == "git":
		return gitRole(s.args, first(verbs))
	case program == "gh" && !wordSet(" create merge edit close comment clone checkout ready review delete upload ").hasAny(verbs[:min(2, len(verbs))]),
		replayers.has(program), replayVerbs.hasAny(verbs[:min(2, len(verbs))]), slices.Contains(s.args, "--help"), s.printsStored(verbs):
		return replays
	}
	return runs
}

// printsStored reports a stage that prints a file of an archive, or a manual.
func (s *stage) printsStored(verbs []string) bool {
	option := first(s.args)
	switch s.program {
	case "unzip", "gunzip", "gzip", "xz", "zstd", "bzip2":
		return wordSet(" -p -c -dc -cd ").has(option)
	case "tar":
		return strings.Contains(option, "O") && !strings.HasPrefix(option, "--")
	case "go":
		return first(verbs) == "doc"
	}
	return s.program == "pydoc" || s.program == "perldoc"
}

// databases print rows, which may be stored errors.
const databases wordSet = " psql sqlite3 mysql mariadb duckdb redis-cli mongosh "

func readerRole(s *stage, files []string) role {
	if greps.has(s.program) && len(files) > 0 {
		files = files[1:] // the pattern
	}
	switch {
	case s.piped && !slices.ContainsFunc(files, isFileName), s.program == "tee":
		return filters
	case s.input != "", slices.ContainsFunc(files, mayQuoteOutput):
		return replays
	}
	return prints
}

// mayQuoteOutput reports a file that may hold the output of some other run.
func mayQuoteOutput(file string) bool {
	return wordSet(" .log .txt .out .err .output .md .rst .snap .golden .stderr .stdout .tap .jsonl ").has(path.Ext(file)) ||
		strings.Contains(file, "log") && !isFileName(file) || strings.HasPrefix(file, "$")
}

func gitRole(args []string, verb string) role {
	switch {
	case verb == "log" && slices.Contains(args, "--oneline"), gitReaders.has(verb) && (slices.Contains(args, "--stat") || verb == "status"), verb == "add":
		return acts
	case verb == "show", verb == "stash" && slices.Contains(args, "show"), verb == "log" && slices.ContainsFunc(args, func(arg string) bool { return hasAnyPrefix(arg, "--format", "--pretty") }):
		return replays
	case gitReaders.has(verb), verb == "log": // it indents what it quotes
		return prints
	}
	return runs
}

// searches reports whether the stage's status is an answer: no match, false, or different.
func (s *stage) searches() bool {
	if s.program == "git" {
		return wordSet(" grep diff check-ignore merge-base config show-ref ").has(first(operands(s.args)))
	}
	return greps.has(s.program) || answerers.has(s.program)
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

// places are the options whose value, the next word, says where to work. They may come before a verb.
const places wordSet = " -C -F -w -pl --prefix --filter --workspace --cwd --dir --directory --project --file --manifest-path --config "

// operands are the arguments that are neither options nor settings.
func operands(args []string) (words []string) {
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && places.has(args[i-1])
		if !isValue && !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") && !strings.Contains(arg, "=") {
			words = append(words, arg)
		}
	}
	return words
}

// A wrapper runs the command that follows it.
type wrapper struct {
	verbs   wordSet // one of which must come first, if there are any
	options wordSet // that take a value
	skips   int     // operands before the command
}

var wrappers = map[string]wrapper{
	"sudo": {options: " -u "}, "env": {options: " -u -C "}, "time": {}, "nice": {options: " -n "}, "nohup": {}, "setsid": {}, "exec": {}, "stdbuf": {},
	"timeout": {options: " -k -s --signal ", skips: 1}, "gtimeout": {options: " -k -s ", skips: 1}, "xargs": {options: " -I -n -P -d "},
	"npx": {options: " -p --package --prefix -w "}, "bunx": {}, "pnpx": {}, "uvx": {options: " --from --with --python "},
	"xvfb-run": {}, "xcrun": {}, "cross-env": {}, "rtk": {}, "corepack": {}, "fvm": {},
	"uv":     {verbs: " run ", options: " --with --python -p --project --directory --extra --group --package --env-file "},
	"poetry": {verbs: " run "}, "pipenv": {verbs: " run "}, "pdm": {verbs: " run "}, "pipx": {verbs: " run "}, "coverage": {verbs: " run "},
	"conda": {verbs: " run ", options: " -n -p "}, "micromamba": {verbs: " run ", options: " -n -p "}, "bundle": {verbs: " exec "},
	"npm": {verbs: " exec ", options: " -w --prefix "}, "pnpm": {verbs: " exec dlx ", options: " --filter -F -C --dir "},
	"yarn": {verbs: " exec dlx "}, "bun": {verbs: " x "}, "mise": {verbs: " exec x "}, "opam": {verbs: " exec "},
	"kubectl": {verbs: " exec ", options: " -n -c --namespace --context ", skips: 1},
	"nix":     {verbs: " develop "},
	"docker":  {verbs: " exec run ", options: " -e -w -u -v -p -f --name --env --network --platform --entrypoint ", skips: 1},
}

// unwrap finds the program that does the work, and its arguments.
func unwrap(words []string) (program string, args []string) {
	for {
		program, args = strings.TrimSuffix(path.Base(words[0]), ".exe"), words[1:]
		if at := strings.IndexByte(program, '@'); at > 0 { // a version
			program = program[:at]
		}
		if strings.HasPrefix(program, "python") && path.Ext(program) != ".py" || program == "py" {
			program = "python"
		}
		var inner []string
		if w, ok := wrappers[program]; ok {
			inner = w.command(args)
		} else if at := slices.Index(args[:min(3, len(args))], "-m"); at >= 0 && program == "python" {
			inner = args[at+1:]
		}
		if len(inner) == 0 {
			return program, args
		}
		words = inner
	}
}

func (w wrapper) command(args []string) []string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case w.options.has(arg):
			i++
		case strings.HasPrefix(arg, "-"), strings.Contains(arg, "="), arg == "compose":
		case w.verbs != "":
			if !w.verbs.has(arg) {
				return nil
			}
			w.verbs = ""
		case w.skips > 0:
			w.skips--
		default:
			return args[i:]
		}
	}
	return nil
}

// innerScript is the command that a stage hands to another shell, if any.
func innerScript(program string, args []string, input string) string {
	switch {
	case program == "ssh":
		return strings.Join(wrapper{options: " -i -p -o -l -J -F ", skips: 1}.command(args), " ")
	case !shells.has(program):
		return ""
	case len(args) > 1 && strings.HasPrefix(args[0], "-") && strings.HasSuffix(args[0], "c"):
		return args[1]
	case len(operands(args)) == 0:
		return input
	}
	return ""
}
