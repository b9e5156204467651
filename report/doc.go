// Package report turns results into output. A typed result is the JSON. For
// every other format a view arranges it as blocks of typed cells, and each
// renderer draws any view. The package does no analysis.
//
// Views hand over text as they found it. Renderers mask secrets first, then
// make the text safe for their medium, and only then cut or wrap it, so a view
// must not shorten session text itself: half a secret is no longer recognised.
package report
