// Package limits finds where a provider refused for an allowance, for credit or by a
// throttle, and says what had been used before. It knows no provider's allowance.
//
// Sessions overlap in time but are read one after another, so a Finder only notes each
// request, and finds the hits at the end. A Breakdown then reads again the sessions
// that reach into the span before a hit.
package limits
