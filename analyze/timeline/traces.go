package timeline

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// TracesResult is a list of saved traces, newest first.
type TracesResult struct {
	// Folders is where the files were looked for.
	Folders []string `json:"folders"`
	// Count is the number of files, before any limit.
	Count int        `json:"rowCount"`
	Rows  []TraceRow `json:"rows"`
}

// A TraceRow is one file. Figures that it does not give are nil.
type TraceRow struct {
	Number int `json:"number"`
	// Target is "trace:N", for a file listed from the debuggers' own folders.
	Target     *string `json:"target"`
	File       string  `json:"file"`
	Format     *string `json:"format"`
	Time       *int64  `json:"timestamp"`
	EventCount *int64  `json:"eventCount"`
	Bytes      *int64  `json:"bytes"`
	// Problem is why the file cannot be read.
	Problem *string `json:"problem"`
}

// EventCounts counts the events of each trace, those that another also has included.
type EventCounts map[*record.Session]int64

// Add counts one entry if it is an event.
func (c EventCounts) Add(e *work.Step) {
	if e.Event != nil {
		c[e.Session]++
	}
}

// End does nothing.
func (EventCounts) End(*record.Session) {}

// Row describes a file that has been read, or that problem says could not be.
func (c EventCounts) Row(number int, s *record.Session, saved int64, problem string) TraceRow {
	row := TraceRow{Number: number, File: s.File, Time: analyze.Known(saved), Problem: analyze.Known(problem)}
	if s.Modified != 0 || s.Size != 0 {
		row.Bytes = new(s.Size)
	}
	if problem == "" {
		row.Format = new(s.Format.String())
		if s.Trace {
			row.EventCount = new(c[s])
		}
	}
	return row
}
