package settings

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"piscope/internal/catalog"
	"piscope/internal/record"
)

// customWindow is what Pi gives a model that models.json defines without one.
const customWindow = 128000

// modelsFile is the part of models.json that piscope needs: no keys or headers.
type modelsFile struct {
	Providers map[string]providerModels `json:"providers"`
}

// providerModels is one provider in models.json or models-store.json.
type providerModels struct {
	Models    []modelSpec          `json:"models"`
	Overrides map[string]modelSpec `json:"modelOverrides"`
	// API and Compat are the defaults of the provider's models, and only in models.json.
	API    string         `json:"api"`
	Compat catalog.Compat `json:"compat"`
	// LastModified is in epoch milliseconds, and only in the store.
	LastModified float64 `json:"lastModified"`
}

type modelSpec struct {
	ID     string    `json:"id"`
	Type   string    `json:"type"`
	Window float64   `json:"contextWindow"`
	Cost   *costSpec `json:"cost"`
	catalog.CacheSpec
}

// costSpec holds pointers because an override may set only some rates.
type costSpec struct {
	Input      *float64 `json:"input"`
	Output     *float64 `json:"output"`
	CacheRead  *float64 `json:"cacheRead"`
	CacheWrite *float64 `json:"cacheWrite"`
	// Tiers is nil if unset, and empty to remove the model's own.
	Tiers []record.Tier `json:"tiers"`
}

// Model returns the window, prices and caching of the model "provider/model": its
// definition in models.json, else in the models store, else in the catalog,
// with the override from models.json laid over it.
func (s *Settings) Model(key string) record.ModelInfo {
	name, id, _ := strings.Cut(key, "/")
	provider := s.userModels()[name]
	var m catalog.Model
	spec, defined := provider.find(id)
	if defined {
		m = catalog.Model{Window: customWindow, WindowSource: record.SourceModelsFile}
		m.Cache = catalog.CacheSpec{API: provider.API, Compat: provider.Compat}
		m = spec.over(m, record.SourceModelsFile)
		if m.Cache.API == "" {
			m.Cache.API = catalog.DefaultAPI(name, id)
		}
	} else {
		m = s.builtinModel(name, id)
		m.Cache = catalog.CacheSpec{Compat: provider.Compat}.Over(m.Cache)
	}
	override := provider.Overrides[id]
	override.API = "" // Pi lets no override change it
	info := override.over(m, record.SourceModelsFile).Info(key)
	if !defined {
		info.ListedWindow = m.Window
	}
	if defined && spec.Cost == nil && override.Cost == nil { // Pi lists such a model at 0
		info.ListPrices = catalog.ListPrices(key, new(record.Prices))
	}
	if !defined && m.Window == 0 && info.Prices == nil {
		info.MakersPrices = catalog.ListPrices(key, new(record.Prices))
	}
	return info
}

// ModelNames lists every "provider/model" of the catalog, the models store and
// models.json, in order.
func (s *Settings) ModelNames() []string {
	names := catalog.Names()
	for _, providers := range []map[string]providerModels{s.storedModels(), s.userModels()} {
		for name, provider := range providers {
			for _, m := range provider.Models {
				if m.chat() {
					names = append(names, name+"/"+m.ID)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Settings) readUserModels() map[string]providerModels {
	path := filepath.Join(s.AgentDir, "models.json")
	data, ok := s.readJSONC(path)
	if !ok {
		return nil
	}
	written, _ := s.configText(path)
	if at := blockComment(written, data); at >= 0 {
		s.badConfig(path, LineAt(data, int64(at)), "ignored, as Pi ignores it: a comment must start with //")
		return nil
	}
	if fault := modelsShape()(parseConfigValue(data, path)); fault != nil {
		subject := "the file"
		if fault.key != "" {
			subject = strconv.Quote(fault.key)
		}
		s.badConfig(path, fault.at.line(), "ignored, as Pi ignores it: "+subject+" "+fault.cause)
		return nil
	}
	return decodeModels[modelsFile](s, path, data).Providers
}

// decodeModels matches keys by exact case, as Pi does.
func decodeModels[T any](s *Settings, path string, data []byte) T {
	var models, none T
	err := json.Unmarshal(data, &models, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return models
	}
	var line int
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		line = LineAt(data, wrong.ByteOffset)
	}
	s.badConfig(path, line, "ignored: a value has the wrong type")
	return none
}

func (s *Settings) readStoredModels() map[string]providerModels {
	path := filepath.Join(s.AgentDir, "models-store.json")
	if data, ok := s.readJSONC(path); ok {
		return decodeModels[map[string]providerModels](s, path, data)
	}
	return nil
}

func (m modelSpec) chat() bool { return m.Type == "" || m.Type == "chat" }

// builtinModel follows Pi in preferring the models store only if it is newer
// than the catalog, or is OpenRouter's. An older store still serves for a model
// that the catalog lacks.
func (s *Settings) builtinModel(name, id string) catalog.Model {
	info, known := catalog.Find(name + "/" + id)
	stored := s.storedModels()[name]
	spec, ok := stored.find(id)
	if !ok {
		return info
	}
	newerThanCatalog := stored.LastModified > float64(catalog.Generated().UnixMilli())
	if !known || name == "openrouter" || newerThanCatalog {
		// A stored model is whole, so tiers and flags that it lacks are gone.
		info.Cache = catalog.CacheSpec{API: info.Cache.API}
		if spec.Cost != nil && info.Prices != nil {
			info.Prices.Tiers = nil
		}
		return spec.over(info, record.SourceModelsStore)
	}
	return info
}

// find returns the last definition of a chat model, as later ones replace earlier.
func (p providerModels) find(id string) (modelSpec, bool) {
	for _, m := range slices.Backward(p.Models) {
		if m.ID == id && m.chat() {
			return m, true
		}
	}
	return modelSpec{}, false
}

// over replaces the figures of info that m sets.
func (m modelSpec) over(info catalog.Model, source string) catalog.Model {
	info.Cache = m.Over(info.Cache)
	if m.Window >= 1 && m.Window <= maxTokens {
		info.Window, info.WindowSource = int64(m.Window), source
	}
	if m.Cost != nil {
		info.Prices = m.Cost.over(info.Prices)
	}
	return info
}

// over replaces the rates of base that c sets. The result is unknown if input
// or output is left without a rate, or if a rate is implausible or negative,
// which is how routers say that the price varies.
func (c *costSpec) over(base *record.Prices) *record.Prices {
	if base == nil {
		if c.Input == nil || c.Output == nil {
			return nil
		}
		base = new(record.Prices)
	}
	p := record.Prices{
		Input:      valueOr(c.Input, base.Input),
		Output:     valueOr(c.Output, base.Output),
		CacheRead:  valueOr(c.CacheRead, base.CacheRead),
		CacheWrite: valueOr(c.CacheWrite, base.CacheWrite),
		Tiers:      base.Tiers,
	}
	if c.Tiers != nil {
		p.Tiers = c.Tiers
	}
	unusable := func(t record.Tier) bool { return !usableRates(t.Input, t.Output, t.CacheRead, t.CacheWrite) }
	if !usableRates(p.Input, p.Output, p.CacheRead, p.CacheWrite) || slices.ContainsFunc(p.Tiers, unusable) {
		return nil
	}
	return &p
}

func usableRates(rates ...float64) bool {
	return !slices.ContainsFunc(rates, func(rate float64) bool { return rate < 0 || !record.Plausible(rate) })
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
