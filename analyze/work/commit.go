package work

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"piscope/internal/record"
)

// A Commit is one that a command made. Its text is not yet masked.
type Commit struct {
	// Hash is as git printed it, and empty for a quiet commit that no log showed.
	Hash, Subject string
	// Amends is set when it replaces the commit before it.
	Amends bool
}

var (
	// commitLine is what git prints of a new commit: [main 3f78685] Fix the cart,
	// with "(root-commit)" or "detached HEAD" in any language before the hash.
	commitLine = regexp.MustCompile(`^\[[^\[\]]+ ([0-9a-f]{7,64})\](?: (.*))?$`)
	// logLine is one of git log --oneline.
	logLine = regexp.MustCompile(`^(?:\* )?([0-9a-f]{7,64}) (?:\(HEAD[^)]*\) )?(.*)$`)
	runsGit = regexp.MustCompile(`\bgit\b`)
	// refusal is how git or a hook says that it made no commit, where a pipe may hide the exit status.
	refusal = regexp.MustCompile(`(?im)^(?:fatal:|error:|aborting commit|nothing (?:added )?to commit|no changes added|husky - )|\bhook (?:failed|exited)|\.\.\.Failed$`)
	// quietFlag and messageFlag allow other short options in the same word, as in -qam.
	quietFlag   = regexp.MustCompile(`^(?:--quiet$|-[ansev]*q)`)
	messageFlag = regexp.MustCompile(`(?s)^(?:--message(?:=|$)|-[ansevq]*m)(.*)`)
)

// Commits lists those that e is the output of: a call's, a script's or the user's own
// command's. It needs the part Calls.
func (e *Step) Commits() (made []Commit) {
	command, failed := e.committing()
	if command == "" {
		return nil
	}
	output := record.Seen(strings.Join(record.Texts(e.Blocks), "\n")).Text
	for line := range strings.Lines(output) {
		if line[0] != '[' {
			continue
		}
		if m := commitLine.FindStringSubmatch(strings.TrimRight(line, "\r\n")); m != nil {
			made = append(made, Commit{Hash: strings.Clone(m[1]), Subject: strings.Clone(m[2])})
		}
	}
	if len(made) > 0 && !strings.Contains(command, "--amend") { // which spares parsing most
		return made
	}
	asked := commitsAsked(command)
	for i := range min(len(made), len(asked)) {
		made[i].Amends = asked[i].Amends
	}
	if len(made) > 0 {
		return made
	}
	for _, c := range asked {
		if c.Hash = loggedHash(output, c.Subject); (c.Hash != "" || c.quiet && !failed) && !refusal.MatchString(output) {
			made = append(made, c.Commit)
		}
	}
	return made
}

// committing is the commands behind e that may commit, unlike one that prints an old log, and whether one failed.
func (e *Step) committing() (command string, failed bool) {
	add := func(text string, ok bool) {
		if strings.Contains(text, "commit") || strings.Contains(text, "git") && runsGit.MatchString(text) {
			command, failed = command+text+"\n", failed || !ok
		}
	}
	addCall := func(c *Call) {
		if c.Action == record.Shell {
			add(c.Subject(), c.Status == record.CallOK)
		}
	}
	switch {
	case e.Repeat:
	case e.Call != nil:
		addCall(e.Call)
		for i := range e.Call.Inner {
			addCall(&e.Call.Inner[i])
		}
	case e.Role == record.UserBash:
		for i := range e.Blocks {
			if b := &e.Blocks[i]; b.Kind == record.CommandBlock {
				add(b.Text.String(), !e.IsError)
			}
		}
	}
	return command, failed
}

// loggedHash is that of the commit with this subject in a short log.
func loggedHash(output, subject string) string {
	if subject == "" {
		return ""
	}
	for line := range strings.Lines(output) {
		if line = strings.TrimRight(line, "\r\n"); strings.HasSuffix(line, subject) {
			if m := logLine.FindStringSubmatch(line); m != nil && m[2] == subject {
				return strings.Clone(m[1])
			}
		}
	}
	return ""
}

// An askedCommit is what a git commit command says of its commit.
type askedCommit struct {
	Commit
	quiet bool // git says nothing if it succeeds
}

// commitsAsked finds each git commit that a script runs, and none that it only quotes.
func commitsAsked(script string) (asked []askedCommit) {
	const longest = 64 << 10 // bytes; also bounds how deep the parser goes
	if len(script) > longest || !strings.Contains(script, " commit") {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			if args, ok := commitArguments(stmt); ok && !slices.Contains(args, "--dry-run") {
				asked = append(asked, readCommit(stmt, args))
			}
		}
		_, declares := node.(*syntax.FuncDecl)
		return !declares
	})
	return asked
}

// commitArguments is the words after git commit, if that is the statement.
func commitArguments(stmt *syntax.Stmt) (args []string, ok bool) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "git" {
		return nil, false
	}
	for _, word := range call.Args[1:] {
		args = append(args, wordText(word.Parts))
	}
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" || args[0] == "-c" {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || args[0] != "commit" {
		return nil, false
	}
	return args[1:], true
}

func readCommit(stmt *syntax.Stmt, args []string) (c askedCommit) {
	var messages []string
	for i := 0; i < len(args); i++ {
		c.quiet, c.Amends = c.quiet || quietFlag.MatchString(args[i]), c.Amends || args[i] == "--amend"
		if m := messageFlag.FindStringSubmatch(args[i]); m != nil && m[1] == "" && i+1 < len(args) {
			i++
			messages = append(messages, args[i])
		} else if m != nil {
			messages = append(messages, m[1])
		}
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(append(messages, hereDocument(stmt))[0]), "\n")
	c.Subject = strings.Clone(strings.TrimSpace(subject))
	return c
}

var unescapeQuoted = strings.NewReplacer(`\"`, `"`, "\\`", "`", `\$`, `$`, `\\`, `\`)

// wordText is a word without its quotes. $(cat <<EOF) is its text, and any other expansion an ellipsis.
func wordText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescapeQuoted.Replace(part.Value))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts))
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 && hereDocument(part.Stmts[0]) != "" {
				text.WriteString(hereDocument(part.Stmts[0]))
			} else {
				text.WriteString("…")
			}
		default:
			text.WriteString("…")
		}
	}
	return text.String()
}

func hereDocument(stmt *syntax.Stmt) string {
	for _, redirect := range stmt.Redirs {
		if redirect.Hdoc != nil {
			return wordText(redirect.Hdoc.Parts)
		}
	}
	return ""
}
