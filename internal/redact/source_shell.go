package redact

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bounds on the work that one command can ask for.
const (
	longestCommand = 64 << 10 // bytes parsed
	mostNested     = 200      // commands within the arguments of commands
)

// SourceOfCommand judges the output of a shell command.
func SourceOfCommand(command string) Source {
	worthParsing, namesFiles := glanceAt(command)
	var src Source
	if worthParsing {
		sh := shell{variables: map[string]string{}}
		src = sh.script(strings.NewReplacer("$env:", "$", "$Env:", "$").Replace(command))
	}
	if src.layout &^= secretLines; !src.holdsSecrets() {
		src = Source{}
	}
	if namesFiles {
		src.layout |= byFile
	}
	return src
}

// glanceAt reads a command's words without parsing it, which settles most commands.
func glanceAt(command string) (worthParsing, namesFiles bool) {
	rules := loadCommandRules()
	inWord := func(c byte) bool { return isDotted(c) || c == '/' || c == '\\' }
	cuts := holdsAny(command, "jq ", "yq ", "cut ", "awk ")
	var tried []string
	for start, end := 0, 0; start < len(command); start = end + 1 {
		end = skip(command, start, inWord)
		word := command[start:end]
		switch word {
		case "":
			continue
		case "grep", "egrep", "rg", "ag", "ack", "diff", "show", "log", "head", "tail", "Select-String", "findstr":
			namesFiles = true
			continue
		}
		if worthParsing || word[0] == '-' || len(word) < 2 && word != "k" {
			continue
		}
		program := programName(word)
		if own := rules[program]; own != nil && !slices.Contains(tried, program) {
			tried = append(tried, program)
			lower := strings.ToLower(command)
			worthParsing = slices.ContainsFunc(own, func(r commandRule) bool { return r.mayFit(lower) })
		}
		mayName := cuts || oneOf(at(command, start-1), "${%:'\"") || strings.HasPrefix(word, "process.env.")
		worthParsing = worthParsing || mayName && (secretVariable(word) || secretFile(word)) || layoutOfPath(word) != 0 ||
			program == "base64" || among(program, databases) && queriesSecret(command[end:]) ||
			endsInAny(program, "secrets", "urandom", ".aws", ".kube", ".docker") || endsInAny(word, generatingCode...)
	}
	return worthParsing, namesFiles
}

// secretVariable reports whether an environment variable of this name holds a secret.
func secretVariable(name string) bool {
	switch r := roleOf(name); {
	case r >= token:
		return r != token || some(name, isUpper) || strings.Contains(name, "_")
	case r == likely:
		return !some(name, isLower) && !describesValue(name) && name != "PASS"
	}
	if endsInAny(name, "_URL", "_URI") && holdsAny(name, "DATABASE", "DB_", "POSTGRES", "MYSQL", "MONGO", "REDIS", "AMQP", "BROKER", "SMTP") {
		return true
	}
	return endsInAny(name, "_PIN", "_DSN", "_SK", "_OTP", "_WEBHOOK", "_WEBHOOK_URL", "_CONNECTION_STRING")
}

// secretFile reports whether a variable holds the path of a secret, as POSTGRES_PASSWORD_FILE does.
func secretFile(name string) bool {
	name, ok := strings.CutSuffix(name, "_FILE")
	return ok && SecretKey(name)
}

// A shell follows a script, to learn what reaches its standard output.
type shell struct {
	variables map[string]string // a hole for a secret, or else the text assigned
	folder    string
	listed    Source // of the files that were last listed, for xargs
	sourced   bool   // a store has been loaded into the environment
	nestings  int    // how many of mostNested are used
}

// unrelated is the output of a command that prints something else.
var unrelated = Source{mixed: true}

// and returns the source of two outputs, one after the other.
func (src Source) and(next Source) Source {
	return Source{src.layout | next.layout, src.mixed || next.mixed, src.echoed + next.echoed}
}

func (src Source) holdsSecrets() bool {
	return src.layout&^secretLines != 0 || strings.Contains(src.echoed, hole)
}

func (sh *shell) script(text string) Source {
	if sh.nestings++; sh.nestings > mostNested {
		return unrelated
	}
	if len(text) <= longestCommand && strings.Count(text, "(") < longestCommand/64 {
		if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			return sh.statements(file.Stmts)
		}
	}
	// Another shell's syntax, or a command cut short: its parts may still be plain.
	src := unrelated
	for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("\n;&|(){}", c) }) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(clip(part, 0, window)))
		src = src.and(sh.run(words, Source{}))
	}
	return src
}

