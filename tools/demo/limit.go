package main

import (
	"strings"
	"time"

	st "piscope/internal/sessiontest"
)

// planLimit uses up a plan's allowance, goes on with another provider, and comes back after the reset.
func planLimit() *st.Session {
	plan := st.Model{Provider: "openai-codex", ID: "gpt-5.3-codex", API: "openai-codex-responses"}
	s := open("e4a91c37-5b02-4d68-8f1e-72c6b0d3a954", harborDir, at(time.July, 8, 13, 0), plan, "medium", prompt{})
	s.User("Import last season's bookings.")
	s.Name("Import bookings")
	s.Run(st.Reply{}, read("data/bookings.csv", strings.Repeat("B-14,Marigold,2025-06-01,2025-06-08,420.00\n", 300)))
	for range 4 {
		s.Run(st.Reply{}, st.Step{Tool: "bash", Args: obj("command", "npm run import"), Result: st.Result{
			Text: "Error: relation \"bookings_2025\" does not exist\n\nCommand exited with code 1", IsError: true,
		}})
	}
	s.Reply(say("The import needs a table that is missing."))
	s.Wait(40 * time.Minute)
	s.User("Create it.")
	s.Run(st.Reply{}, read("db/schema.sql", "create table bookings (berth text, boat text);\n"))
	s.Reply(st.Reply{Stop: "error", Error: "You have hit your ChatGPT usage limit (plus plan). Try again in ~95 min.", Usage: new(st.Usage)})
	s.Model(st.Sonnet)
	s.User("Go on.")
	s.Reply(say("Copy the definition of bookings as bookings_2025."))
	s.Wait(2 * time.Hour)
	s.Model(plan)
	s.User("Is anything left?")
	s.Reply(say("Only to run the import again."))
	return s
}
