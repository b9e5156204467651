package main

import (
	"encoding/json"
	"fmt"
	"time"

	st "piscope/internal/sessiontest"
)

// supi is a session with SuPi's debug capture on.
type supi struct {
	*st.Session
	events int
}

// task is a child run of supi-agent or supi-review. It has no file of its own.
type task struct {
	n               int // makes its ids unique
	id, source      string
	model           st.Model
	usage           *st.Usage
	turns, toolUses int
}

// invoiceAudit has two delegated tasks and a review, each with a retrospective.
func invoiceAudit() *st.Session {
	s := &supi{Session: open("8b7a15d3-f940-4a0e-8c26-17e5d3b8f649", harborDir, at(time.July, 1, 9, 9), st.Sonnet, "medium", prompt{
		memory: []memoryFile{personalRules(), harborRules()},
		tools: []st.Tool{
			tool("agent_run", "Run tasks side by side in child agents.", "tasks array Id, profile and instructions of each task"),
			tool("review_run", "Have a child agent review the uncommitted changes.", "tasks array Id and focus of each review"),
		},
	})}
	tools := []string{"agent_run", "bash", "edit", "read", "review_run", "write"}
	s.Custom("supi-status", obj("type", "supi_status", "version", 2, "phase", "resources_discover", "cwd", harborDir,
		"tools", obj("registered", tools, "active", tools), "commands", []string{"supi-debug", "supi-review", "supi-settings"}))
	s.event("lsp", "info", "runtime.transition", "typescript server started", "data", obj("server", "typescript", "root", harborDir))
	s.User("Some June invoices are one cent more than the sum of their lines. Find out why and fix it.")
	s.Name("Audit invoice rounding")
	s.delegate()

	const operation = "op-Hb4rT0n9xLq2Vd7mKs1ZeA"
	s.Run(say("The total is rounded apart from the lines. It should be their sum."),
		edit("src/billing/invoice.ts", "Math.round(net * (1 + taxRate))", "lines.reduce((sum, line) => sum + line.grossCents, 0)"))
	s.event("lsp", "warning", "request.timing", "diagnostics took 3.2 s", "operationId", operation, "data", obj("file", "src/billing/invoice.ts", "durationMs", 3204))
	s.Wait(ms(35))
	s.event("lsp", "error", "request.failed", "references timed out", "operationId", operation, "data", obj("method", "textDocument/references"))
	s.review()
	s.Reply(say("An invoice's total is now the sum of its rounded lines. The review found nothing to change. Eleven June invoices were affected."))
	return s.Session
}

func (s *supi) delegate() {
	tasks := []task{
		{1, "trace-rounding", "supi-agent", st.Haiku, st.Haiku.Price(15, 1120, 21400, 8300), 5, 7},
		{2, "check-invoices", "supi-agent", st.Haiku, st.Haiku.Price(9, 760, 9800, 5200), 3, 3},
	}
	findings := []string{"invoice.ts rounds each line, then rounds the total again from the net amount.", "11 of 412 June invoices differ from their lines, each by one cent."}
	call := s.Call("agent_run", obj("tasks", list(
		obj("id", tasks[0].id, "new", obj("profile", "explore"), "instructions", "List every place where billing rounds an amount."),
		obj("id", tasks[1].id, "new", obj("profile", "explore"), "instructions", "Compare each total in the June export with its lines."))))
	s.Reply(st.Reply{Text: "I'll have the code and the data checked side by side.", Calls: []st.Call{call}})
	var results []json.RawMessage
	for i, t := range tasks {
		results = append(results, obj("taskId", t.id, "profileId", "explore", "conversationId", uuid(1, t.n), "status", "completed",
			"finalText", findings[i], "usage", t.usage, "turns", t.turns, "toolUses", t.toolUses, "modelId", t.modelID()))
	}
	sum := st.Sum(tasks[0].usage, tasks[1].usage)
	s.Result(call, st.Result{Text: findings[0] + "\n" + findings[1], Details: obj("tasks", results, "aggregateUsage", sum), Usage: sum, Duration: ms(41250)})
	for _, t := range tasks {
		s.event(t.source, "info", "agent-run", "Task "+t.id+" finished", "data",
			obj("taskId", t.id, "profileId", "explore", "modelId", t.modelID(), "status", "completed", "turns", t.turns, "toolUses", t.toolUses))
	}
	s.retrospective(tasks[0], "The task did not say where billing lives, so my first two searches covered the whole repository and returned mostly generated files. Naming src/billing would have saved two turns.")
	s.retrospective(tasks[1], "")
}

func (s *supi) review() {
	t := task{3, "review-total", "supi-review", st.Sonnet, st.Sonnet.Price(9, 610, 7400, 4900), 3, 4}
	s.Run(st.Reply{}, st.Step{Tool: "review_run", Args: obj("tasks", list(obj("id", t.id))), Result: st.Result{
		Text: "No findings.", Usage: t.usage, Duration: ms(27800),
		Details: obj("results", list(obj("taskId", t.id, "status", "completed", "modelId", t.modelID(), "usage", t.usage))),
	}})
	s.retrospective(t, "I had the diff but no example of a wrong invoice, so I had to construct one to confirm the fix. Pass a failing case along with the change.")
}

// retrospective appends a child's view of its own run, or with no text a failed attempt to get it.
func (s *supi) retrospective(t task, text string) {
	s.Wait(ms(2600))
	data := []any{"runKey", uuid(2, t.n), "caller", t.source, "taskId", t.id, "label", t.id}
	if t.source == "supi-agent" {
		data = append(data, "batchId", uuid(3, 1), "conversationId", uuid(1, t.n))
	} else {
		data = append(data, "batchId", uuid(3, 2))
	}
	level := "info"
	if text == "" {
		level, data = "warning", append(data, "status", "failed", "failureReason", "provider-error")
	} else {
		// SuPi calls the token sum "total" here, not "totalTokens".
		u := t.model.Price(180, len(text)/3, t.usage.CacheWrite, 0)
		data = append(data, "status", "completed", "text", text, "usage",
			obj("input", u.Input, "output", u.Output, "cacheRead", u.CacheRead, "cacheWrite", u.CacheWrite, "total", u.TotalTokens, "cost", u.Cost))
	}
	s.event(t.source, level, "agent-run-retrospective", "Retrospective of "+t.id, "data", obj(data...))
}

// event appends a debug event; more holds its remaining keys and values.
func (s *supi) event(source, level, category, message string, more ...any) {
	s.events++
	fields := []any{"id", s.events, "timestamp", s.Now().UnixMilli(), "source", source, "level", level, "category", category, "message", message, "cwd", harborDir}
	s.Custom("supi-debug-event", obj(append(fields, more...)...))
}

func (t task) modelID() string { return t.model.Provider + "/" + t.model.ID }

// uuid returns the nth id of a kind.
func uuid(kind, n int) string {
	return fmt.Sprintf("%08x-52c7-4e9a-b3d1-7f60c48a25e9", uint32(kind*16+n)*0x9e3779b1)
}
