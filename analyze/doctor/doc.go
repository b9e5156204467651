// Package doctor turns the results of other analyses into findings, each with a level
// and a next step.
package doctor
