package main

import (
	"time"

	st "piscope/internal/sessiontest"
)

const (
	reservePath   = "src/bookings/reserve.ts"
	raceTestPath  = "test/db/race.test.ts"
	migrationPath = "db/migrations/0042_no_overlap.sql"
)

// doubleBooking is the showcase: one bug fix that wastes money in the usual ways.
func doubleBooking() *st.Session {
	s := open("7c1e4b52-93d8-4f6a-b1c7-5e20a8d4f913", harborDir, at(time.July, 9, 13, 4), st.Sonnet, "medium", prompt{
		memory: []memoryFile{personalRules(), harborRules()},
		skills: harborSkills(),
		tools:  append(databaseTools(), browserTools()...),
	})
	findTheRace(s)
	reproduceTheRace(s)
	addTheConstraint(s)
	finishTheFix(s, reviewTheFix(s))
	return s
}

// findTheRace reads a whole log, which every request carries until the compaction.
func findTheRace(s *st.Session) {
	s.User("Two boats were confirmed for berth 14 this weekend. Both bookings were made yesterday evening. Find out how that happened.")
	s.Name("Fix double booking")
	s.Run(think("Either the overlap test is wrong or two requests passed it at once. The code and the rows will tell which.", "I'll look at the booking code and at the two rows."),
		bash(`rg -n "isFree|insertHold" src`, 84, "src/bookings/reserve.ts:14:  if (!(await isFree(req.berthId, req.arrival, req.departure))) {\nsrc/bookings/reserve.ts:18:  return insertHold(req, cents);\nsrc/berths/availability.ts:4:export async function isFree(berthId: number, arrival: string, departure: string) {"),
		sql("select id, arrival, departure, created_at from bookings where berth_id = 14 and departure > '2026-07-10'", 412,
			`[{"id":8841,"arrival":"2026-07-10","departure":"2026-07-13","created_at":"2026-07-08T17:31:12.655Z"},{"id":8842,"arrival":"2026-07-11","departure":"2026-07-12","created_at":"2026-07-08T17:31:12.671Z"}]`))
	s.Run(st.Reply{}, read(reservePath, reserveSource), read("src/berths/availability.ts", availabilitySource))
	s.Run(think("The rows are 16 ms apart and the overlap condition is right. That points to a race, and the log should show both checks passing.", "The bookings are 16 ms apart. I'll check the log for that hour."),
		read("logs/api-2026-07-08T17.log", bookingLog()))
	s.Run(say("Both instances saw the berth as free. Does the table have anything to stop the second insert?"),
		dbCall("describe_table", obj("table", "bookings"), 238, `{"columns":["id","berth_id","vessel_id","arrival","departure","price_cents","status","held_until","created_at"],"indexes":["bookings_pkey","bookings_berth_arrival_idx"],"constraints":["bookings_berth_fk","bookings_vessel_fk"]}`))
	s.Run(st.Reply{}, bash("git log -3 --format='%h %as %s' -- deploy src/bookings", 61, "e41b7a0 2026-07-06 Run two API instances\n9c02d1f 2026-06-18 Quote the price before holding\n51aa6e3 2026-05-27 Expire holds after 15 minutes"))
	s.Reply(say("It is a race in `reserve`. It checks that the berth is free, waits about 240 ms for a quote, then inserts. Yesterday api-1 and api-2 both passed the check before either had inserted, and the table has no constraint against overlaps.\n\nI suggest an exclusion constraint on berth and date range, so that PostgreSQL refuses the second booking."))
}

