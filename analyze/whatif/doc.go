// Package whatif replays recorded requests under other settings of Pi, and searches
// for the settings that would have cost least.
//
// One pass turns each session into a tape of sizes and times, with no text. A replay
// runs a tape under a Change and adds up only how each request differs from its
// record, so a change that alters nothing predicts the recorded total exactly. The one
// assumption is that the agent does the same work.
package whatif
