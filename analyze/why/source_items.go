package why

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/carry"
)

// KeepSourceItems asks, before the first entry, for the n costliest items of each source.
func (w *Analysis) KeepSourceItems(n int) { w.perSource = n }

// SourceItems lists those items for each of a Result's sources. Unlike the Result's
// own items, they include the costs of requests themselves, such as a reply's output.
func (w *Analysis) SourceItems(sources []SourceCost) [][]CostlyItem {
	var grouped analyze.Table[analyze.Origin, []carry.Carried]
	for o, tally := range w.sources.All {
		pieces := grouped.At(w.sourceOf(o))
		*pieces = append(*pieces, tally.items.pieces(w.by)...)
	}
	lists := make([][]CostlyItem, len(sources))
	for i, s := range sources {
		lists[i] = costlyItems(*grouped.At(analyze.Origin{Kind: s.Kind, Name: s.Name}), w.by, w.perSource, w.options.Redactor)
	}
	return lists
}

// sourceOf puts the schema of an MCP tool under its server.
func (w *Analysis) sourceOf(o analyze.Origin) analyze.Origin {
	if o.Kind == analyze.MCPSchema {
		o.Name = cmp.Or(w.history.Names.Resolve(o.Name).Server, analyze.UnknownKey)
	}
	return o
}
