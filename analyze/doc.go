// Package analyze turns a stream of entries into typed results, and does no I/O.
//
// Each analysis is an accumulator. Add sees every entry in order, End follows
// each session, and Result sorts and divides last. A result's fields are its
// JSON: costs are dollars, times milliseconds, rates 0 to 1, and what the input
// does not tell is nil, never zero.
package analyze
