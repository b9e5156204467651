package sessiontest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"
)

// Image is an image block. Data is base64.
type Image struct{ Data, MimeType string }

// Call is a tool call. [Session.Call] makes one with a fresh id.
type Call struct {
	ID, Name string
	Args     any // nil is {}
}

// Reply is an assistant message.
type Reply struct {
	Thinking, Text string
	Calls          []Call
	// Usage is written as given. If it is nil the simulated provider bills the
	// request, except that a failed or aborted reply with no content is free.
	Usage         *Usage
	NoUsage       bool          // leave the usage field out, which Pi never does
	Stop          string        // default: "toolUse" with calls, else "stop"
	Error         string        // errorMessage
	ResponseModel string        // the model that answered, behind a router
	Duration      time.Duration // default: grows with the output
}

// Result is a tool result.
type Result struct {
	Text     string
	Images   []Image
	IsError  bool
	Details  any
	Usage    *Usage
	Duration time.Duration // 0 leaves durationMs out
	Nested   []Nested
	Partial  bool // mark Nested as incomplete
}

// Nested is a call made by a codemode script.
type Nested struct {
	ID         string `json:"id"` // default: <call id>/<position from 1>
	Name       string `json:"name"`
	Status     string `json:"status"` // default: "error" with an Error, else "ok"
	Args       any    `json:"arguments,omitempty"`
	DurationMs int    `json:"durationMs,omitempty"`
	Error      string `json:"error,omitempty"`
}

// Step is a tool call and its result, for [Session.Run].
type Step struct {
	Tool   string
	Args   any
	Result Result
}

// Bash is a command that the user ran with ! or, if Excluded, with !!.
type Bash struct {
	Command, Output string
	ExitCode        int
	Excluded        bool
}

func (s *Session) message(m any, e entry) string { return s.add("message", Object("message", m), e) }

func textBlock(text string) json.RawMessage { return Object("type", "text", "text", text) }

func content(text string, images []Image) (blocks []json.RawMessage, chars int) {
	blocks = append(blocks, textBlock(text))
	for _, img := range images {
		blocks = append(blocks, Object("type", "image", "data", img.Data, "mimeType", img.MimeType))
	}
	return blocks, len(text) + imageChars*len(images)
}

// User appends a user message.
func (s *Session) User(text string, images ...Image) string {
	blocks, chars := content(text, images)
	return s.message(Object("role", "user", "content", blocks, "timestamp", s.now.UnixMilli()), entry{chars: chars})
}

// Call returns a tool call with a fresh id. It writes nothing.
func (s *Session) Call(name string, args any) Call {
	prefix := "call_"
	if s.model.Provider == "anthropic" {
		prefix = "toolu_"
	}
	return Call{prefix + s.newID(16), name, args}
}

func (r Reply) content() (blocks []json.RawMessage, chars int) {
	blocks, chars = []json.RawMessage{}, len(r.Thinking)+len(r.Text)
	if r.Thinking != "" {
		blocks = append(blocks, Object("type", "thinking", "thinking", r.Thinking))
	}
	if r.Text != "" {
		blocks = append(blocks, textBlock(r.Text))
	}
	for _, c := range r.Calls {
		args := Object()
		if c.Args != nil {
			args = JSON(c.Args)
		}
		blocks = append(blocks, Object("type", "toolCall", "id", c.ID, "name", c.Name, "arguments", args))
		chars += len(c.Name) + len(args)
	}
	return blocks, chars
}

