// Package check holds a run to budgets and golden files, and compares two runs.
package check
