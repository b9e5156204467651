package main

import (
	"encoding/json"
	"fmt"
	"strings"

	st "piscope/internal/sessiontest"
)

// prompt is what a session adds to the basic system prompt.
type prompt struct {
	memory   []memoryFile
	skills   []skill
	tools    []st.Tool // besides the built-in four
	sections []st.Section
}

type memoryFile struct{ path, text string }

type skill struct{ name, description, dir string }

// system lays the sections out in Pi's order.
func (p prompt) system(cwd string, m st.Model) st.System {
	sections := []st.Section{
		{Name: "preamble", Text: "You work on the user's code from a terminal. Look before you change anything, and check each change you make."},
		toolsSection(builtins()),
		st.Tagged("rules", "- Open a file before you edit it.\n- Make the smallest change that solves the problem.\n- Name files by their path from the working directory."),
		st.Tagged("docs", "For questions about the agent itself, see the manual in /usr/lib/pi/docs."),
	}
	if len(p.memory) > 0 {
		sections = append(sections, memorySection(p.memory...))
	}
	if len(p.skills) > 0 {
		sections = append(sections, skillsSection(p.skills))
	}
	sections = append(sections, modelSection(m), st.Tagged("cwd", cwd))
	return st.System{Sections: append(sections, p.sections...), Tools: append(builtins(), p.tools...)}
}

func toolsSection(tools []st.Tool) st.Section {
	var lines []string
	for _, t := range tools {
		first, _, _ := strings.Cut(t.Description, ". ")
		lines = append(lines, "- "+t.Name+": "+first)
	}
	return st.Tagged("tools", strings.Join(lines, "\n"))
}

func modelSection(m st.Model) st.Section {
	return st.Tagged("model", fmt.Sprintf("This session runs on %s from %s.", m.ID, m.Provider))
}

func memorySection(files ...memoryFile) st.Section {
	var b strings.Builder
	b.WriteString("Standing instructions for this workspace:")
	for _, f := range files {
		fmt.Fprintf(&b, "\n\n<project_instructions path=%q>\n%s\n</project_instructions>", f.path, f.text)
	}
	return st.Tagged("project_context", b.String())
}

func skillsSection(skills []skill) st.Section {
	var b strings.Builder
	b.WriteString("Each skill below is a file of instructions for one kind of job.\nRead the file before you start such a job.\nPaths in it start at its own folder.\n\n<available_skills>\n")
	for _, k := range skills {
		fmt.Fprintf(&b, "  <skill>\n    <name>%s</name>\n    <description>%s</description>\n    <location>%s/%s/SKILL.md</location>\n  </skill>\n",
			k.name, k.description, k.dir, k.name)
	}
	return st.Tagged("skills", b.String()+"</available_skills>")
}

// tool declares a tool. Each parameter is "name type description"; the first is required.
func tool(name, description string, params ...string) st.Tool {
	var properties []any
	for _, p := range params {
		f := strings.SplitN(p, " ", 3)
		properties = append(properties, f[0], obj("type", f[1], "description", f[2]))
	}
	var schema json.RawMessage
	if len(properties) > 0 {
		schema = obj("type", "object", "properties", obj(properties...), "required", properties[:1])
	}
	return st.Tool{Name: name, Description: description, Parameters: schema}
}

// builtins lists the two tools that only look, then the two that write.
func builtins() []st.Tool {
	return []st.Tool{
		tool("read", "Show a text file or an image. Long files are cut at 50 KB.", "path string File to show", "offset number First line", "limit number Most lines to show"),
		tool("bash", "Run a shell command. Returns what it printed.", "command string Command line", "timeout number Seconds to allow"),
		tool("edit", "Swap passages of a file. Each old text must occur once.", "path string File to change", "edits array Pairs of oldText and newText"),
		tool("write", "Save a whole file. Makes missing folders.", "path string File to save", "content string Its full text"),
	}
}

