// Package spend adds up the charges that the reducer attached to entries: for one
// session, by date, model or workspace, session by session, or as flat facts. It
// prices nothing itself, which is why its totals agree.
package spend
