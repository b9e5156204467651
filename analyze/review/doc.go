// Package review says from a session's evidence where it went wrong and what it changed.
// A StruggleFinder finds the stretches spent on one obstacle, and a Reviewer the rest.
// Neither gives a grade or writes a rule.
package review
