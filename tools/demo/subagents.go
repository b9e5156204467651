package main

import (
	"path"
	"strings"
	"time"

	st "piscope/internal/sessiontest"
)

// rateLimits delegates twice through pi-subagents. The first child's file is
// returned with its path below the sessions directory; the second one's is gone.
func rateLimits() (parent, child *st.Session, childPath string) {
	s := open("5f19d84c-7ba0-4c96-92e7-b6483a0d1f5b", apiDir, at(time.June, 25, 13, 17), st.Opus, "high", prompt{
		tools: []st.Tool{tool("subagent", "Hand a task to an agent with a context of its own.", "task string What to do", "agent string Which agent")},
	})
	s.User("One partner is polling us 40 times a second. Add a rate limit per API key, and have it reviewed.")
	s.Name("Rate limit the API")

	const (
		scoutTask  = "Find where API keys are checked, and list the routes that skip the check."
		scoutFound = "Keys are checked in src/auth.ts, which sets req.keyId. Only /health skips it."
	)
	call := s.Call("subagent", obj("agent", "scout", "task", scoutTask))
	s.Reply(st.Reply{Thinking: "A cheaper agent can map the middleware.", Calls: []st.Call{call}})
	child = open("a7305e9b-c4f2-4d68-b71a-6e8d92f4c03a", apiDir, s.Now().Add(ms(640)), st.Haiku, "low", prompt{})
	child.Parent = s.Path()
	child.User(scoutTask)
	child.Run(st.Reply{}, bash(`rg -n "app\.(use|get)" src/app.ts`, 66, "9:app.get(\"/health\", health);\n10:app.use(requireKey);\n11:app.use(routes);"))
	child.Run(st.Reply{}, read("src/auth.ts", "export async function requireKey(req, res, next) {\n  const key = await findKey(req.get(\"x-harbor-key\"));\n  if (!key) return res.sendStatus(401);\n  req.keyId = key.id;\n  next();\n}\n"))
	child.Reply(say(scoutFound))
	scout := childRun{"e3a1c7f0", "scout", scoutTask, child.Spent(), 3}
	s.Result(call, scout.result(s, scoutFound, child.Now().Sub(s.Now())+ms(85)))

	s.Run(st.Reply{}, edit("src/app.ts", "app.use(requireKey);", "app.use(requireKey);\napp.use(limit({ by: (req) => req.keyId, perSecond: 10, burst: 30 }));"))
	review := childRun{"91bd4e26", "reviewer", "Review the rate limit in src/app.ts.", st.Sonnet.Price(12, 940, 14200, 6100), 4}
	s.Run(st.Reply{}, bash("npm test", 1980, "Tests  52 passed (52)"), st.Step{
		Tool: "subagent", Args: obj("agent", review.agent, "task", review.task),
		Result: review.result(s, "No defects. The counters are in memory, so each instance has its own limit.", ms(38400)),
	})
	s.Reply(say("Each key may now make 10 requests a second, with bursts of 30. The limit is per instance, so revisit it when you add a second one."))
	return s, child, scout.file(s.RelPath())
}

// childRun is one run of pi-subagents.
type childRun struct {
	id, agent, task string
	usage           *st.Usage
	turns           int
}

// file returns where the run's session lies, given its parent's file.
func (r childRun) file(parent string) string {
	return path.Join(strings.TrimSuffix(parent, ".jsonl"), r.id, "run-0", "session.jsonl")
}

// result records the child's spend twice, as pi-subagents does: in the details, and on the message with only the total cost.
func (r childRun) result(parent *st.Session, text string, took time.Duration) st.Result {
	billed := *r.usage
	billed.Cost = st.Cost{Total: billed.Cost.Total}
	flat := obj("input", billed.Input, "output", billed.Output, "cacheRead", billed.CacheRead, "cacheWrite", billed.CacheWrite, "cost", billed.Cost.Total, "turns", r.turns)
	run := obj("index", 0, "agent", r.agent, "task", r.task, "exitCode", 0, "sessionFile", r.file(parent.Path()), "usage", flat)
	return st.Result{Text: text, Details: obj("mode", "single", "runId", r.id, "results", list(run)), Usage: &billed, Duration: took}
}
