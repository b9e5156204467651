package store

import (
	"fmt"
	"strings"

	"piscope/internal/scan"
)

// Secrets reads a file of values to mask, one a line. Nothing in it is a
// comment, since a secret can start with any character.
func (s *Store) Secrets(file string) ([]string, error) {
	data, err := readText(s.Abs(file)) // it may be a pipe from a password manager
	if err != nil {
		return nil, fmt.Errorf("%s: %s", file, scan.Cause(err))
	}
	const shortest = 4
	var secrets []string
	for i, line := range strings.Split(string(data), "\n") {
		switch secret := strings.TrimSpace(line); {
		case len(secret) >= shortest:
			secrets = append(secrets, secret)
		case secret != "":
			return nil, fmt.Errorf("%s:%d: a secret under %d characters would mask ordinary text everywhere", file, i+1, shortest)
		}
	}
	return secrets, nil
}
