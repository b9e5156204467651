package page

import (
	"piscope/analyze"
	"piscope/analyze/why"
	"piscope/report"
)

// A SourceItem is one of the costliest items of a source.
type SourceItem struct {
	why.CostlyItem
	Title string `json:"title"`
}

// sourceItems words the items of each source. A history can have hundreds of
// sources, so the light ones list fewer.
func sourceItems(sources [][]why.CostlyItem) [][]SourceItem {
	const heavy, few = 30, 2
	lists := make([][]SourceItem, len(sources))
	for i, items := range sources {
		if i >= heavy {
			items = analyze.First(items, few)
		}
		for _, item := range items {
			lists[i] = append(lists[i], SourceItem{item, report.CarriedTitle(item.Item)})
		}
	}
	return lists
}
