// Package catalog holds the windows and prices of the models built into Pi,
// retired ones included. tools/catalog writes the table.
package catalog

import (
	_ "embed"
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

// Lookup returns what Pi's catalogs say of the model "provider/model".
func Lookup(key string) (record.ModelInfo, bool) {
	row, ok := search(table, key)
	if !ok {
		return record.ModelInfo{}, false
	}
	info, ok := parseRow(row)
	info.ListPrices = ListPrices(key, info.Prices)
	return info, ok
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

// parseRow reads a window and four prices. A price of "-" is unknown.
func parseRow(row string) (record.ModelInfo, bool) {
	fields := strings.Split(strings.TrimSuffix(row, "\r"), "\t")
	window, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil || len(fields) < 5 {
		return record.ModelInfo{}, false
	}
	info := record.ModelInfo{Window: window, WindowSource: record.SourceCatalog}
	var p record.Prices
	for i, rate := range []*float64{&p.Input, &p.Output, &p.CacheRead, &p.CacheWrite} {
		*rate, err = strconv.ParseFloat(fields[1+i], 64)
		if err != nil {
			return info, true
		}
	}
	info.Prices = &p
	return info, true
}
