package rewrite

import (
	"strings"

	"piscope/internal/redact"
)

// Bounds on an extension's payload, outside the parts that accounting reads.
const (
	maxPayloadDepth = 8
	maxPayloadWidth = 200
	// maxLabel is the length in bytes up to which a name in arbitrary data is not cut.
	maxLabel = 128
)

// A zone is a part of an entry with rules of its own.
type zone uint8

const (
	structure zone = iota // Pi's own objects
	free                  // a call's arguments and a prompt's sections
	schema                // a tool's parameters, which a provider validates
	spine                 // the way from a payload's root to what accounting reads
	payload               // the rest of an extension's data or details
	headers               // HTTP headers
	verbatim              // a debug export, whose writer has bounded it already
)

// A place is where a value lies.
type place struct {
	zone  zone
	level int  // containers above it
	depth int  // those of them in the payload zone
	label bool // it is under a key that holds an id or a name
	list  bool // it is a list whose every item counts
	prose bool // it is a description
	file  bool // it is the workspace, or a path that links sessions
	reach reach
}

func (p place) bounded() bool { return p.zone == spine || p.zone == payload }

func (p place) item() place {
	p.level++
	if p.zone == payload || p.zone == spine && !p.list {
		p.zone, p.depth = payload, p.depth+1
	}
	p.list = false
	return p
}

func (p place) member(key string, trace bool) place {
	in := place{zone: p.zone, level: p.level + 1, label: isLabel(key), prose: key == "description", reach: p.reachUnder(key)}
	in.file = key == "cwd" || key == "parentSession" || key == "branchedFrom" || key == "sessionFile"
	switch {
	case trace && redact.HeadersKey(key):
		in.zone = headers
	case p.zone == structure:
		switch key {
		case "data", "details":
			in.zone = spine
		case "arguments", "args", "input", "sections", "structuredContent":
			in.zone = free
		case "parameters":
			in.zone = schema
		}
	case p.zone == spine:
		switch key {
		case "results", "tasks", "completions", "messages", "taskIds", "loaded", "registered", "active", "commands",
			"readFiles", "modifiedFiles":
			in.list = true
		case "details", "data", "usage", "cost", "metrics", "usageReceipt", "snapshot", "model", "tools", "exitCode", "index":
		default:
			if !in.label {
				in.zone, in.depth = payload, 1
			}
		}
		holdsRecords := key == "results" || key == "tasks" || key == "completions" || key == "messages"
		in.label = in.label || in.list && !holdsRecords
	case p.zone == payload:
		in.depth = p.depth + 1
	}
	return in
}

func (p place) rules(limit int) textRules {
	switch {
	case p.label && (p.zone == structure || p.zone == spine):
		return textRules{id: true, key: p.file, reach: p.reach}
	case p.zone == verbatim, p.zone == schema && !p.prose:
		return textRules{reach: p.reach}
	case p.reach == unlessHash:
		return textRules{limit: limit, reach: unlessHash}
	}
	return textRules{limit: limit, label: p.label}
}

// isLabel reports whether key holds an id, a time, or a name that Pi or an
// analysis goes by.
func isLabel(key string) bool {
	switch key {
	case "type", "id", "timestamp", "role", "name", "api", "provider", "model", "responseModel", "stopReason", "toolName",
		"thinkingLevel", "thinking", "customType", "kind", "status", "cwd", "parentSession", "branchedFrom", "mimeType",
		"namespace", "category", "source", "level", "caller", "runKey", "agent", "sessionFile", "conversationLabel",
		"failureCode", "server", "tool", "mode", "connect", "action":
		return true
	}
	return strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "Ids")
}

// privateKind says whether the member key, whose value starts with first, is
// thinking or a signature, under Pi's name for it or a provider's.
func privateKind(key string, first byte, z zone) string {
	if z == verbatim || z == schema {
		return ""
	}
	switch key {
	case "thinkingSignature", "textSignature", "thoughtSignature", "thought_signature", "encrypted_content":
		if first == '"' {
			return goneSignature
		}
	case "reasoning_details", "reasoningContent":
		return goneThinking
	case "thinking", "reasoning", "reasoning_content", "reasoning_text":
		if first == '"' && z != free {
			return goneThinking
		}
	}
	return ""
}

// isLevel reports whether the text after an opening quote is empty or a
// thinking level, which shares its keys with thinking text.
func isLevel(s string) bool {
	word, _, _ := strings.Cut(s[:min(len(s), 16)], `"`)
	switch strings.TrimRight(word, `\`) {
	case "", "off", "none", "minimal", "low", "medium", "high", "xhigh", "max", "auto":
		return true
	}
	return false
}

// A block gathers what shows an object to be thinking or an image. The type
// may be any of its members.
type block struct {
	kind            string
	thought, inline bool // Google's marks for thinking and for an image
	full, signed    bool // it has content, and a signature
}

func (b *block) see(key, raw string) {
	if isInlineImage(key) {
		b.inline, b.full = true, true
	}
	switch key {
	case "type":
		if raw[0] == '"' {
			b.kind = unquote(raw)
		}
	case "thought":
		b.thought = raw == "true"
	case "thinking", "text", "summary", "data", "source", "image_url":
		b.full = b.full || len(raw) > len(`""`)
	case "thinkingSignature", "thoughtSignature", "signature", "encrypted_content":
		b.signed = len(raw) > len(`""`)
	}
}

// standIn returns what takes the place of the whole object, if anything does.
// Pi sends no provider a thinking block that is empty and unsigned.
func (b *block) standIn() (kind, json string) {
	switch {
	case !b.full && !b.signed:
	case b.thought, b.kind == "thinking", b.kind == "redacted_thinking", b.kind == "reasoning":
		return goneThinking, `{"type":"thinking","thinking":""}`
	case b.inline, isImageType(b.kind):
		return goneImage, `{"type":"text","text":"[image removed]"}`
	}
	return "", ""
}
