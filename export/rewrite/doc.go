// Package rewrite writes what was read from a session or trace back in Pi's
// formats, in a form fit to share. As their encoder it knows their JSON paths.
package rewrite
