package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const introduction = `Usage: piscope <command> [<target> ...] [flags]

Read the sessions of the Pi coding agent: what a run cost, what filled its
context, what failed and what to change. Offline and read-only.

    piscope                        the last 30 days at a glance
    piscope why --since 7d         where this week's money went
    piscope stats session.jsonl    what one session cost and did
`

// flagsTopic is the page of the help that explains the shared flags. It is described
// to kong as a command, so that its flags are the real ones.
const flagsTopic, flagsSummary = "flags", "The flags that commands share"

// sharedFlags, with globalFlags, are those that a command's help only names.
type sharedFlags struct {
	targetFlags
	filterFlags
	listFlags
}

func (*sharedFlags) Help() string {
	return "A command's help names the ones that it takes. Flags may come before the command or after it."
}

func describeFlagsTopic() kong.Option {
	return kong.DynamicCommand(flagsTopic, flagsSummary, "", new(sharedFlags))
}

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	root, cmd := ctx.Model, ctx.Selected()
	root.HelpFlag.Help, root.HelpFlag.Group = "Show the help.", root.Flags[len(root.Flags)-1].Group
	if cmd != nil && cmd.Name == flagsTopic {
		cmd.Flags, root.Flags, options.NoAppSummary = slices.Concat(cmd.Flags, root.Flags), nil, true
		return kong.DefaultHelpPrinter(options, ctx)
	}
	topic, err := kong.New(new(globalFlags), describeFlagsTopic())
	if err != nil {
		return err
	}
	shared := topic.Model.Children[0].Flags
	if cmd == nil {
		_, err = io.WriteString(ctx.Stdout, introduction+commandIndex()+sharedFlagNames(shared, root.Flags)+
			"\n`piscope help COMMAND` explains a command, with examples.\n")
		return err
	}
	var own, taken []*kong.Flag
	for _, f := range cmd.Flags {
		// A command that gives a shared name another meaning explains it.
		if slices.ContainsFunc(shared, func(s *kong.Flag) bool { return s.Name == f.Name && s.Help == f.Help }) {
			taken = append(taken, f)
			continue
		}
		if f.Group != nil && (f.Group.Key == "Scope:" || f.Group.Key == "Output:") {
			f.Group = nil
		}
		own = append(own, f)
	}
	names := sharedFlagNames(taken, root.Flags)
	cmd.Flags, root.Flags = own, nil
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	_, err = io.WriteString(ctx.Stdout, names)
	return err
}

// commandIndex lists the first commands with their summaries, and the rest by name.
func commandIndex() string {
	var first, rest strings.Builder
	group := startGroup
	for _, c := range commands() {
		switch c.group {
		case startGroup:
			fmt.Fprintf(&first, "  %-10s  %s\n", c.name, c.summary)
		case group:
			rest.WriteString(", " + c.name)
		default:
			group = c.group
			fmt.Fprintf(&rest, "\n  %-22s %s", group, c.name)
		}
	}
	return "\n" + startGroup + "\n" + first.String() + "\nMore commands:" + rest.String() + "\n"
}

// sharedFlagNames names flags in lines that fit 80 columns.
func sharedFlagNames(flags ...[]*kong.Flag) string {
	const width = 80
	text, line := "\nShared flags, which `piscope help "+flagsTopic+"` explains:\n", " "
	for _, f := range slices.Concat(flags...) {
		name := " --" + f.Name
		if len(line)+len(name) >= width {
			text, line = text+line+"\n", " "
		}
		line += name
	}
	return text + line + "\n"
}
