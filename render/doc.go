// Package render writes values as JSON, and draws views, which are blocks of
// typed cells, for a terminal or as CSV or Markdown. It knows no analysis.
//
// Views hand over text as they found it. Renderers mask secrets first, then
// make the text safe for their medium, and only then cut or wrap it.
package render