// reproduceTheRace hits the same failure three times.
func reproduceTheRace(s *st.Session) {
	refused := func(tookMs int) st.Step {
		return failedBash("npm run test:db", tookMs, "Error: connect ECONNREFUSED 127.0.0.1:5433\n    at setup (test/db/setup.ts:12:3)")
	}
	ask(s, 74, "Agreed. Reproduce it in a test first.")
	s.Run(st.Reply{}, bash("ls test/db", 19, "cancel.test.ts\nhelpers.ts\nsetup.ts\ntariffs.test.ts"),
		read("test/db/helpers.ts", "export const stay = (over = {}) => ({\n  berthId: 1, vesselId: 1, arrival: \"2026-08-01\", departure: \"2026-08-04\", ...over,\n});\n"))
	s.Run(think("Two calls started together both reach the check before either inserts, so no sleeps are needed.", ""), create(raceTestPath, raceTest))
	s.Run(st.Reply{}, refused(3120))
	s.Run(say("The database may still be starting. I'll try again."), refused(2985))
	s.Run(st.Reply{}, bash("sleep 10", 10014, "(no output)"))
	s.Run(st.Reply{}, refused(3044))
	s.Reply(say("Nothing is listening on port 5433, so the test database is not running. Can you start it?"))
	s.Wait(48 * time.Second)
	s.Bash(st.Bash{Command: "docker compose up -d test-db", Output: " Container harbor-test-db-1  Started\n"})
	ask(s, 9, "It's up now.")
	s.Run(st.Reply{}, failedBash("npm run test:db", 6410, "FAIL test/db/race.test.ts > only one of two simultaneous requests gets the berth\nAssertionError: expected length 1, got 2\n\nTests  1 failed | 11 passed (12)"))
	s.Reply(say("Reproduced: both requests get berth 14. Shall I write the migration?"))
}

// addTheConstraint starts after a break that outlasts the warmed cache, and reads an unchanged file again.
func addTheConstraint(s *st.Session) {
	s.Wait(270 * time.Second)
	s.Warm()
	ask(s, 23*60, "Yes, go ahead.")
	s.Run(say("The project has a skill for migrations. I'll follow it."),
		read(harborDir+"/.pi/skills/migrations/SKILL.md", migrationSkill),
		bash("ls db/migrations | tail -2", 22, "0040_vessel_draught.sql\n0041_invoice_lines.sql"))
	s.Run(think("The constraint cannot be added while overlapping rows exist. Count them first.", ""),
		sql("select a.id, b.id as other from bookings a join bookings b on a.berth_id = b.berth_id and a.id < b.id and a.arrival < b.departure and b.arrival < a.departure where 'cancelled' not in (a.status, b.status)", 1876, `[{"id":8841,"other":8842}]`))
	s.Run(say("Only yesterday's pair overlaps."), create(migrationPath, overlapMigration))
	retried(s, 2*time.Second)
	s.Run(say("Next, `reserve` has to turn the violation into `BerthTaken`."), read(reservePath, reserveSource))
	s.Run(st.Reply{}, edit(reservePath, "  return insertHold(req, cents);",
		"  try {\n    return await insertHold(req, cents);\n  } catch (err) {\n    if (violates(err, \"bookings_no_overlap\")) throw new BerthTaken(req.berthId);\n    throw err;\n  }"),
		edit(reservePath, "import { db }", "import { db, violates }"))
	s.Run(st.Reply{}, bash("npm run test:db", 6872, "Tests  12 passed (12)"), bash("npm test", 2310, "Tests  148 passed (148)"), bash("npm run check", 9140, "No problems found."))
	s.Reply(say("The race test passes. The database now refuses an overlapping stay, and the second request gets `BerthTaken`."))
}

// reviewTheFix changes model with the cache still warm. It returns the entry that the compaction keeps from.
func reviewTheFix(s *st.Session) string {
	s.Wait(95 * time.Second)
	s.Model(st.Opus)
	s.Thinking("high")
	s.Wait(26 * time.Second)
	s.System(st.System{Sections: []st.Section{modelSection(st.Opus)}})
	start := s.User("Review the change as if someone else wrote it. What could go wrong in production?")
	s.Run(think("The constraint counts every held row, but isFree ignores holds that have run out. If nothing clears those rows, search will offer a berth that the insert then refuses.", "The constraint and `isFree` may disagree about expired holds."),
		bash(`rg -l "held_until" src jobs`, 77, "src/bookings/reserve.ts\nsrc/berths/availability.ts"),
		sql("select count(*) from bookings where status = 'held' and held_until < now() and departure > now()", 351, `[{"count":37}]`))
	s.Reply(think("Nothing releases them. A constraint cannot call now(), so the status has to change before the insert.", "Two problems:\n\n1. Expired holds keep the status `held`. Search shows those 37 berths as free, but the constraint would refuse them.\n2. `confirm` accepts any booking, so a late payment could revive a hold whose berth has gone to another boat.\n\n`reserve` should release expired holds first, and `confirm` should require a live hold."))
	return start
}