func (sh *shell) statements(list []*syntax.Stmt) (src Source) {
	for _, stmt := range list {
		src = src.and(sh.statement(stmt, Source{}))
	}
	return src
}

// statement returns what stmt prints when it reads input.
func (sh *shell) statement(stmt *syntax.Stmt, input Source) Source {
	diverted := false
	for _, r := range stmt.Redirs {
		switch target := sh.word(r.Word); r.Op {
		case syntax.RdrIn:
			input = sh.file(target)
		case syntax.WordHdoc:
			input = Source{echoed: target + "\n"}
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
			diverted = diverted || (r.N == nil || r.N.Value == "1") && !among(target, "/dev/stdout /dev/stderr /dev/tty")
		}
	}
	src := sh.command(stmt.Cmd, input)
	if diverted {
		return Source{}
	}
	return src
}

func (sh *shell) command(cmd syntax.Command, input Source) Source {
	switch c := cmd.(type) {
	case nil: // $(<file)
		return input
	case *syntax.CallExpr:
		sh.assign(c.Assigns)
		return sh.run(sh.words(c.Args), input)
	case *syntax.DeclClause:
		sh.assign(c.Args)
		if !slices.ContainsFunc(c.Args, func(a *syntax.Assign) bool { return !a.Naked || a.Name != nil || a.Value.Lit() == "" }) {
			return Source{layout: someValues}
		}
		return Source{}
	case *syntax.BinaryCmd:
		first := sh.statement(c.X, input)
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return sh.statement(c.Y, first)
		}
		return first.and(sh.statement(c.Y, input))
	case *syntax.Subshell:
		return sh.statements(c.Stmts)
	case *syntax.Block:
		return sh.statements(c.Stmts)
	case *syntax.IfClause:
		src := sh.statements(c.Cond).and(sh.statements(c.Then))
		if c.Else != nil {
			src = src.and(sh.command(c.Else, input))
		}
		return src
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			items := sh.words(loop.Items)
			if i := slices.IndexFunc(items, func(item string) bool { return sh.file(item).layout != 0 }); i >= 0 {
				sh.variables[loop.Name.Value] = items[i]
			}
		}
		return sh.statements(c.Do)
	case *syntax.WhileClause:
		return sh.statements(c.Do).and(input)
	case *syntax.TestClause:
		return Source{}
	}
	return unrelated
}

func (sh *shell) assign(list []*syntax.Assign) {
	for _, a := range list {
		if value := sh.word(a.Value); a.Name != nil && !a.Naked && !secretVariable(a.Name.Value) {
			sh.variables[a.Name.Value] = clip(value, 0, window)
		} else if a.Name == nil && strings.Contains(value, hole) { // export $(cat .env)
			sh.sourced = true
		}
	}
}

func (sh *shell) words(list []*syntax.Word) (words []string) {
	for _, w := range list {
		words = append(words, sh.word(w))
	}
	return words
}

// unknownText stands for text that only running the command would tell.
const unknownText = "\x01"

// word returns the text of w, with a hole for each secret that it expands to.
func (sh *shell) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return sh.parts(w.Parts)
}

func (sh *shell) parts(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(strings.ReplaceAll(p.Value, `\"`, `"`), `\$`, "$"))
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(sh.parts(p.Parts))
		case *syntax.ParamExp:
			b.WriteString(sh.parameter(p))
		case *syntax.CmdSubst:
			if sh.statements(p.Stmts).holdsSecrets() {
				b.WriteString(hole)
			} else {
				b.WriteString(unknownText)
			}
		default:
			b.WriteString(unknownText)
		}
	}
	return b.String()
}

func (sh *shell) parameter(p *syntax.ParamExp) string {
	onlyIfSet := p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	if p.Param == nil || p.Length || onlyIfSet {
		return unknownText
	}
	return sh.variable(p.Param.Value)
}

func (sh *shell) variable(name string) string {
	if value, ok := sh.variables[name]; ok {
		return value
	}
	if secretFile(name) {
		return "/run/secrets/" + unknownText
	}
	if secretVariable(name) || sh.sourced && len(name) > 3 && !some(name, isLower) && !describesValue(name) {
		return hole
	}
	return unknownText
}

func (sh *shell) file(path string) Source {
	if path == "/dev/urandom" {
		return Source{layout: loneValues}
	}
	found := layoutOfPath(path)
	if found == 0 && sh.folder != "" && !oneOf(at(path, 0), "/~-") {
		found = layoutOfPath(sh.folder + "/" + path)
	}
	return Source{layout: found, mixed: found == 0}
}

