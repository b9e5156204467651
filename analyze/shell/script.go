package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bounds on the work that one command can ask for.
const (
	longestCommand = 64 << 10 // bytes
	mostStages     = 200
	deepestShell   = 3 // of `sh -c` within `sh -c`
)

// A stage is one simple command, without wrappers such as sudo or npx.
type stage struct {
	program string
	args    []string
	input   string // a here-document
	role    role
	check   Check // has no Kind unless the stage is one
	setting

	// last is set if the whole command's status may be this stage's.
	last bool
	// filters are the stages that its output passes through.
	filters []*stage
	// sources are the stages whose saved output it prints.
	sources []*stage
	// tells is what an echo gives away about earlier stages.
	tells report
}

// A setting is what a stage takes from the syntax around it.
type setting struct {
	diverted bool // its output goes to a file or a variable
	muted    bool // and so do its errors
	saved    bool // it goes to a file that keeps it
	piped    bool // it reads another stage's output
	optional bool // it may not have run
	probe    bool // a condition, or a trial of stashed code: failing is one of its answers
	guarded  bool // || follows
	looped   bool
	detached bool
}

// proved reports whether the command's success shows that the stage succeeded.
func (s *stage) proved() bool { return s.last && !s.optional }

// A report ties an echo to the status of other stages.
type report struct {
	about []*stage
	// outcome is theirs if the echo ran at all. If it is Unknown, the echo prints their status.
	outcome Outcome
}

// A script is a command's stages, in the order written.
type script struct {
	stages []*stage
	// runs is set if any stage does more than print or move files.
	runs bool
	// launches and asks are set if any stage starts a server, or makes a request to a local one.
	launches, asks bool
}

// A scriptReader flattens a syntax tree. Each method that takes a part of the tree
// returns the stages from which that part may take its status.
type scriptReader struct {
	script
	parser            *syntax.Parser
	depth             int
	errexit, pipefail bool
	stashed           bool
	// previous is what $? stands for, and pipeline the start of the latest pipeline.
	previous, pipeline []*stage
	// outputs and statuses are by the file or $variable that holds them.
	outputs, statuses map[string][]*stage
}

// parse gives no stages for a command that is too long, or is not Bash.
func parse(parser *syntax.Parser, command string) *script {
	r := scriptReader{parser: parser}
	for _, s := range r.text(command, setting{}) {
		s.last = true
	}
	r.runs = slices.ContainsFunc(r.stages, func(s *stage) bool { return s.role == runs })
	r.launches, r.asks = slices.ContainsFunc(r.stages, (*stage).launches), slices.ContainsFunc(r.stages, (*stage).asksLocally)
	return new(r.script)
}

func (r *scriptReader) text(command string, in setting) []*stage {
	if len(command) > longestCommand || r.depth > deepestShell {
		return nil
	}
	file, err := r.parser.Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.list(file.Stmts, in)
}

func (r *scriptReader) list(statements []*syntax.Stmt, in setting) (last []*stage) {
	for _, statement := range statements {
		if !r.errexit {
			last = nil
		}
		r.previous = r.statement(statement, in)
		last = append(last, r.previous...)
	}
	return last
}

func (r *scriptReader) statement(statement *syntax.Stmt, in setting) []*stage {
	if len(r.stages) >= mostStages {
		return nil
	}
	in.detached, in.probe = in.detached || statement.Background, in.probe || statement.Negated
	file, input := redirect(statement.Redirs, &in)
	in.saved = in.saved || file != "" && !strings.HasPrefix(file, "/dev/")
	first := len(r.stages)
	last := r.command(statement.Cmd, input, in)
	if file != "" {
		remember(&r.outputs, file, r.stages[first:])
	}
	if statement.Background || statement.Negated {
		return nil
	}
	return last[:min(len(last), mostStages)] // `exit $?` repeats stages, and nesting would multiply them
}

// redirect applies redirections, and returns the file that takes the output and any here-document.
func redirect(all []*syntax.Redirect, in *setting) (file, input string) {
	for _, to := range all {
		ofErrors := to.N != nil && to.N.Value == "2"
		switch op := to.Op; {
		case to.Hdoc != nil:
			input = spell(to.Hdoc)
		case op == syntax.DplOut:
			in.muted = in.muted || ofErrors && in.diverted
		case op == syntax.RdrAll, op == syntax.AppAll:
			in.diverted, in.muted, file = true, true, spell(to.Word)
		case op != syntax.RdrOut && op != syntax.AppOut:
		case ofErrors:
			in.muted = true
		default:
			in.diverted, file = true, spell(to.Word)
		}
	}
	return file, input
}

