// Package report turns results into output. A typed result is the JSON. For
// every other format a view arranges it as blocks of typed cells, which package
// render draws. The package does no analysis.
//
// A view must not shorten session text itself: secrets are masked when it is
// drawn, and half a secret is no longer recognised.
package report
