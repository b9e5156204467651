package record

import "strings"

// ModelID is a provider/model key without its provider. The id may hold slashes too.
func ModelID(key string) string {
	_, id, _ := strings.Cut(key, "/")
	return id
}

// ModelInfo is what is known of a model from outside the session file.
type ModelInfo struct {
	// Window is the context window in tokens; 0 if unknown.
	Window int64
	// WindowSource is one of the Source constants; empty if Window is unknown.
	WindowSource string
	// Prices is nil if unknown.
	Prices *Prices
	// ListPrices are the rates to estimate and replay with: Prices, or the maker's
	// for a model that its provider lists at 0. It is nil if there are none.
	ListPrices *Prices
	Caching    Caching
}

// Where a model's window can come from.
const (
	SourceModelsFile  = "models.json"
	SourceModelsStore = "models store"
	SourceCatalog     = "catalog"
)
