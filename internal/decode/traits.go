package decode

import "piscope/internal/record"

// traits declares what each format can tell.
var traits = map[record.Format]record.Traits{
	record.SessionFile: {},
	record.HTMLExport:  {Whole: true},
	record.JSONStream: {
		Trace: true,
		Lacks: "A `--mode json` stream covers one run. Only its messages have times, and it does not always say which messages a compaction kept or an edit dropped.",
	},
	record.LoopTrace: {
		Trace: true, EventCap: 1000, LateReplies: true,
		Lacks: "A loop trace has only what happened while it was recorded, and no compactions, edits, branches or summary spend.",
	},
	record.DebugExport: {
		Trace: true, TotalsOnly: true, Whole: true, SharedLines: true,
		Lacks: "A debug export has no text, and usage only as one total, with no model or date and without summaries.",
	},
	record.RuntimeList: {Runtimes: true, Whole: true},
}
