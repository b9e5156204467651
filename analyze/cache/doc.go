// Package cache compares each request with the one before it on its branch, to find
// the prompt cache's misses, their causes and what they cost.
package cache
