package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/query"
	"piscope/render"
)

// The flags here are shared, so that each means the same in every command.

type globalFlags struct {
	AgentDir     string           `placeholder:"DIR" group:"Everywhere:" help:"Pi's directory (default: PI_CODING_AGENT_DIR, else ~/.pi/agent)."`
	SessionsDirs []string         `name:"sessions-dir" sep:"none" placeholder:"DIR" group:"Everywhere:" help:"Where the history is (default: where Pi keeps it). Repeatable."`
	Current      bool             `group:"Everywhere:" help:"With no target, read Pi's current session (PI_SESSION_FILE) in any command."`
	Descendants  bool             `group:"Everywhere:" help:"Add the histories of oh-my-pi, gajae-code, senpi, Prime Agent and OpenClaw."`
	Timezone     string           `placeholder:"ZONE" group:"Everywhere:" help:"Zone of dates and times, such as UTC or Europe/Madrid (default: local)."`
	Color        string           `enum:"auto,always,never" default:"auto" placeholder:"WHEN" group:"Everywhere:" help:"Colour tables: auto (the default), always or never."`
	SecretsFile  string           `placeholder:"FILE" group:"Everywhere:" help:"Also mask the secrets in FILE: one a line, or a .env file."`
	Strict       bool             `group:"Everywhere:" help:"Exit with status 4 if there is a warning."`
	Workers      count            `placeholder:"N" group:"Everywhere:" help:"Decode on N threads (default: one a core)."`
	Version      kong.VersionFlag `group:"Everywhere:" help:"Print the version."`
}

// targetFlags choose files.
type targetFlags struct {
	Targets       []string `arg:"" optional:"" name:"target" help:"A file, a directory, - for standard input, or a session's id prefix or name."`
	Workspace     string   `placeholder:"DIR" xor:"scope" group:"Scope:" help:"Sessions started in DIR or below it."`
	AllWorkspaces bool     `short:"A" xor:"scope" group:"Scope:" help:"Sessions of every workspace."`
}

// dateFlags choose entries by time.
type dateFlags struct {
	Since string `placeholder:"WHEN" group:"Scope:" help:"From this time on: an age (30m, 12h, 7d, 4w), today, yesterday, 2026-07, 2026-07-15 or 2026-07-15T09:30."`
	Until string `placeholder:"WHEN" group:"Scope:" help:"Up to this time, written as for --since, inclusive."`
}

// filterFlags choose entries.
type filterFlags struct {
	dateFlags
	Model string `placeholder:"TEXT" group:"Scope:" help:"Only work done with a model whose provider/name holds TEXT; ^TEXT must begin it and TEXT$ end it."`
}

type outputFlags struct {
	Format render.Format `enum:"table,json,csv,markdown" default:"table" placeholder:"FORMAT" group:"Output:" help:"table (the default), json, csv or markdown."`
	JSON   bool          `name:"json" group:"Output:" help:"Short for --format json."`
}

func (f outputFlags) format() render.Format {
	if f.JSON {
		return render.FormatJSON
	}
	return f.Format
}

// forScripts reports whether the output is JSON or CSV.
func (f outputFlags) forScripts() bool {
	return f.format() == render.FormatJSON || f.format() == render.FormatCSV
}

// listFlags are for output that is mainly rows.
type listFlags struct {
	outputFlags
	Limit *count `placeholder:"N" group:"Output:" help:"Show N rows, or all with 0 (default: a screenful in a table, otherwise all)."`
}

// limit is how many rows to keep; 0 is all of them.
func (f listFlags) limit() int {
	if f.Limit == nil {
		return 0
	}
	return int(*f.Limit)
}

// A layout is how a result is to be printed.
type layout interface {
	options() render.Options
}

func (f outputFlags) options() render.Options { return render.Options{Format: f.format()} }

func (f listFlags) options() render.Options {
	return render.Options{Format: f.format(), AllRows: f.Limit != nil}
}

// A count is a flag's whole number that cannot be negative.
type count int

// UnmarshalText parses a count.
func (c *count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 10, 31)
	if err != nil {
		return errors.New("expected a whole number from 0, not " + strconv.Quote(string(text)))
	}
	*c = count(n)
	return nil
}

// A turnRange is turns counted from 1, both ends included; 0 leaves an end open.
type turnRange struct{ first, last int }

// UnmarshalText parses 3, 3-5 or 3-.
func (r *turnRange) UnmarshalText(text []byte) error {
	from, to, dash := strings.Cut(string(text), "-")
	if !dash {
		to = from
	}
	first, err := strconv.ParseUint(from, 10, 31)
	var last uint64
	if err == nil && to != "" {
		last, err = strconv.ParseUint(to, 10, 31)
	}
	if err != nil || first == 0 || to != "" && last < first {
		return errors.New("expected turns from 1, as in 3, 3-5 or 3-, not " + strconv.Quote(string(text)))
	}
	*r = turnRange{int(first), int(last)}
	return nil
}

// branchFlags choose a point in one session.
type branchFlags struct {
	At string `placeholder:"ENTRY" group:"Scope:" help:"As of this entry: its id, the start of its id, or line:N (default: the last)."`
}

// windowFlags override what piscope would look up about a model.
type windowFlags struct {
	Window       *windowSize `placeholder:"N" help:"The model's context window, in tokens, as in 200k."`
	TrustProject bool        `help:"Use the project's Pi settings and configuration, and run its tokenizer command."`
}

func (f windowFlags) settings() query.WindowSettings {
	return query.WindowSettings{Window: f.Window.tokens(), TrustProject: f.TrustProject}
}

// selectFlags choose tools.
type selectFlags struct {
	Tool   []string `placeholder:"PATTERN" group:"Scope:" help:"Only these tools; * matches any text. Repeatable."`
	Server []string `placeholder:"NAME" group:"Scope:" help:"Only this MCP server's tools, besides any --tool; - and _ are the same. Repeatable."`
}

func (f selectFlags) selector() record.Selector {
	return record.Selector{Tools: f.Tool, Servers: f.Server}
}

// maskFlags belong to the commands that write a file to share.
type maskFlags struct {
	Mask []string `enum:"random,known,personal" placeholder:"WHAT" help:"random (the default) masks secrets and long random-looking strings; known only recognised secrets. personal adds user names, e-mail and IP addresses. Repeat it or use a comma."`
}

func (f maskFlags) masks() redact.Masks {
	return redact.Masks{Random: slices.Contains(f.Mask, "random") || !slices.Contains(f.Mask, "known"), Personal: slices.Contains(f.Mask, "personal")}
}
