package settings

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A shape checks a value of models.json, and returns its first fault or nil. Pi
// ignores the whole file for one fault, so its figures must not be used either.
type shape func(v *configValue) *shapeFault

// A shapeFault names only keys of the schema: the file may hold secrets anywhere else.
type shapeFault struct {
	at         *configValue
	key, cause string
}

type shapes map[string]shape

func must(be string, ok func(v *configValue) bool) shape {
	return func(v *configValue) *shapeFault {
		if ok(v) {
			return nil
		}
		return &shapeFault{at: v, cause: "must be " + be}
	}
}

func oneOf(words ...string) shape {
	return must("one of "+strings.Join(words, ", "), func(v *configValue) bool { return slices.Contains(words, v.text()) })
}

// object allows keys that it does not list.
func object(members shapes, required ...string) shape {
	return func(v *configValue) *shapeFault {
		if !v.IsObject() {
			return &shapeFault{at: v, cause: "must be an object"}
		}
		for _, key := range required {
			if v.member(key) == nil {
				return &shapeFault{at: v, cause: `lacks "` + key + `"`}
			}
		}
		for _, key := range v.keys {
			if members[key] == nil {
				continue
			}
			if fault := members[key](v.member(key)); fault != nil {
				if fault.key == "" {
					fault.key = key
				}
				return fault
			}
		}
		return nil
	}
}

// each checks the members of an object, or the items of an array.
func each(array bool, item shape) shape {
	return func(v *configValue) *shapeFault {
		switch {
		case array && !v.IsArray():
			return &shapeFault{at: v, cause: "must be an array"}
		case !array && !v.IsObject():
			return &shapeFault{at: v, cause: "must be an object"}
		}
		for member := range v.entries {
			if fault := item(member); fault != nil {
				if fault.key == "" {
					fault.cause = "has an entry that " + fault.cause
				}
				return fault
			}
		}
		return nil
	}
}

func with(base, more shapes) shapes {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

// modelsShape follows Pi 1.10.0. Of compat it has the flags that bear on the
// cache and those that are commonly set.
func modelsShape() shape {
	var (
		text     = must("a string", (*configValue).isText)
		name     = must("a string that is not empty", func(v *configValue) bool { return v.text() != "" })
		flag     = must("true or false", func(v *configValue) bool { return v.IsBool() })
		number   = must("a number", (*configValue).isNumber)
		positive = must("a number above 0", func(v *configValue) bool { return v.Num > 0 })
		count    = must("a whole number above 0", func(v *configValue) bool { return v.Num >= 1 && v.Num == math.Trunc(v.Num) })
		level    = must("a string or null", func(v *configValue) bool { return v.isText() || v.Type == gjson.Null })
	)
	all := func(of shape, keys string) shapes {
		members := make(shapes)
		for key := range strings.FieldsSeq(keys) {
			members[key] = of
		}
		return members
	}
	const rates, levels = "input output cacheRead cacheWrite", "off minimal low medium high xhigh max"
	tier := object(all(number, "inputTokensAbove "+rates), strings.Fields("inputTokensAbove "+rates)...)
	cost := with(all(number, "imageOutput "+rates), shapes{"tiers": each(true, tier)})
	compat := object(with(all(flag, `supportsLongCacheRetention supportsExplicitPromptCacheMode forceAdaptiveThinking supportsStore
		supportsDeveloperRole supportsReasoningEffort supportsUsageInStreaming supportsStrictMode supportsCacheControlOnTools
		requiresToolResultName requiresAssistantAfterToolResult requiresThinkingAsText`), shapes{
		"cacheControlFormat": oneOf("anthropic"), "maxTokensField": oneOf("max_completion_tokens", "max_tokens"), "thinkingFormat": name,
	}))
	images := with(all(count, "maxPerMessage maxPerRequest"), shapes{"resize": object(all(count, "maxWidth maxHeight maxBytes jpegQuality"))})
	override := shapes{
		"name": name, "reasoning": flag, "thinkingLevelMap": object(all(level, levels)), "input": each(true, oneOf("text", "image")),
		"inputLimits": object(shapes{"maxRequestBytes": count, "images": object(images)}),
		"cost":        object(cost), "promptCache": object(all(positive, "short long")), "contextWindow": positive, "maxTokens": positive,
		"samplingParams": object(nil), "samplingParamsByThinkingLevel": object(all(object(nil), levels)),
		"headers": each(false, text), "compat": compat,
	}
	model := with(override, shapes{"id": name, "api": name, "baseUrl": name, "cost": object(cost, strings.Fields(rates)...)})
	provider := with(all(name, "name baseUrl apiKey api"), shapes{
		"oauth": oneOf("radius"), "headers": each(false, text), "compat": compat, "authHeader": flag,
		"models": each(true, object(model, "id")), "modelOverrides": each(false, object(override)),
	})
	return object(shapes{"$schema": text, "providers": each(false, object(provider))}, "providers")
}

// blockComment is the offset of the first /* comment in written, or -1. Plain is
// the same text with its comments blanked out.
func blockComment(written, plain []byte) int {
	inLineComment := false
	for i := range min(len(written)-1, len(plain)) {
		switch {
		case written[i] == '\n':
			inLineComment = false
		case inLineComment || written[i] != '/' || plain[i] == '/':
		case written[i+1] == '*':
			return i
		default:
			inLineComment = true
		}
	}
	return -1
}
