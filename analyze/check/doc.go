// Package check judges the results of other analyses: the doctor's findings, budgets,
// golden files and the difference between two runs.
package check