func finishTheFix(s *st.Session, keepFrom string) {
	s.Wait(52 * time.Second)
	s.Compact(keepFrom, st.Summary{
		Text:    "## Goal\nStop two boats from booking one berth.\n\n## Cause\nreserve() checks, quotes, then inserts. Two API instances passed the check together (bookings 8841 and 8842, berth 14).\n\n## Done\n- test/db/race.test.ts reproduces the race.\n- Migration 0042 adds the exclusion constraint bookings_no_overlap for held and confirmed rows.\n- reserve() maps a violation to BerthTaken. All tests pass.\n\n## Remember\n- test:db needs `docker compose up -d test-db`.\n- 8842 must be moved before the migration can run.\n- Refresh db/schema.sql with `npm run db:dump`.",
		Details: obj("readFiles", []string{"logs/api-2026-07-08T17.log", "src/berths/availability.ts", "test/db/helpers.ts"}, "modifiedFiles", []string{migrationPath, reservePath, raceTestPath}),
	})
	ask(s, 31, "Fix both, and find another berth for 8842.")
	const quoteLine = "  const cents = await quote(req.berthId, req.arrival, req.departure);"
	s.Run(think("Release only this berth's expired holds, so the update touches few rows.", ""),
		failed(edit(reservePath, "  const price = await quote(", "  await releaseExpired(req.berthId);\n  const price = await quote("), "The old text was not found in "+reservePath))
	s.Run(st.Reply{}, bash("rg -n -A1 'await quote|function confirm' "+reservePath, 41, "17:"+quoteLine+"\n18-  try {\n--\n39:export async function confirm(id: number): Promise<Booking> {\n40-  return db.update(\"bookings\", id, { status: \"confirmed\", held_until: null });"))
	s.Run(st.Reply{},
		edit(reservePath, quoteLine, "  await db.run(\n    \"update bookings set status = 'expired' where berth_id = $1 and status = 'held' and held_until < now()\",\n    [req.berthId],\n  );\n"+quoteLine),
		edit(reservePath, "{ status: \"confirmed\", held_until: null });", "{ status: \"confirmed\", held_until: null }, \"status = 'held' and held_until > now()\");"))
	s.Run(st.Reply{}, create("test/db/holds.test.ts", "import { expect, test } from \"vitest\";\nimport { confirm, reserve } from \"../../src/bookings/reserve\";\nimport { stay } from \"./helpers\";\nimport { expire } from \"./setup\";\n\ntest(\"an expired hold frees its berth and cannot be confirmed\", async () => {\n  const old = await expire(await reserve(stay()));\n  await reserve(stay({ vesselId: 2 }));\n  await expect(confirm(old.id)).rejects.toThrow();\n});\n"))
	s.Run(st.Reply{}, bash("npm run test:db", 7105, "Tests  13 passed (13)"), bash("npm run check", 8876, "No problems found."))
	s.Run(st.Reply{}, bash("npm run db:dump", 1630, "Wrote db/schema.sql"),
		sql("select id, length_cm from free_berths(3, '2026-07-11', '2026-07-12') where length_cm >= 1100", 529, `[{"id":17,"length_cm":1200},{"id":22,"length_cm":1400}]`))
	s.Reply(say("Both are fixed, and all 13 database tests pass.\n\nBerth 17 is free for the night of 11 July and is long enough. Move booking 8842 there first, because migration 0042 fails while the two rows overlap."))
}