// Reply appends an assistant message from the current model. The request starts
// now, and the clock moves to its end.
func (s *Session) Reply(r Reply) string {
	blocks, chars := r.content()
	if r.Stop == "" && len(r.Calls) > 0 {
		r.Stop = "toolUse"
	}
	usage := r.Usage
	switch {
	case usage != nil, r.NoUsage:
	case chars == 0 && (r.Stop == "error" || r.Stop == "aborted"):
		usage = s.model.Price(0, 0, 0, 0)
	default:
		usage = s.request(tokens(chars))
	}
	if usage != nil {
		usage = new(*usage)
		if s.v1 != nil {
			usage.TotalTokens = nil
		}
		s.billed = append(s.billed, usage)
	}
	started := s.now
	took := cmp.Or(r.Duration, time.Duration(1400+19*tokens(chars))*time.Millisecond)
	s.Wait(took)
	return s.message(struct {
		Role          string            `json:"role"`
		Content       []json.RawMessage `json:"content"`
		API           string            `json:"api"`
		Provider      string            `json:"provider"`
		Model         string            `json:"model"`
		Usage         *Usage            `json:"usage,omitempty"`
		StopReason    string            `json:"stopReason"`
		Timestamp     int64             `json:"timestamp"`
		ResponseModel string            `json:"responseModel,omitempty"`
		ErrorMessage  string            `json:"errorMessage,omitempty"`
		DurationMs    int64             `json:"durationMs,omitempty"`
		ThinkingLevel string            `json:"thinkingLevel,omitempty"`
	}{
		"assistant", blocks, s.model.API, s.model.Provider, s.model.ID, usage, cmp.Or(r.Stop, "stop"),
		started.UnixMilli(), r.ResponseModel, r.Error, s.durationMs(took), s.thinking,
	}, entry{chars: chars})
}

func (s *Session) durationMs(d time.Duration) int64 {
	if s.v1 != nil {
		return 0
	}
	return d.Milliseconds()
}

// Result lets the tool run for r.Duration, then appends its result. Calls
// answered this way ran in turn; [Session.Run] runs them in parallel.
func (s *Session) Result(call Call, r Result) string {
	s.Wait(r.Duration)
	return s.result(call, r)
}

// Run appends r with a call for each step, waits for the slowest, and appends
// all the results. It returns the id of the last entry.
func (s *Session) Run(r Reply, steps ...Step) string {
	var slowest time.Duration
	r.Calls = nil
	for _, step := range steps {
		r.Calls = append(r.Calls, s.Call(step.Tool, step.Args))
		slowest = max(slowest, step.Result.Duration)
	}
	s.Reply(r)
	s.Wait(slowest)
	for i, step := range steps {
		s.result(r.Calls[i], step.Result)
	}
	return s.Leaf()
}

func (s *Session) result(call Call, r Result) string {
	blocks, chars := content(r.Text, r.Images)
	return s.message(struct {
		Role        string            `json:"role"`
		ToolCallID  string            `json:"toolCallId"`
		ToolName    string            `json:"toolName"`
		Content     []json.RawMessage `json:"content"`
		Details     any               `json:"details,omitempty"`
		Usage       *Usage            `json:"usage,omitempty"`
		IsError     bool              `json:"isError"`
		DurationMs  int64             `json:"durationMs,omitempty"`
		Timestamp   int64             `json:"timestamp"`
		NestedCalls json.RawMessage   `json:"nestedCalls,omitempty"`
	}{
		"toolResult", call.ID, call.Name, blocks, r.Details, r.Usage, r.IsError,
		s.durationMs(r.Duration), s.now.UnixMilli(), r.nestedCalls(call),
	}, entry{chars: chars})
}

func (r Result) nestedCalls(parent Call) json.RawMessage {
	if len(r.Nested) == 0 {
		return nil
	}
	calls := make([]Nested, len(r.Nested))
	for i, n := range r.Nested {
		if n.Status == "" && n.Error != "" {
			n.Status = "error"
		}
		n.ID, n.Status = cmp.Or(n.ID, fmt.Sprintf("%s/%d", parent.ID, i+1)), cmp.Or(n.Status, "ok")
		calls[i] = n
	}
	return Object("calls", calls, "complete", !r.Partial)
}

// Bash appends a command that the user ran.
func (s *Session) Bash(b Bash) string {
	pairs := []any{
		"role", "bashExecution", "command", b.Command, "output", b.Output, "exitCode", b.ExitCode,
		"cancelled", false, "truncated", false, "timestamp", s.now.UnixMilli(),
	}
	if b.Excluded {
		return s.message(Object(append(pairs, "excludeFromContext", true)...), entry{})
	}
	return s.message(Object(pairs...), entry{chars: len(b.Command) + len(b.Output)})
}
