// Package timeline lists what happened in order. It describes the entries of
// sessions and traces as events, groups them into loop turns, and sums up trace files.
package timeline
