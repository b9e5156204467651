package whatif

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"piscope/internal/record"
)

// A Step is text that puts part of a change into effect. piscope never applies it.
type Step struct {
	// Where is "shell", or a file of Pi's agent directory. JSON is to be merged into
	// what the file has.
	Where string `json:"where"`
	// File is the path to change in place of that file, if it is elsewhere.
	File string `json:"file" null:"zero"`
	// Note is a few words on what the step needs or does.
	Note string `json:"note" null:"zero"`
	Text string `json:"text"`
}

// The places that a Step goes.
const (
	InShell     = "shell"
	InSettings  = "settings.json"
	InModels    = "models.json"
	InMCP       = "mcp.json"
	InExtension = "extensions/cap-results.ts"
)

// Heading says where the text goes.
func (s Step) Heading() string {
	file := cmp.Or(s.File, s.Where+" in Pi's agent directory")
	heading := "Merge into " + file
	switch s.Where {
	case InShell:
		heading = "In your shell's profile"
	case InExtension:
		heading = "Save as " + file
	}
	if s.Note != "" {
		heading += " (" + s.Note + ")"
	}
	return heading
}

// capExtension cuts results, since Pi has no setting for it. pi/ lints and tests it.
//
//go:embed cap-results.ts
var capExtension string

// An object is JSON to be merged into a file.
type object map[string]any

func (o object) set(value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		inner, ok := o[key].(object)
		if !ok {
			inner = object{}
			o[key] = inner
		}
		o = inner
	}
	o[path[len(path)-1]] = value
}

func jsonText(v any) string {
	text, _ := json.MarshalIndent(v, "", "  ") // of strings, numbers and objects
	return string(text)
}

// A stepWriter words a change against the settings in force.
type stepWriter struct {
	h        *History
	global   map[string]string
	projects []record.Config
	settings object
	steps    []Step
	notes    []string
}

const alreadySet = "Your settings have this already."

// Pending reports whether the user has anything to do for the change: a step, or an override to remove.
func (p *Prediction) Pending() bool {
	return len(p.Steps) > 0 || len(p.StepNotes) > 0 && p.StepNotes[0] != alreadySet
}

// steps is what remains to be done for a change, and notes on what would undo it.
func (h *History) steps(c Change) (steps []Step, notes []string) {
	if c.Empty() {
		return nil, nil
	}
	w := stepWriter{h: h, global: h.config("").Settings, settings: object{}}
	for _, workspace := range h.workspaces() {
		if config := h.config(workspace); workspace != "" && len(config.Settings) > 0 {
			w.projects = append(w.projects, config)
		}
	}
	w.model(c.Model)
	w.keepRecent(c)
	pins := w.thresholds(c)
	if c.Warming != "" && h.options.Policy("", "").Warming != c.Warming { // Pi reads it from no project
		w.settings.set(c.Warming, "cacheWarming")
	}
	var needs string
	if c.Compacts() || c.Warming != "" {
		needs = "Pi 0.86 or later"
	}
	w.merge(Step{Where: InSettings, Note: needs}, w.settings)
	w.merge(Step{Where: InModels, Note: "holds the window as it is"}, pins)
	w.servers(c.Without)
	switch c.Cache {
	case LongCache:
		w.steps = append(w.steps, Step{Where: InShell, Text: "export PI_CACHE_RETENTION=long"})
	case ShortCache:
		w.steps = append(w.steps, Step{Where: InShell, Text: "unset PI_CACHE_RETENTION"})
	}
	if c.CapResults > 0 {
		text := strings.Replace(capExtension, "limit = 16000", fmt.Sprint("limit = ", 4*c.CapResults), 1)
		w.steps = append(w.steps, Step{Where: InExtension, Text: strings.TrimSpace(text)})
	}
	if len(w.steps) == 0 && len(w.notes) == 0 && (!c.Compacts() || w.compacted(c)) {
		w.note(alreadySet)
	}
	return w.steps, w.notes
}

func (w *stepWriter) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(w.notes, note) {
		w.notes = append(w.notes, note)
	}
}

func (w *stepWriter) merge(step Step, o object) {
	if len(o) > 0 {
		step.Text = jsonText(o)
		w.steps = append(w.steps, step)
	}
}

// set adds a global setting, unless the file has it.
func (w *stepWriter) set(value any, path ...string) {
	key := strings.Join(path, ".")
	if w.global[key] != jsonText(value) {
		w.settings.set(value, path...)
	}
	w.checkProjects(key, value)
}

