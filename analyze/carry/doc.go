// Package carry works out what each request carried. It follows the context as a
// stack of pieces, sizes them by the tokens that replies measured, and divides each
// request's cost among them.
package carry
