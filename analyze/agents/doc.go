// Package agents reports on work that spans agents: the tree of who started what,
// and the retrospectives and debug events that the SuPi extensions record.
package agents
