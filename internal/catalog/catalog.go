// Package catalog holds the windows, prices and caching of the models built into Pi,
// retired ones included. tools/catalog writes the table.
package catalog

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"piscope/internal/record"
)

// table has one model a line, sorted bytewise by key. The comments at its head
// start with '#', which sorts before every key.
//
//go:embed models.tsv
var table string

// A Model is a definition as Pi holds it, which a user's files may change.
type Model struct {
	Window       int64
	WindowSource string
	Prices       *record.Prices // nil if unknown
	Cache        CacheSpec
}

// Details is the last column of the table, as JSON.
type Details struct {
	CacheSpec
	Tiers []record.Tier `json:"tiers,omitempty"`
}

// Info is what follows from m being the definition of "provider/model".
func (m Model) Info(key string) record.ModelInfo {
	return record.ModelInfo{
		Window: m.Window, WindowSource: m.WindowSource,
		Prices: m.Prices, ListPrices: ListPrices(key, m.Prices), Caching: m.Cache.caching(key),
	}
}

// Find returns the definition of the model "provider/model" in Pi's catalogs.
func Find(key string) (Model, bool) {
	row, ok := search(table, key)
	if !ok {
		return Model{}, false
	}
	return parseRow(row)
}

// DefaultAPI is the API of a model that a user defines without one: that of the
// model it replaces, else openai-completions if the provider has that, else
// another of the provider's. It is empty for a provider that is not built in.
func DefaultAPI(provider, id string) string {
	if m, ok := Find(provider + "/" + id); ok {
		return m.Cache.API
	}
	var api string
	for _, name := range Names() {
		if strings.HasPrefix(name, provider+"/") && api != completionsAPI {
			m, _ := Find(name)
			api = cmp.Or(m.Cache.API, api)
		}
	}
	return api
}

// Names lists every "provider/model" of the table, in order.
func Names() []string {
	var names []string
	for line := range strings.Lines(table) {
		if name, _, _ := strings.Cut(line, "\t"); !strings.HasPrefix(name, "#") {
			names = append(names, name)
		}
	}
	return names
}

// Generated returns when the newest catalog in the table was made.
func Generated() time.Time {
	_, rest, _ := strings.Cut(table, "# Newest catalog: ")
	line, _, _ := strings.Cut(rest, "\n")
	// The generator refuses to write a table without a date.
	date, _ := time.Parse(time.RFC3339, strings.TrimSpace(line))
	return date
}

// search bisects text in place, so that a look-up touches only a dozen lines.
// It returns what follows the key on its line.
func search(text, key string) (string, bool) {
	for text != "" {
		start := strings.LastIndexByte(text[:len(text)/2], '\n') + 1
		line, after, _ := strings.Cut(text[start:], "\n")
		name, row, _ := strings.Cut(line, "\t")
		switch {
		case strings.HasPrefix(line, "#") || name < key:
			text = after
		case name > key:
			text = text[:start]
		default:
			return row, true
		}
	}
	return "", false
}

// parseRow reads a window, four prices and Details. A price of "-" is unknown.
func parseRow(row string) (Model, bool) {
	fields := strings.Split(strings.TrimSuffix(row, "\r"), "\t")
	window, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil || len(fields) < 6 {
		return Model{}, false
	}
	var details Details
	if err := json.Unmarshal([]byte(fields[5]), &details); err != nil {
		return Model{}, false
	}
	m := Model{Window: window, WindowSource: record.SourceCatalog, Cache: details.CacheSpec}
	p := record.Prices{Tiers: details.Tiers}
	for i, rate := range []*float64{&p.Input, &p.Output, &p.CacheRead, &p.CacheWrite} {
		*rate, err = strconv.ParseFloat(fields[1+i], 64)
		if err != nil {
			return m, true
		}
	}
	m.Prices = &p
	return m, true
}
