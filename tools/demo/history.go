package main

import (
	"bytes"
	"time"

	st "piscope/internal/sessiontest"
)

// readingList is a version 1 file: no ids, prompt or durations.
func readingList() *st.Session {
	s := st.NewV1("1f6a90c3-27be-4d15-8a40-c9d3e7b1552e", notesDir, at(time.June, 10, 19, 42), st.Opus)
	ask(s, 12, "Sort reading.md by topic and drop what I have finished.")
	s.Run(st.Reply{}, read("reading.md", "- [x] Range types in PostgreSQL\n- [ ] How tides are predicted\n- [ ] Isolation levels by example\n- [ ] Mooring in a crosswind\n"))
	s.Run(st.Reply{}, create("reading.md", "## Databases\n- [ ] Isolation levels by example\n\n## Boats\n- [ ] How tides are predicted\n- [ ] Mooring in a crosswind\n"))
	s.Reply(say("Three items are left, under Databases and Boats."))
	return s
}

// berthSearch has an image and an abandoned branch. It also returns the entry that is forked later.
func berthSearch() (s *st.Session, forkPoint string) {
	const (
		path  = "src/berths/search.ts"
		pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
	)
	s = open("2b83d7e1-5c04-4a9f-9e62-71f0b6a3c8d4", harborDir, at(time.June, 15, 8, 31), st.Sonnet, "medium", prompt{memory: []memoryFile{personalRules(), harborRules()}})
	s.User("Berth search takes four seconds for the big marina. This is the network panel.", st.Image{Data: pixel, MimeType: "image/png"})
	s.Name("Speed up berth search")
	s.Run(say("Nearly all of it is waiting for the server."), read(path, searchSource), read("src/berths/availability.ts", availabilitySource))
	forkPoint = s.Reply(say("`search` runs one query per berth, 380 in a row for that marina. We could cache availability, or ask for all berths in one query."))

	ask(s, 66, "Try the cache.")
	s.Run(st.Reply{}, edit(path, "await isFree(", "await cached(isFree, 60)("))
	s.Run(st.Reply{}, failedBash("npm test", 2480, "FAIL test/search.test.ts > a berth disappears once it is held\n\nTests  1 failed | 139 passed (140)"))
	s.Reply(say("With a cache, a held berth stays on offer for up to a minute. Each instance would need to be told about every hold."))

	s.Wait(83 * time.Second)
	s.BranchSummary(forkPoint, st.Summary{
		Text:    "Caching isFree for 60 seconds was tried and dropped: held berths stayed in the results, which broke test/search.test.ts.",
		Details: obj("readFiles", []string{}, "modifiedFiles", []string{path}),
	})
	ask(s, 17, "Undo that and use one query.")
	s.Run(st.Reply{}, create(path, "import { db } from \"../db\";\n\nexport function search(marinaId: number, boat: Boat, stay: Stay) {\n  return db.all(\"select * from free_berths($1, $2, $3) where length_cm >= $4\", [\n    marinaId, stay.arrival, stay.departure, boat.lengthCm,\n  ]);\n}\n"))
	s.Run(st.Reply{}, bash("npm test", 2295, "Tests  140 passed (140)"), bash("npm run bench:search", 5120, "search, 380 berths: 61 ms"))
	s.Label(s.Reply(say("Search is one query now, and takes 61 ms for 380 berths.")), "one-query")
	return s, forkPoint
}

// berthSearchFork inherits two paid replies, which a history must count once.
func berthSearchFork(original *st.Session, forkPoint string) *st.Session {
	s := original.Fork("3d5fa208-e6b1-47c3-a09d-48c2f1e97b60", forkPoint, at(time.June, 17, 14, 12))
	ask(s, 35, "Different question about the same code: does search consider how deep a berth is?")
	s.Name("Filter berths by draught")
	s.Run(st.Reply{}, bash(`rg -n "depth|draught" src db/schema.sql`, 92, "db/schema.sql:48:  depth_cm integer not null,"))
	s.Run(say("No. Berths have a depth, but vessels have no draught to compare it with."),
		create("db/migrations/0040_vessel_draught.sql", "set lock_timeout = '3s';\nalter table vessels add column draught_cm integer check (draught_cm > 0);\n"))
	s.Run(st.Reply{}, bash("npm run test:db", 5930, "Tests  9 passed (9)"))
	s.Reply(say("Vessels can now record a draught. It is optional, so search should filter on depth only when it is known."))
	return s
}

// releaseNotes changes its prompt and tools midway, and ends aborted.
func releaseNotes() *st.Session {
	s := open("6a02c9f4-1d7e-4b38-85f1-e3b94d60a7c2", notesDir, at(time.June, 29, 16, 20), st.Haiku, "off", prompt{memory: []memoryFile{personalRules()}})
	s.User("Draft this month's note to the marinas from Harbor's log.")
	s.Run(st.Reply{}, bash("git -C ../harbor log --since=2026-06-01 --format=%s", 58, "Limit API requests per key\nIndex bookings by berth and arrival\nQuote the price before holding\nRecord the draught of vessels\nSearch berths in one query"))
	s.Run(st.Reply{}, create("updates/2026-06.md", "# June\n\n- Berth search is much faster.\n- Skippers can record their draught.\n- The price is fixed when a berth is held.\n"))
	s.Reply(say("The draft is in updates/2026-06.md."))
	s.Wait(140 * time.Second)
	s.System(st.System{
		Sections: []st.Section{toolsSection(builtins()[:2]), memorySection(personalRules(), memoryFile{notesDir + "/AGENTS.md", "# Notes\n\nMarina staff read these. Use no technical terms, and say what changes for them.\n"})},
		Remove:   []string{"edit", "write"},
	})
	s.User("I added house rules and made you read-only. What would you change in the draft?")
	s.Reply(say("Say what each change means at the desk. For instance: a skipper now pays the price shown when the berth was held."))
	ask(s, 41, "Now compare it with every earlier note.")
	s.Reply(st.Reply{Text: "I'll start with January and work", Stop: "aborted", Error: "This operation was aborted"})
	return s
}

