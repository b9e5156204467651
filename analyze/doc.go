// Package analyze holds the words that analyses share: spend and the ledger, levels,
// rates, kinds of content, tables and unknowns. The analyses are the packages below
// it. It imports none of them, and none of them does I/O.
//
// Each analysis is an accumulator. Add sees every entry in order, End follows
// each session, and Result sorts and divides last. A result's fields are its
// JSON: costs are dollars, times milliseconds, rates 0 to 1, and what the input
// does not tell is nil, never zero.
package analyze