// checkProjects notes each project that gives a setting another value.
func (w *stepWriter) checkProjects(key string, value any) {
	for _, project := range w.projects {
		if own, ok := project.Settings[key]; ok && own != jsonText(value) {
			w.note("%s overrides this in its project: remove its %s.", project.SettingsFile, key)
		}
	}
}

func (w *stepWriter) model(key string) {
	provider, id, ok := strings.Cut(key, "/")
	if !ok {
		return
	}
	w.set(provider, "defaultProvider")
	w.set(id, "defaultModel")
	for _, config := range append(slices.Clone(w.projects), w.h.config("")) {
		if list := config.Settings["enabledModels"]; strings.Contains(list, `"`) && !strings.Contains(list, id+`"`) {
			w.note("Pi starts with %s only if enabledModels in %s matches it.", key, config.SettingsFile)
		}
	}
}

func (w *stepWriter) keepRecent(c Change) {
	if c.KeepRecent == 0 {
		return
	}
	w.set(c.KeepRecent, "compaction", "keepRecentTokens")
	for _, m := range w.h.modelsUnder(c) { // a model's own value beats the general one
		path := []string{"compaction", "modelOverrides", m.key, "keepRecentTokens"}
		if key := strings.Join(path, "."); w.global[key] != "" {
			w.set(c.KeepRecent, path...)
		} else {
			w.checkProjects(key, c.KeepRecent)
		}
	}
}

// thresholds gives each model its own reserve: one for all would be larger than a small model's window.
// A reserve counts back from the window, which a release of Pi can change, so it returns the
// text for models.json that holds each window still. Lowering the window would take one file, but Pi
// fits each reply into what is left of it: 12,000 tokens near the threshold, thinking included.
func (w *stepWriter) thresholds(c Change) object {
	pins := object{}
	for _, m := range w.h.modelsUnder(c) {
		at := c.Threshold(m.key)
		if at == 0 || m.Window <= at {
			continue
		}
		w.set(m.Window-at, "compaction", "modelOverrides", m.key, "reserveTokens")
		if provider, id, _ := strings.Cut(m.key, "/"); m.WindowSource != record.SourceModelsFile {
			pins.set(m.Window, "providers", provider, "modelOverrides", id, "contextWindow")
		}
		policy := w.h.options.Policy(m.key, "")
		if !policy.AutoCompact {
			w.settings.set(true, "compaction", "enabled")
			w.note("Automatic compaction is off in your settings. This turns it on for every model.")
		}
		w.checkProjects("compaction.enabled", true)
		if policy.KeepRecent = cmp.Or(c.KeepRecent, policy.KeepRecent); at < policy.LeastThreshold() {
			w.note("At %s Pi would compact over and over, since each compaction keeps %s tokens.", tokensArg(at), cmp.Or(tokensArg(policy.KeepRecent), "0"))
		}
	}
	return pins
}

// compacted reports whether a threshold of c applies to any model.
func (w *stepWriter) compacted(c Change) bool {
	return slices.ContainsFunc(w.h.modelsUnder(c), func(m *model) bool { return c.Threshold(m.key) > 0 && m.Window > c.Threshold(m.key) })
}

// servers turns each off in every file that has it on.
func (w *stepWriter) servers(names []string) {
	files, unfound := make(map[string]object), object{}
	for _, name := range names {
		turnOff := func(o object, spelled string, adapter bool) {
			if adapter {
				o.set(true, "mcpServers", spelled, "disabled")
			} else {
				o.set(false, "mcpServers", spelled, "enabled")
			}
		}
		entries, proxied := w.h.serverEntries(name), w.h.Names.Proxied(name)
		if len(entries) == 0 {
			turnOff(unfound, name, proxied || w.h.config("").Adapter)
		}
		for _, e := range entries {
			if e.Off {
				continue
			}
			if files[e.File] == nil {
				files[e.File] = object{}
			}
			turnOff(files[e.File], e.Name, e.adapter)
			if proxied { // by an adapter that is gone, or that no package names
				turnOff(files[e.File], e.Name, true)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		w.merge(Step{Where: InMCP, File: file}, files[file])
	}
	w.merge(Step{Where: InMCP, Note: "or the project's; _ may be - there"}, unfound)
}