// driverUpgrade uses the mcp proxy tool, whose failures are not marked as errors, and ends on a provider error.
func driverUpgrade() *st.Session {
	proxy := func(tool, args string, tookMs int, output string, details ...any) st.Step {
		return st.Step{
			Tool: "mcp", Args: obj("server", "docs", "tool", tool, "args", args),
			Result: st.Result{Text: output, Details: obj(append([]any{"mode", "call"}, details...)...), Duration: ms(tookMs)},
		}
	}
	s := open("9e47b3a6-08fc-4e21-bd53-2a6c7f19e085", apiDir, at(time.July, 6, 10, 48), st.Sonnet, "low", prompt{
		tools: []st.Tool{tool("mcp", "Call a tool on any configured MCP server.", "tool string Tool name", "server string Server name", "args string Arguments as JSON")},
	})
	s.User("What breaks if we move to the next major version of the database driver?")
	s.Name("Upgrade the database driver")
	s.Run(st.Reply{}, proxy("docs_search", `{"query":"driver upgrade guide"}`, 840, "1. guides/upgrading\n2. reference/pool", "server", "docs", "tool", "search"),
		bash(`rg -n "new Pool" src`, 49, "src/db.ts:6:export const pool = new Pool({ max: 20, idleTimeout: 30 });"))
	s.Run(st.Reply{}, proxy("docs_fetch", `{"page":"upgrading"}`, 310, "Error: no page named upgrading", "error", "tool_error"))
	s.Run(st.Reply{}, proxy("docs_fetch", `{"page":"guides/upgrading"}`, 655, "Pool timeouts are now given in milliseconds. Columns of type date are returned as strings.", "server", "docs", "tool", "fetch"))
	retried(s, 2*time.Second)
	retried(s, 4*time.Second)
	retried(s, 8*time.Second)
	s.Reply(st.Reply{Stop: "error", Error: overloaded, Duration: ms(1040)})
	return s
}

// unpriced runs on a local model, for which Pi records tokens but no cost.
func unpriced() *st.Session {
	local := st.Model{Provider: "ollama", ID: "qwen3-coder:30b", API: "openai-completions"}
	s := open("b8d1f05a-6e39-4c72-9b84-0f5a2c7d3e16", notesDir, at(time.July, 4, 21, 15), local, "off", prompt{})
	s.User("What is left in todo.md?")
	s.Run(st.Reply{}, read("todo.md", "- [x] Renew the domain\n- [ ] Test the backups\n"))
	s.Reply(say("One item: test the backups."))
	return s
}

// brief has one of each thing that the long outputs list, so that their goldens stay short.
func brief() *st.Session {
	s := st.New("d27b6f40-81ac-4e95-a3d8-5c0e94b7f162", harborDir, at(time.July, 8, 10, 5))
	s.Thinking("low")
	s.System(st.System{
		Sections: []st.Section{memorySection(personalRules()), skillsSection(harborSkills()[:1])},
		Tools:    builtins()[:1],
	})
	s.User("Which Node version do we need?")
	s.Name("Node version")
	for range 2 { // the second read earns advice
		s.Run(st.Reply{}, read("README.md", harborRules().text))
	}
	s.Reply(say("Node 22."))
	s.System(st.System{Sections: []st.Section{memorySection(memoryFile{personalRules().path, "# How I work\n\n- Leave commits and pushes to me.\n"})}})
	return s
}

// damaged returns a file with three faults. Line 4 is the first half of an entry
// with a whole entry written after it, line 7 is a reply without usage, and
// line 9 is cut short.
func damaged() []byte {
	s := st.New("c4e92a7d-b513-48f0-a6de-93b7015c4f28", harborDir, at(time.July, 3, 11, 26))
	ask(s, 8, "Which Node version do we need?")
	answer := s.Reply(st.Reply{Text: "Node 22.", Usage: st.Sonnet.Price(1000, 100, 0, 0)})
	ask(s, 20, "And which version of PostgreSQL?")
	s.BranchTo(answer)
	ask(s, 90, "Which PostgreSQL version?")
	s.Reply(st.Reply{Text: "PostgreSQL 17.", Usage: st.Sonnet.Price(2000, 200, 0, 0)})
	ask(s, 15, "Is either pinned?")
	s.Reply(st.Reply{Text: "Both, in compose.yaml.", NoUsage: true})
	ask(s, 25, "Thanks. Anything out of date?")
	s.Reply(st.Reply{Text: "Only the linter.", Usage: st.Sonnet.Price(3000, 300, 0, 0)})

	lines := bytes.SplitAfter(s.Bytes(), []byte("\n"))
	for _, i := range []int{3, 9} {
		lines[i] = lines[i][:len(lines[i])/2]
	}
	return bytes.Join(lines, nil)
}
