package decode

import (
	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// extensionData reads the custom entries that piscope knows. The scanner has
// validated data and bounded its depth, neither of which gjson does.
func (d *Decoder) extensionData(e *Entry, data []byte) {
	switch e.Subtype {
	case "context-usage":
		snapshot := gjson.GetBytes(data, "snapshot")
		if tokens := snapshot.Get("contextWindow").Num; tokens >= 1 && tokens <= maxTokens {
			e.Window = &Window{ModelID: snapshot.Get("model.id").Str, Tokens: int64(tokens)}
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
