package main

import (
	"fmt"
	"strings"
	"time"

	st "piscope/internal/sessiontest"
)

// queryPort is one long task on a model whose window is so large that Pi never compacts.
func queryPort() *st.Session {
	s := open("b4d81f6e-3a97-4c20-8e5b-92f7c0a6d13e", harborDir, at(time.July, 8, 9, 12), st.Sonnet, "medium", prompt{memory: []memoryFile{personalRules(), harborRules()}})
	s.User("Move every module in src/queries to prepared statements, one at a time, and keep the tests green.")
	s.Name("Prepare every query")
	for _, subject := range []string{"berth", "booking", "vessel", "marina", "invoice", "payment", "tariff", "skipper"} {
		for _, kind := range []string{"lookup", "history", "report", "export", "audit"} {
			path := fmt.Sprintf("src/queries/%s-%s.ts", subject, kind)
			s.Run(st.Reply{}, read(path, querySource(subject, kind)))
			s.Run(st.Reply{}, edit(path, `import { db } from "../db";`, `import { prepared as db } from "../db";`))
			s.Run(st.Reply{}, bash("npx tsc --noEmit", 3100, "(no output)"))
			s.Run(st.Reply{}, bash(fmt.Sprintf("npm test -- %s-%s", subject, kind), 1900, "Tests  12 passed (12)"))
		}
		s.Reply(say("The " + subject + " modules are done, and their tests pass."))
		ask(s, 40, "Go on.")
	}
	s.Reply(say("That was the last of the 40 modules."))
	return s
}

// querySource is a module of about 3,000 tokens.
func querySource(subject, kind string) string {
	var b strings.Builder
	b.WriteString("import { db } from \"../db\";\n")
	for _, column := range []string{"id", "marina", "owner", "status", "season", "region", "source", "batch", "author", "label"} {
		for _, order := range []string{"created", "updated", "name", "total", "rank"} {
			fmt.Fprintf(&b, "\nexport function %[1]s_by_%[2]s_%[3]s(value: string, limit = 100): Promise<Row[]> {\n"+
				"  return db.all(\"select * from %[4]s_%[1]s where %[2]s = $1 and deleted_at is null order by %[3]s desc limit $2\", [value, limit]);\n}\n",
				kind, column, order, subject)
		}
	}
	return b.String()
}