// run returns what the simple command of these words prints when it reads input.
func (sh *shell) run(words []string, input Source) Source {
	if len(words) == 0 {
		return Source{}
	}
	program, args := programName(words[0]), words[1:]
	if found := layoutOfProgram(program, args); found != 0 {
		return Source{layout: found}
	}
	switch {
	case words[0] == hole && len(args) == 0: // PowerShell prints an expression
		return Source{layout: onlyValues}
	case among(program, "echo printf print write-output write-host"):
		return sh.echo(program, args)
	case program == "printenv":
		if slices.ContainsFunc(args, func(name string) bool { return sh.variable(name) == hole }) {
			return Source{layout: onlyValues, mixed: len(args) > 1}
		}
	case among(program, silent):
		if len(args) > 0 && program == "cd" {
			sh.folder = strings.TrimRight(args[0], "/")
		} else if len(args) > 0 && among(program, "source .") {
			sh.sourced = sh.sourced || sh.file(args[0]).layout&dotenv != 0
		}
		return Source{}
	case among(program, searchers), among(program, copiers), among(program, extractors):
		return sh.filter(program, args, input)
	case printsFile(program, args):
		return sh.files(args)
	case among(program, databases) && queriesSecret(strings.Join(args, " ")):
		return Source{layout: queryRows}
	case program == "git":
		return sh.git(args)
	case among(program, "find fd ls"):
		if sh.listed = sh.files(args); slices.Contains(args, "cat") { // -exec cat
			return sh.listed.and(unrelated)
		}
	case among(program, interpreters):
		return sh.inline(args, input)
	case among(program, shells):
		if i := slices.IndexFunc(args, func(a string) bool { return among(a, "-c -lc -ec -ic -xc /c -command") }); i >= 0 || program == "eval" {
			return sh.script(strings.Join(args[i+1:], " "))
		}
	case program == "ssh", among(program, wrappers):
		return sh.within(args, input)
	case among(program, launchers):
		if i := slices.IndexFunc(args, func(a string) bool { return among(a, "exec run ssh") }); i >= 0 {
			return sh.within(args[i+1:], input)
		}
	}
	return unrelated
}

// within finds the command among the arguments of one that runs it. Each has
// options of its own, so the command is the first word that is a known program.
func (sh *shell) within(args []string, input Source) Source {
	for i, arg := range args {
		if option, command, ok := strings.Cut(arg, "="); ok && option == "--command" {
			return sh.script(command)
		} else if first, _, _ := strings.Cut(arg, " "); first != arg && !strings.Contains(first, "=") {
			return sh.script(strings.Join(args[i:], " "))
		}
		optionValue := i > 0 && among(args[i-1], "-u -n -c --user --namespace --container")
		if !optionValue && knownProgram(programName(arg)) {
			// A host or container may be named as a program is: docker exec vault vault read.
			if src := sh.nested(args[i:], input); src != unrelated || i+1 == len(args) || !knownProgram(programName(args[i+1])) {
				return src
			}
		}
		if among(arg, "ls stat file wc") || sh.nestings > mostNested {
			break
		}
	}
	return unrelated
}

func (sh *shell) nested(words []string, input Source) Source {
	if sh.nestings++; sh.nestings > mostNested {
		return unrelated
	}
	return sh.run(words, input)
}

func knownProgram(name string) bool {
	lists := []string{searchers, copiers, extractors, shells, interpreters, wrappers, launchers, databases, "echo printf ssh find"}
	return loadCommandRules()[name] != nil || slices.ContainsFunc(lists, func(list string) bool { return among(name, list) })
}

func (sh *shell) echo(program string, args []string) Source {
	for len(args) > 0 && among(args[0], "-n -e -ne -en --") {
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if program == "printf" && len(args) > 0 {
		text = args[0]
		for _, arg := range args[1:] {
			if !strings.Contains(text, "%s") && len(text) < longestCommand {
				text += args[0]
			}
			text = strings.Replace(text, "%s", arg, 1)
		}
	} else if name := strings.Trim(text, "%"); len(name)+2 == len(text) && secretVariable(name) { // cmd.exe
		text = hole
	}
	text = strings.TrimSuffix(strings.ReplaceAll(text, `\n`, "\n"), "\n")
	var src Source
	for line := range strings.SplitSeq(text, "\n") {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case strings.Trim(line, hole+" ") == "":
			src.layout = onlyValues
		default:
			src.echoed += line + "\n"
			src.mixed = src.mixed || line == unknownText
		}
	}
	return src
}