func remember(in *map[string][]*stage, name string, stages []*stage) {
	if *in == nil {
		*in = map[string][]*stage{}
	}
	(*in)[name] = slices.Clone(stages)
}

func (r *scriptReader) command(command syntax.Command, input string, in setting) []*stage {
	body, condition := in, in
	body.optional, condition.probe = true, true
	switch c := command.(type) {
	case *syntax.CallExpr:
		return r.call(c, input, in)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return r.pipe(c, in)
		}
		return r.chain(c, in)
	case *syntax.Block:
		return r.list(c.Stmts, in)
	case *syntax.Subshell:
		return r.list(c.Stmts, in)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return r.statement(c.Stmt, in)
		}
	case *syntax.TestClause:
		return r.add(&stage{program: "test", setting: in})
	case *syntax.IfClause:
		var last []*stage
		for ; c != nil; c = c.Else {
			r.list(c.Cond, condition)
			last = append(last, r.list(c.Then, body)...)
		}
		return last
	case *syntax.ForClause:
		body.looped = true
		return r.list(c.Do, body)
	case *syntax.WhileClause:
		body.looped = true
		r.list(c.Cond, condition)
		return r.list(c.Do, body)
	}
	return nil
}

func (r *scriptReader) pipe(c *syntax.BinaryCmd, in setting) []*stage {
	first := len(r.stages)
	left := r.statement(c.X, in)
	if inner, ok := c.X.Cmd.(*syntax.BinaryCmd); !ok || inner.Op != syntax.Pipe && inner.Op != syntax.PipeAll {
		r.pipeline = left
	}
	middle := len(r.stages)
	in.piped = true
	right := r.statement(c.Y, in)
	for _, filter := range r.stages[middle:] {
		if filter.program == "tee" && len(filter.args) > 0 {
			remember(&r.outputs, filter.args[len(filter.args)-1], r.stages[first:middle])
		}
		for _, s := range r.stages[first:middle] {
			s.filters = append(s.filters, filter)
		}
	}
	if r.pipefail {
		return slices.Concat(left, right)
	}
	return right
}

const removals wordSet = " rm rmi remove delete uninstall stop kill kill-session down drop -d -D "

// chain takes && and ||.
func (r *scriptReader) chain(c *syntax.BinaryCmd, in setting) []*stage {
	or, before, outcome := c.Op == syntax.OrStmt, in, Passed
	if or {
		before.guarded, in.optional, outcome = true, true, Failed
	}
	left := r.statement(c.X, before)
	r.previous = left
	middle := len(r.stages)
	right := r.statement(c.Y, in)
	if middle == len(r.stages) {
		return left
	}
	next := r.stages[middle]
	if next.role == says && next.tells.about == nil {
		next.tells = report{left, outcome}
	}
	for _, s := range left { // a first try, or the removal of what may not be there
		s.probe = s.probe || or && (next.role == runs || s.check.Kind == "" && removals.hasAny(s.args))
	}
	for _, s := range right { // a second try stands for both
		s.optional = s.optional && (!or || next.role != runs || before.optional)
	}
	if or && !slices.ContainsFunc(r.stages[middle:], func(s *stage) bool { return s.program == "exit" }) {
		return right
	}
	return slices.Concat(left, right)
}

func (r *scriptReader) call(c *syntax.CallExpr, input string, in setting) []*stage {
	if len(c.Args) == 0 {
		return r.assign(c.Assigns, in)
	}
	words := make([]string, len(c.Args))
	for i, word := range c.Args {
		words[i] = spell(word)
	}
	program, args := unwrap(words)
	if inner := innerScript(program, args, input); inner != "" {
		return r.text(inner, in)
	}
	s := &stage{program: program, args: args, input: input, setting: in}
	s.probe = s.probe || r.stashed
	switch {
	case program == "set":
		r.pipefail = r.pipefail || slices.Contains(args, "pipefail")
		r.errexit = len(args) > 0 && (strings.HasPrefix(args[0], "-e") || r.errexit && args[0] != "+e")
	case program == "exit" && len(args) == 1 && r.statusIn(args[0]) != nil:
		return r.statusIn(args[0])
	case program == "git" && len(args) > 0 && args[0] == "stash":
		r.stashed = len(args) == 1 || args[1] == "push" || strings.HasPrefix(args[1], "-")
	}
	return r.add(s)
}

