// Command schema writes docs/schema/: a JSON Schema for each of piscope's JSON
// outputs, from the Go types and their comments. Run it at the repository root.
//
// It takes the keys from render.JSONKeys because schema libraries follow
// encoding/json, whose rules for null differ from those of piscope's encoder.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/change"
	"piscope/analyze/check"
	"piscope/analyze/doctor"
	"piscope/analyze/exported"
	"piscope/analyze/limits"
	"piscope/analyze/review"
	"piscope/analyze/search"
	"piscope/analyze/spend"
	"piscope/analyze/status"
	"piscope/analyze/timeline"
	"piscope/analyze/turns"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/report"
)

const schemaDir = "docs/schema"

// documents are the outputs that have the envelope, by the name in their schema
// key. One with several results is any of them.
var documents = map[string][]any{
	"cache":           {cache.Result{}, cache.TotalsOnly{}},
	"check":           {check.Result{}},
	"context":         {window.ContextResult{}, window.UnsizedContext{}},
	"diff":            {check.DiffResult{}, change.Result{}},
	"doctor":          {doctor.Result{}},
	"events":          {agents.EventsResult{}},
	"export":          {exported.Result{}},
	"mcp":             {calls.MCPResult{}, calls.UnknownMCP{}},
	"overview":        {spend.OverviewResult{}},
	"report":          {report.SavedResult{}},
	"resources":       {window.ResourcesResult{}},
	"retros":          {agents.RetrosResult{}},
	"retros-evidence": {agents.Evidence{}},
	"limits":          {limits.Result{}},
	"review":          {review.Result{}},
	"sessions":        {spend.SessionsResult{}},
	"search":          {search.Result{}},
	"status":          {status.Result{}},
	"show":            {turns.Result{}},
	"stats":           {spend.StatsResult{}},
	"timeline":        {timeline.Result{}},
	"tools":           {calls.ToolsResult{}, calls.UnknownTools{}},
	"traces":          {timeline.TracesResult{}},
	"tree":            {agents.TreeResult{}},
	"usage":           {spend.UsageResult{}},
	"whatif":          {whatif.Result{}},
	"why":             {why.Result{}},
}

// plain are the objects that have no envelope.
var plain = map[string]any{
	"envelope":       Envelope{},
	"facts-calls":    spend.CallFact{},
	"facts-requests": spend.RequestFact{},
	"facts-sessions": spend.SessionFact{},
	"golden":         record.Golden{},
	"timeline-event": timeline.Event{},
}

// An Envelope is the keys that every command's object has.
type Envelope struct {
	// Schema is piscope/COMMAND/VERSION.
	Schema string `json:"schema"`
	// Scope says what was read, in words that may change.
	Scope string `json:"scope"`
	// Exports has an item for each debug export in the input.
	Exports []analyze.Export `json:"debugExports"`
	// Notes say what the input's format cannot tell.
	Notes    []string         `json:"formatNotes"`
	Warnings []record.Problem `json:"warnings"`
}

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(schemaDir, name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns each file's content by its name.
func generate(root string) (map[string][]byte, error) {
	docs, err := readComments(root)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, s := range schemas(docs) {
		s.Dialect, s.Title = "https://json-schema.org/draft/2020-12/schema", "piscope "+name
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(s); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name+".json"] = out.Bytes()
	}
	return files, nil
}

func schemas(docs comments) map[string]*schema {
	all := map[string]*schema{}
	for name, value := range plain {
		b := newBuilder(docs)
		all[name] = b.object(reflect.TypeOf(value))
		all[name].Defs = b.defs
	}
	for name, results := range documents {
		b := newBuilder(docs)
		s := &schema{Type: "object", Properties: map[string]*schema{}}
		for _, result := range results {
			s.AnyOf = append(s.AnyOf, b.object(reflect.TypeOf(result)))
		}
		if len(results) == 1 {
			s = s.AnyOf[0]
		}
		s.Ref, s.Defs = "envelope.json", b.defs
		s.Properties["schema"] = &schema{Const: "piscope/" + name + "/1"}
		all[name] = s
	}
	return all
}
