//go:build !purego

package decode

import "golang.org/x/sys/cpu"

const vectorSize = 32

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// plainRunVectors is plainRunWords over whole vectors: it also stops when less
// than one is left.
//
//go:noescape
func plainRunVectors(b []byte) (n, escapes, wide int)

func plainRun(b []byte) (n, escapes, wide int) {
	if !hasVectors {
		return plainRunWords(b)
	}
	n, escapes, wide = plainRunVectors(b)
	if len(b)-n >= vectorSize {
		return n, escapes, wide
	}
	tail, tailEscapes, tailWide := plainRunWords(b[n:])
	return n + tail, escapes + tailEscapes, wide + tailWide
}