func databaseTools() []st.Tool {
	return []st.Tool{
		tool(mcpName("harbor-db", "query"), "Run one read-only SQL statement on the staging copy of the Harbor database and return the rows as JSON.",
			"sql string A SELECT statement", "limit number Most rows to return, 200 by default"),
		tool(mcpName("harbor-db", "describe_table"), "List the columns, indexes and constraints of a table.", "table string Table name"),
		tool(mcpName("harbor-db", "explain"), "Run a statement under EXPLAIN ANALYZE and return the plan.", "sql string A SELECT statement"),
	}
}

// browserTools is the server that the showcase declares and never calls.
func browserTools() []st.Tool {
	const (
		tab      = "tab string Id of the tab to act on, as returned when it was opened; the active tab if left out"
		selector = "selector string CSS selector, or a reference from the latest snapshot, that matches exactly one element"
		timeout  = "timeoutMs number How long to wait for the page to settle before giving up, in milliseconds"
	)
	return []st.Tool{
		tool(mcpName("browser", "open"), "Load a URL in a headless browser and wait until the network is quiet. Cookies and storage last until the tab is closed.",
			"url string Absolute address of the page", "viewport string Width and height in pixels, such as 1280x800", tab, timeout),
		tool(mcpName("browser", "snapshot"), "Describe the page as an accessibility tree, with a reference for each element that can be clicked or filled. Cheaper than a screenshot.",
			"depth number How many levels of the tree to return", selector, tab),
		tool(mcpName("browser", "click"), "Scroll an element into view and click it. Fails if the element is hidden, disabled or covered by another.",
			selector, "button string Mouse button: left, middle or right", "count number 2 for a double click", tab, timeout),
		tool(mcpName("browser", "fill"), "Replace the value of an input, text area or select box, firing the events that typing would fire.",
			selector, "value string Text to enter, or the label of the option to choose", "submit boolean Press Enter afterwards", tab, timeout),
		tool(mcpName("browser", "screenshot"), "Capture the viewport, the whole page or one element as a PNG image.",
			"area string One of viewport, page and element", selector, tab),
		tool(mcpName("browser", "requests"), "List the network requests made since the page loaded, with method, status, size and timing.",
			"pattern string Keep only addresses that contain this text", "failedOnly boolean Keep only requests that failed or returned 400 and above", tab),
	}
}

func personalRules() memoryFile {
	return memoryFile{"/home/dev/.pi/agent/AGENTS.md", "# How I work\n\n- Give the answer first, then the reasons.\n- Leave commits and pushes to me.\n- Ask before adding a dependency.\n"}
}

func harborRules() memoryFile {
	return memoryFile{harborDir + "/AGENTS.md", `# Harbor

Berth booking for small marinas: TypeScript on Node 22, PostgreSQL 17.

## Layout

- src/bookings: holds, confirmations and cancellations
- src/berths: search and availability
- src/billing: tariffs and invoices
- db/migrations: numbered SQL files; db/schema.sql is generated from them
- services/api: the public HTTP API, deployed on its own

## Rules

- A stay is a half-open range of dates: a boat can arrive on the day another leaves.
- Dates are local to the marina. Instants are UTC.
- Money is whole cents. Round once, on the invoice line.
- Never change a migration that has been merged. Add a new one.
- A bug fix comes with a test that failed before it.

## Commands

- npm test: unit tests, no services needed
- npm run test:db: tests against PostgreSQL
- npm run check: types and lint
`}
}

func harborSkills() []skill {
	return []skill{
		{"migrations", "Write, test and roll out a PostgreSQL migration without locking busy tables.", harborDir + "/.pi/skills"},
		{"tariff-review", "Check a change to seasonal tariffs, discounts or tax against the invoices of last season.", harborDir + "/.pi/skills"},
		{"incident-report", "Turn logs and a timeline into a short report with cause, impact and follow-up work.", "/home/dev/.pi/agent/skills"},
	}
}
