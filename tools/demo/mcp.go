package main

import (
	"encoding/json"
	"fmt"
	"time"

	st "piscope/internal/sessiontest"
)

// slowQueries reaches MCP tools that are not declared: through a script, and by loading them.
func slowQueries() *st.Session {
	s := open("48c6e0b9-a27d-4153-8f3e-d05b19c47a81", apiDir, at(time.June, 22, 9, 55), st.Codex, "medium", prompt{
		tools: []st.Tool{
			tool("codemode", "Run a JavaScript program that calls other tools. Only what it returns comes back.", "code string The program"),
			tool("tool_search", "Find undeclared tools and make them callable.", "query string What the tool should do"),
		},
		sections: []st.Section{
			st.Tagged("codemode", "A script can reach these servers:\n- mcp__metrics: Request rates and latency of the API"),
			st.Tagged("mcp_servers", "These servers have tools that you can load:\n- mcp__harbor_db (tool_search): Staging copy of the database"),
		},
	})
	s.User("Which endpoint got slower last week, and why?")
	s.Name("Find the slow endpoint")

	latency := func(route string, tookMs int, failure string) st.Nested {
		return st.Nested{Name: mcpName("metrics", "latency"), Args: obj("route", route), DurationMs: tookMs, Error: failure}
	}
	script(s, "const routes = [\"/berths\", \"/bookings\", \"/tariffs\", \"/invoices\"];\nreturn Promise.allSettled(routes.map((route) => mcp__metrics.latency({ route })));", st.Result{
		Text: "p95 in ms, last week and the week before:\n/berths 64, 66\n/bookings 910, 180\n/tariffs 21, 22\n/invoices failed", Duration: ms(702),
		Nested: []st.Nested{latency("/berths", 388, ""), latency("/bookings", 641, ""), latency("/tariffs", 352, ""), latency("/invoices", 97, "no series for route /invoices")},
	})

	loaded := databaseTools()[1:]
	s.Run(say("`/bookings` is five times slower. I need its query plan."), st.Step{
		Tool: "tool_search", Args: obj("query", "query plan and indexes"),
		Result: st.Result{Text: "Two tools are now available.", Details: obj("loaded", []string{loaded[0].Name, loaded[1].Name}), Duration: ms(14)},
	})
	s.System(st.System{Tools: loaded})
	s.Run(st.Reply{},
		dbCall("explain", obj("sql", "select 1 from bookings where berth_id = 14 and arrival < '2026-07-01'"), 1130, "Seq Scan on bookings (actual time=702.4..702.4 rows=41)"),
		failed(dbCall("describe_table", obj("table", "booking"), 120, ""), `relation "booking" does not exist`))
	s.Run(st.Reply{}, dbCall("describe_table", obj("table", "bookings"), 204, `{"indexes":["bookings_pkey"]}`))
	s.Reply(say("The availability check scans the whole bookings table. An index on `(berth_id, arrival)` would avoid that."))
	return s
}

// script appends a codemode call. Like Pi, it repeats the nested calls in the result's details.
func script(s *st.Session, code string, r st.Result) {
	call := s.Call("codemode", obj("code", code))
	var repeats []json.RawMessage
	for i, n := range r.Nested {
		fields := []any{"id", fmt.Sprintf("%s/%d", call.ID, i+1), "name", n.Name, "args", string(st.JSON(n.Args))}
		if n.Error == "" {
			fields = append(fields, "status", "ok", "durationMs", n.DurationMs)
		} else {
			fields = append(fields, "status", "error", "durationMs", n.DurationMs, "error", n.Error)
		}
		repeats = append(repeats, obj(fields...))
	}
	r.Details = obj("calls", repeats)
	s.Reply(st.Reply{Calls: []st.Call{call}})
	s.Result(call, r)
}
