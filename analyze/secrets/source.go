package secrets

import (
	"github.com/tidwall/gjson"

	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// stored visits each text of an entry that comes from a store of credentials, or goes into one.
func stored(e *work.Step, visit func(redact.Source, string)) {
	output := func(source redact.Source) {
		for i := range e.Blocks {
			if b := &e.Blocks[i]; b.Kind == record.TextBlock {
				visit(source, b.Text.String())
			}
		}
	}
	for i := range e.Calls {
		written(&e.Calls[i], visit)
	}
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CommandBlock {
			output(redact.SourceOfCommand(b.Text.String()))
		}
	}
	c := e.Call
	if c == nil {
		return
	}
	for _, source := range sourcesOf(c) {
		switch {
		case c.Action.ChangesFiles(): // its output only says that it is done, but the diff has the lines around the change
			for _, key := range []string{"diff", "patch"} {
				visit(source, gjson.GetBytes(e.Raw, "message.details."+key).Str)
			}
		case c.Action != record.Read || !e.IsError:
			output(source)
		}
	}
	for i := range c.Inner { // a script's output may pass on what its calls read
		inner := &c.Inner[i]
		if written(inner, visit); !inner.Action.ChangesFiles() {
			for _, source := range sourcesOf(inner) {
				output(source)
			}
		}
	}
}

// written visits what an edit or a write puts into a store of credentials, or takes out of it.
func written(c *work.Call, visit func(redact.Source, string)) {
	if !c.Action.ChangesFiles() {
		return
	}
	for _, source := range sourcesOf(c) {
		input := c.Args.Input()
		visit(source, input.Content)
		for _, change := range input.Changes {
			visit(source, change.Old)
			visit(source, change.New)
			visit(source, change.Patch)
		}
	}
}

// sourcesOf lists the stores of credentials that a call touches.
func sourcesOf(c *work.Call) (sources []redact.Source) {
	if c.Action == record.List || c.Action == record.Find {
		return nil
	}
	input, tool := c.Args.Input(), c.Tool
	if c.MCP != nil && c.MCP.Tool != "" && !record.IsMCP(tool) {
		tool = record.MCPPrefix + c.MCP.Server + "__" + c.MCP.Tool
	}
	if len(input.Paths) == 0 {
		input.Paths = []string{""}
	}
	for _, path := range input.Paths {
		if source := redact.SourceOfCall(tool, input.Command, path); !source.None() {
			sources = append(sources, source)
		}
	}
	return sources
}