func (r *scriptReader) add(s *stage) []*stage {
	s.check = checkOf(s.program, s.args)
	s.role = roleOf(s)
	if s.role != runs && s.role != acts {
		for _, arg := range s.args {
			s.sources = append(s.sources, r.outputs[arg]...)
			if about := r.statusIn(arg); about != nil && s.role == says {
				s.tells.about = about
			}
		}
	}
	if len(s.sources) > 0 {
		s.role = filters
		for _, source := range s.sources {
			source.filters = append(source.filters, s)
		}
	}
	r.stages = append(r.stages, s)
	return []*stage{s}
}

// assign follows `out=$(make)` and `code=$?`.
func (r *scriptReader) assign(assignments []*syntax.Assign, in setting) (last []*stage) {
	in.diverted = true
	for _, a := range assignments {
		if a.Value == nil || a.Name == nil || len(a.Value.Parts) == 0 {
			continue
		}
		part, first := a.Value.Parts[0], len(r.stages)
		if quoted, ok := part.(*syntax.DblQuoted); ok && len(quoted.Parts) > 0 {
			part = quoted.Parts[0]
		}
		if inner, ok := part.(*syntax.CmdSubst); ok {
			last = r.list(inner.Stmts, in)
			remember(&r.outputs, "$"+a.Name.Value, r.stages[first:])
		} else if about := r.statusIn(spell(a.Value)); about != nil {
			remember(&r.statuses, "$"+a.Name.Value, about)
		}
	}
	return last
}

// statusIn is the stages whose status is the first variable of a word, or nil.
func (r *scriptReader) statusIn(word string) []*stage {
	switch _, name := cutVariable(word); name {
	case "$?":
		return r.previous
	case "$PIPESTATUS", "$pipestatus":
		return r.pipeline
	default:
		return r.statuses[name]
	}
}

// cutVariable finds the first variable of spelled text. Its name is empty if there is none.
func cutVariable(text string) (before, name string) {
	start := strings.IndexByte(text, '$')
	if start < 0 {
		return text, ""
	}
	after, isStatus := strings.CutPrefix(text[start+1:], "?")
	if !isStatus {
		after = strings.TrimLeftFunc(after, func(r rune) bool { return r == '_' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' })
	}
	return text[:start], text[start : len(text)-len(after)]
}

// spell is a word without its quotes. A variable is $name, and any other expansion a bare $.
func spell(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return spellParts(word.Parts)
}

func spellParts(parts []syntax.WordPart) string {
	if len(parts) != 1 {
		var text strings.Builder
		for i := range parts {
			text.WriteString(spellParts(parts[i : i+1]))
		}
		return text.String()
	}
	switch part := parts[0].(type) {
	case *syntax.Lit:
		return part.Value
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return spellParts(part.Parts)
	case *syntax.ParamExp:
		if part.Param != nil {
			return "$" + part.Param.Value
		}
	}
	return "$"
}

// A Stage is one simple command, without wrappers such as sudo or npx.
type Stage struct {
	Program string
	Args    []string
	Input   string // a here-document
	// Saved is set if its output goes to a file.
	Saved bool
}

// Stages lists those of a command in the order written. What is not Bash is one stage.
func (j *Judge) Stages(command string) []Stage {
	var all []Stage
	for _, s := range j.script(command).stages {
		all = append(all, Stage{s.program, s.args, s.input, s.saved})
	}
	if all == nil {
		return []Stage{{Input: command}}
	}
	return all
}

// Searches reports whether a command has a stage whose status is an answer, such as
// no match, and whether it has no other stage.
func Searches(command string) (searches, alone bool) {
	stages := parse(syntax.NewParser(), command).stages
	return slices.ContainsFunc(stages, (*stage).searches), len(stages) == 1
}
