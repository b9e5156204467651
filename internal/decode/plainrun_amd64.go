//go:build !purego

package decode

import "golang.org/x/sys/cpu"

const stride = 64

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1

// plainRunVectors is plainRunWords over whole strides: it also stops when less
// than one is left, and never inside an escape.
//
//go:noescape
func plainRunVectors(b []byte) (n, escapes, wide int)

func plainRun(b []byte) (n, escapes, wide int) {
	if !hasVectors {
		return plainRunWords(b)
	}
	// Many strings end near the end of their line, so the last stride may take in the
	// next line's start. What lies there counts for nothing unless the run gets that far.
	room := min(cap(b), len(b)+stride)
	n, escapes, wide = plainRunVectors(b[:room])
	switch {
	case n > len(b):
		return plainRunWords(b)
	case room-n > stride || n == len(b):
		return n, escapes, wide
	}
	tail, tailEscapes, tailWide := plainRunWords(b[n:])
	return n + tail, escapes + tailEscapes, wide + tailWide
}
