package decode

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// extensionData reads the custom entries that piscope knows. The scanner has
// validated data and bounded its depth, neither of which gjson does.
func (d *Decoder) extensionData(e *Entry, data []byte) {
	switch e.Subtype {
	case "context-usage":
		snapshot := gjson.GetBytes(data, "snapshot")
		e.Window = windowOf(snapshot.Get("model.id").Str, snapshot)
	case "context-prune-stats":
		stats := fields(gjson.ParseBytes(data))
		figure := func(key string, most float64) float64 {
			if n := stats[key].Num; n > 0 && n <= most && record.Plausible(min(n, 1)) {
				return n
			}
			return 0
		}
		e.PrunerTotal = &record.Usage{
			Input: int64(figure("totalInputTokens", maxTokens)), Output: int64(figure("totalOutputTokens", maxTokens)),
			Cost: record.Cost{Total: figure("totalCost", record.MaxDollars)},
		}
	case "supi-debug-event":
		d.supiEvent(e, data)
	case "supi-status":
		if status := gjson.ParseBytes(data); status.IsObject() {
			e.Status = &record.LoadStatus{
				Registered: stringList(status.Get("tools.registered")),
				Active:     stringList(status.Get("tools.active")),
				Commands:   stringList(status.Get("commands")),
			}
		}
	}
}

func stringList(list gjson.Result) []string {
	var values []string
	for _, item := range list.Array() {
		if item.Type == gjson.String {
			values = append(values, item.Str)
		}
	}
	return values
}

// windowOf is nil unless v has a plausible contextWindow.
func windowOf(modelID string, v gjson.Result) *Window {
	if tokens := v.Get("contextWindow").Num; tokens >= 1 && tokens <= maxTokens {
		return &Window{ModelID: modelID, Tokens: int64(tokens)}
	}
	return nil
}

func durationOf(v gjson.Result) (float64, bool) { return (&scanner{b: []byte(v.Raw)}).duration() }

// fields reads an object's members. As in JavaScript, the last of two with one
// name wins; gjson's Get would take the first.
func fields(object gjson.Result) map[string]gjson.Result {
	members := make(map[string]gjson.Result)
	if object.IsObject() {
		for key, value := range object.ForEach {
			members[key.Str] = value
		}
	}
	return members
}

func isString(v gjson.Result) bool { return v.Type == gjson.String }

func isFinite(v gjson.Result) bool { return v.Type == gjson.Number && !math.IsInf(v.Num, 0) }

func optionalString(v gjson.Result) *string {
	if !isString(v) {
		return nil
	}
	return new(stringOf([]byte(v.Raw))) // gjson loses the character after a lone surrogate
}

// isSupi reports whether SuPi wrote e for its own use. Any usage there, but for a
// retrospective's, repeats what a tool result bills.
func isSupi(e *Entry) bool { return strings.HasPrefix(e.Subtype, "supi-") }

// supiEvent reads a debug event, and the retrospective that it may be.
func (d *Decoder) supiEvent(e *Entry, data []byte) {
	f := fields(gjson.ParseBytes(data))
	event := &record.DebugEvent{
		ID: f["id"].Num, Timestamp: f["timestamp"].Num, Data: f["data"].Raw,
		Source: f["source"].Str, Level: f["level"].Str, Category: f["category"].Str, Message: f["message"].Str,
		OperationID: optionalString(f["operationId"]), Cwd: optionalString(f["cwd"]),
	}
	numbered := isFinite(f["id"]) && isFinite(f["timestamp"])
	described := isString(f["source"]) && isString(f["category"]) && isString(f["message"])
	knownLevel := slices.Contains([]string{"debug", "info", "warning", "error"}, event.Level)
	operationFits := !f["operationId"].Exists() || isOperationID(f["operationId"].Str)
	cwdFits := !f["cwd"].Exists() || isString(f["cwd"])
	hasRequired := numbered && described && knownLevel
	event.Valid = hasRequired && operationFits && cwdFits
	e.Debug = event
	if event.Category == "agent-run-retrospective" {
		e.Retro = d.retro(e, f)
	}
}

// isOperationID accepts "op-" and 16 bytes in unpadded URL-safe base64.
func isOperationID(id string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	body, ok := strings.CutPrefix(id, "op-")
	return ok && len(body) == 22 && strings.Trim(body, alphabet) == "" && strings.ContainsAny(body[21:], "AQgw")
}

func (d *Decoder) retro(e *Entry, event map[string]gjson.Result) *record.Retro {
	const maxDate = 8.64e15 // JavaScript's
	f := fields(event["data"])
	source, at, status := event["source"].Str, event["timestamp"], f["status"].Str
	knownSource := source == record.SupiAgent || source == record.SupiReview
	dated := isFinite(at) && math.Abs(at.Num) <= maxDate
	ended := status == "completed" || status == "failed"
	textFits := !f["text"].Exists() || isString(f["text"])
	if !knownSource || !dated || !ended || !textFits {
		return &record.Retro{}
	}
	r := &record.Retro{
		Valid: true, Source: source, Status: status, Timestamp: int64(at.Num), Text: optionalString(f["text"]),
		RunKey: optionalString(f["runKey"]), Caller: optionalString(f["caller"]), BatchID: optionalString(f["batchId"]),
		TaskID: optionalString(f["taskId"]), Label: optionalString(f["label"]), ConversationID: optionalString(f["conversationId"]),
		FailureReason: optionalString(f["failureReason"]),
		Usage:         d.usageOf(f["usage"]), TaskUsage: d.usageOf(f["metrics"].Get("usage")),
	}
	identity := []string{jsString(event["source"]), jsString(f["runKey"])}
	if f["runKey"].Str == "" {
		identity = []string{identity[0], record.JSNumber(at.Num), jsString(f["status"]), jsString(f["text"]), jsString(gjson.GetBytes(e.Raw, "id"))}
	}
	sum := sha256.Sum256([]byte("[" + strings.Join(identity, ",") + "]"))
	r.Ref = "R-" + hex.EncodeToString(sum[:8])
	return r
}

func (d *Decoder) usageOf(v gjson.Result) *record.Usage {
	d.reset([]byte(v.Raw))
	if u, present := d.usage(); present {
		return &u
	}
	return nil
}

// jsString spells a string as JSON.stringify does, and anything else as null.
func jsString(v gjson.Result) string {
	if !isString(v) {
		return "null"
	}
	return record.JSON{Raw: []byte(strings.ToValidUTF8(v.Raw, string(utf8.RuneError)))}.String()
}
