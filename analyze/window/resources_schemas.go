package window

import (
	"piscope/analyze/branch"
	"piscope/internal/redact"
)

// A ToolSchema is a tool as it was declared to the model.
type ToolSchema struct {
	Name string `json:"name"`
	// Text is its name, description and parameters as indented JSON, masked.
	Text string `json:"text"`
}

// Schemas lists the chosen tools among those declared at the leaf, in their order.
func (r *Resources) Schemas(mask *redact.Redactor, chosen func(tool string) bool) []ToolSchema {
	var schemas []ToolSchema
	for _, t := range r.branch.Prompt.Prompt().Tools {
		if chosen(t.Name) {
			schemas = append(schemas, ToolSchema{t.Name, branch.IndentSchema(mask.String(t.Schema))})
		}
	}
	return schemas
}
