// Package page writes the HTML report: one file that holds its data, scripts and styles.
package page

import (
	"encoding/json"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/carry"
	"piscope/analyze/spend"
	"piscope/analyze/timeline"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/query"
	"piscope/report"
)

// Data is what an HTML report shows. Its parts are the commands' own results,
// and its shape is private to the scripts in assets/.
type Data struct {
	Title     string `json:"title"`
	Scope     string `json:"scope"`
	Generated int64  `json:"generated"`
	// Detail says that conversation text was asked for.
	Detail bool     `json:"detail"`
	Notes  []string `json:"notes"`
	// Withheld says what is left out because the user withdrew it, if anything is.
	Withheld string `json:"withheld,omitzero"`
	// Warnings is the first of WarningCount.
	Warnings     []record.Problem `json:"warnings"`
	WarningCount int              `json:"warningCount"`
	// Zone is an IANA name if one is known, and Offset its minutes east of UTC
	// when the page was made.
	Zone   string `json:"zone"`
	Offset int    `json:"offset"`

	query.Findings
	// Sections is those that the commands' views lay out. The scripts draw the others.
	Sections []*report.Section `json:"sections"`

	// Exactly one of these is set.
	History *History `json:"history"`
	Session *Session `json:"session"`
}

// History is what only the report of many sessions has.
type History struct {
	Days     Days                 `json:"days"`
	Sessions spend.SessionsResult `json:"sessions"`
	Tree     agents.TreeResult    `json:"tree"`
	// FamilyCount is how many roots have children; Tree holds only such roots.
	FamilyCount int                 `json:"familyCount"`
	Retros      agents.RetrosResult `json:"retros"`
	// Replayed says that the summaries have the tips that take a replay.
	Replayed bool `json:"replayed"`
	// Links has one for each row of Sessions, which is nil if no file of it was read.
	Links []*SessionLink `json:"links"`
	Words []string       `json:"words"`
}

// Session is what only the report of one session or trace has.
type Session struct {
	Format string `json:"format"`
	// Context is nil for a format that has no sizes.
	Context *window.ContextResult `json:"context"`
	Grid    [][]string            `json:"grid"` // category ids
	Layers  []string              `json:"layers"`
	Points  []carry.ContextPoint  `json:"points"`
	// Misses words those of Cache, in order.
	Misses []report.MissWords `json:"misses"`
	// RequestsElsewhere counts those that Points lacks because they are on other branches.
	RequestsElsewhere int `json:"requestsElsewhere"`
	// Resources has the prompt's text only with Detail.
	Resources window.ResourcesResult `json:"resources"`
	Exports   []analyze.Export       `json:"exports"`
	// Turns has text only with Detail. It is empty for a format that has no conversation.
	Turns []Turn `json:"turns"`
	// Events is the last of EventCount.
	Events     []Event `json:"events"`
	EventCount int     `json:"eventCount"`
	// Unlisted is the calls, results and failures that a timeline leaves out, numbered on from Events.
	Unlisted []Event `json:"unlisted"`
	// EventTypes explains the types of both.
	EventTypes map[string]string `json:"eventTypes"`
	// Payloads holds, with Detail, those that fitted the page's budget.
	Payloads []json.RawMessage `json:"-"` // the page has them in an element of their own
}

// An Event is an event, and where its payload is.
type Event struct {
	timeline.Event
	PayloadIndex *int `json:"payload,omitzero"`
	// These hide the event's own, which most events would spell out as null or false.
	Tokens    *int64   `json:"tokens,omitzero"`
	Start     *int64   `json:"started,omitzero"`
	Duration  *float64 `json:"durationMs,omitzero"`
	Abandoned bool     `json:"abandoned,omitzero"`
	IsError   bool     `json:"isError,omitzero"`
	AtMost    bool     `json:"durationIsUpperBound,omitzero"`
}
