package main

import (
	"fmt"
	"strings"
)

// The files of the imaginary Harbor project that sessions read or write.

const reserveSource = `import { db } from "../db";
import { isFree } from "../berths/availability";
import { quote } from "../billing/tariffs";
import { BerthTaken, InvalidStay } from "./errors";
import type { Booking, Request } from "./types";

const HOLD_MINUTES = 15;

/** Holds a berth while the skipper pays. */
export async function reserve(req: Request): Promise<Booking> {
  if (req.departure <= req.arrival) {
    throw new InvalidStay("departure must be after arrival");
  }
  if (!(await isFree(req.berthId, req.arrival, req.departure))) {
    throw new BerthTaken(req.berthId);
  }
  const cents = await quote(req.berthId, req.arrival, req.departure);
  return insertHold(req, cents);
}

function insertHold(req: Request, cents: number): Promise<Booking> {
  return db.insert("bookings", {
    berth_id: req.berthId,
    vessel_id: req.vesselId,
    arrival: req.arrival,
    departure: req.departure,
    price_cents: cents,
    status: "held",
    held_until: new Date(Date.now() + HOLD_MINUTES * 60_000),
  });
}

/** Confirms a hold once the payment has cleared. */
export async function confirm(id: number): Promise<Booking> {
  return db.update("bookings", id, { status: "confirmed", held_until: null });
}

export async function cancel(id: number): Promise<void> {
  await db.update("bookings", id, { status: "cancelled" });
}
`

const availabilitySource = `import { db } from "../db";

/** True if no live booking overlaps the stay. */
export async function isFree(berthId: number, arrival: string, departure: string) {
  const clash = await db.first(
    "select 1 from bookings where berth_id = $1 and arrival < $3 and departure > $2" +
      " and (status = 'confirmed' or (status = 'held' and held_until > now()))",
    [berthId, arrival, departure],
  );
  return clash === undefined;
}
`

const searchSource = `import { db } from "../db";
import { isFree } from "./availability";

export async function search(marinaId: number, boat: Boat, stay: Stay) {
  const berths = await db.all("select * from berths where marina_id = $1", [marinaId]);
  const fits = berths.filter((b) => b.length_cm >= boat.lengthCm);
  const free = [];
  for (const berth of fits) {
    if (await isFree(berth.id, stay.arrival, stay.departure)) free.push(berth);
  }
  return free;
}
`

const migrationSkill = `---
name: migrations
description: Write, test and roll out a PostgreSQL migration without locking busy tables.
---

1. Take the next number in db/migrations.
2. Set lock_timeout first, so a blocked migration fails and bookings go on.
3. Look for rows that break a new constraint before you add it.
4. Run npm run test:db, which applies every migration to an empty database.
5. Run npm run db:dump to refresh db/schema.sql.
`

const overlapMigration = `set lock_timeout = '3s';

create extension if not exists btree_gist;

-- The range is half-open, so a boat may arrive on the day another leaves.
alter table bookings add constraint bookings_no_overlap
  exclude using gist (berth_id with =, daterange(arrival, departure) with &&)
  where (status in ('held', 'confirmed'));
`

const raceTest = `import { expect, test } from "vitest";
import { reserve } from "../../src/bookings/reserve";
import { stay } from "./helpers";

test("only one of two simultaneous requests gets the berth", async () => {
  const results = await Promise.allSettled([
    reserve(stay({ vesselId: 1, berthId: 14 })),
    reserve(stay({ vesselId: 2, berthId: 14 })),
  ]);
  expect(results.filter((r) => r.status === "fulfilled")).toHaveLength(1);
});
`

// bookingLog returns about 42 KB of service log, of which four lines matter.
func bookingLog() string {
	routes := []string{"GET /berths 200", "GET /tariffs 200", "GET /berths 200", "POST /bookings 201", "GET /vessels 200", "GET /berths 304", "POST /payments 202"}
	var b strings.Builder
	for i := range 530 {
		clock := fmt.Sprintf("2026-07-08T17:%02d:%02d", i*6/60, i*6%60)
		fmt.Fprintf(&b, "%s.%03dZ info api-%d req=%06x %s marina=%d %dms\n",
			clock, i*373%400, 1+i%2, 0x4a1000+i*977, routes[i*5%len(routes)], 1+i*7%9, 8+i*53%190)
		if i == 312 {
			for _, event := range []string{"412Z info api-1 free", "431Z info api-2 free", "655Z info api-1 held booking=8841", "671Z info api-2 held booking=8842"} {
				fmt.Fprintf(&b, "%s.%s berth=14\n", clock, event)
			}
		}
	}
	return b.String()
}
