package redact

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bounds on the work that one command can ask for.
const (
	longestCommand = 64 << 10 // bytes parsed
	deepestCommand = 4        // commands within the arguments of commands
)

// SourceOfCommand judges the output of a shell command.
func SourceOfCommand(command string) Source {
	worthParsing, namesFiles := glanceAt(command)
	var src Source
	if worthParsing {
		sh := shell{variables: map[string]string{}}
		src = sh.script(strings.NewReplacer("$env:", "$", "$Env:", "$").Replace(command))
	}
	if !src.holdsSecrets() {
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
		if worthParsing {
			continue
		}
		program := programName(word)
		if own := rules[program]; own != nil && !slices.Contains(tried, program) {
			tried = append(tried, program)
			lower := strings.ToLower(command)
			worthParsing = slices.ContainsFunc(own, func(r commandRule) bool { return r.mayFit(lower) })
		}
		variable := oneOf(at(command, start-1), "${%:'\"") || strings.HasPrefix(word, "process.env.")
		worthParsing = worthParsing || variable && secretVariable(word) || layoutOfPath(word) != 0 ||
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
		return !some(name, isLower) && !describesValue(name) && !among(name, "PASS SSH_AUTH_SOCK")
	}
	return false
}

// A shell follows a script, to learn what reaches its standard output.
type shell struct {
	variables map[string]string // a hole for a secret, or else the text assigned
	folder    string
	sourced   bool // a store has been loaded into the environment
	depth     int
}

// unrelated is the output of a command that prints something else.
var unrelated = Source{mixed: true}

// and returns the source of two outputs, one after the other.
func (src Source) and(next Source) Source {
	return Source{src.layout | next.layout, src.mixed || next.mixed, src.echoed + next.echoed}
}

func (src Source) holdsSecrets() bool { return src.layout != 0 || strings.Contains(src.echoed, hole) }

func (sh *shell) script(text string) Source {
	if sh.depth++; sh.depth > deepestCommand {
		sh.depth--
		return unrelated
	}
	defer func() { sh.depth-- }()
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
	if secretVariable(name) || sh.sourced && len(name) > 3 && !some(name, isLower) && !describesValue(name) {
		return hole
	}
	return unknownText
}

func (sh *shell) file(path string) Source {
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
	case program == "git":
		return sh.git(args)
	case program == "find" && slices.Contains(args, "-exec") && slices.Contains(args, "cat"):
		return sh.files(args).and(unrelated)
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
		if among(arg, "ls stat file wc") {
			break
		}
	}
	return unrelated
}

func (sh *shell) nested(words []string, input Source) Source {
	if sh.depth >= 2*deepestCommand {
		return unrelated
	}
	sh.depth++
	defer func() { sh.depth-- }()
	return sh.run(words, input)
}

func knownProgram(name string) bool {
	lists := []string{searchers, copiers, extractors, shells, interpreters, wrappers, launchers, "echo printf ssh find"}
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
		case strings.Contains(line, hole) && strings.Trim(line, hole+unknownText+" ") == "":
			src.layout, src.mixed = onlyValues, true
		default:
			src.echoed += line + "\n"
			src.mixed = src.mixed || line == unknownText
		}
	}
	return src
}

// files returns the source of the operands' text, one file after another.
func (sh *shell) files(args []string) (src Source) {
	for _, arg := range args {
		if arg != "" && arg[0] != '-' && !all(arg, isDigit) {
			src = src.and(sh.file(arg))
		}
	}
	return src
}

// filter follows text through a program that prints some or all of it.
func (sh *shell) filter(program string, args []string, input Source) Source {
	searches := among(program, searchers)
	flags, script, operands := filterArguments(program, args)
	src := input
	if len(operands) > 0 && !among(program, "tee tr xargs") {
		src = sh.files(operands)
	}
	switch {
	case slices.Contains(args, "/dev/urandom"):
		return Source{layout: loneValues}
	case searches && strings.ContainsAny(flags, "q"), program == "sed" && strings.Contains(flags, "i"):
		return Source{}
	case !src.holdsSecrets():
		return unrelated
	case searches && strings.ContainsAny(flags, "clL"), printsNames(program, script, args):
		return unrelated
	case program == "xargs" && len(operands) > 0 && operands[0] != "echo":
		return unrelated
	case among(program, copiers), searches && !strings.Contains(flags, "o"):
		return src
	}
	// What is cut out of a line may have lost its name.
	switch {
	case strings.Contains(src.echoed, hole), src.layout&^(someValues|loneValues) != 0 && program != "sed" && program != "tr":
		src.layout |= onlyValues
	case slices.ContainsFunc(segments(script), SecretKey):
		src.layout |= onlyValues
	default:
		src.layout |= loneValues
	}
	return src
}

// filterArguments parts a filter's one-letter flags, its pattern or script, and its files.
func filterArguments(program string, args []string) (flags, script string, operands []string) {
	wantsScript := among(program, searchers) || among(program, "awk gawk sed jq yq gojq perl")
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case program == "cut" && among(arg, "-d -f -c"), among(arg, "-g --glob --include --exclude --exclude-dir"), arg == "-F" && strings.HasSuffix(program, "awk"):
			i++
		case arg == "-e" && wantsScript && !strings.HasSuffix(program, "q") && i+1 < len(args):
			i++
			script = args[i]
		case strings.HasPrefix(arg, "-"):
			if all(arg[1:], isAlnum) && len(arg) <= len("-rniE") {
				flags += arg[1:]
			}
		case all(arg, isDigit):
		case wantsScript && script == "":
			script = arg
		default:
			operands = append(operands, arg)
		}
	}
	return flags, script, operands
}

// printsNames reports whether a filter keeps the names of settings and drops their values.
func printsNames(program, script string, args []string) bool {
	switch program {
	case "cut":
		line := strings.Join(args, " ") + " "
		return holdsAny(line, "-f1 ", "-f 1 ")
	case "awk", "gawk":
		return strings.Contains(strings.ReplaceAll(script, " ", ""), "print$1}")
	case "jq", "yq", "gojq":
		return endsInAny(strings.TrimRight(script, "[] )"), "keys", "keys_unsorted", "length", ".name", ".Name")
	}
	return false
}

func (sh *shell) git(args []string) Source {
	i := slices.IndexFunc(args, func(a string) bool { return among(a, "show diff cat-file blame grep -p") })
	if i < 0 || slices.ContainsFunc(args, func(a string) bool { return among(a, "--stat --name-only --name-status add") }) {
		return unrelated
	}
	return sh.files(args[i+1:])
}

// inline judges an interpreter by the code or the script on its command line.
func (sh *shell) inline(args []string, input Source) Source {
	code := strings.Join(args, " ")
	readsVariable := holdsAny(code, "environ", "getenv", "process.env", "ENV[") &&
		slices.ContainsFunc(strings.FieldsFunc(code, func(c rune) bool { return c > '~' || !isWord(byte(c)) }), secretVariable)
	switch {
	case strings.Contains(code, "json.tool"):
		return sh.filter("json.tool", args[min(2, len(args)):], input)
	case holdsAny(code, generatingCode...), readsVariable:
		return Source{layout: loneValues, mixed: true}
	case input.layout != 0:
		return Source{layout: input.layout | loneValues, mixed: true}
	case len(args) > 0 && programName(args[0]) == "artisan":
		return sh.nested(args, input)
	}
	return unrelated
}
