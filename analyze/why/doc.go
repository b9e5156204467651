// Package why ranks what package carry attributed, by source, subject and item, and
// turns the largest expenses into advice.
package why
