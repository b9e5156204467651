//go:build !amd64 || purego

package decode

func plainRun(b []byte) (n, escapes, wide int) { return plainRunWords(b) }
