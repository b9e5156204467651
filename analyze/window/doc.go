// Package window says what fills the context window on one branch: its content at
// an entry, how that grew, and the resources that the prompt loaded.
package window
