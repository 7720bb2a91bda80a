package input

import (
	"strings"

	"plumbline/internal/english"
)

// Bool parses true or false, also as yes, no, on or off.
func Bool(s string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, Bad("write true or false", "%q is neither true nor false", s)
}

// OneOf returns a parser of the given keywords that ignores their case.
func OneOf(choices ...string) func(string) (string, error) {
	return func(s string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(strings.TrimSpace(s), choice) {
				return choice, nil
			}
		}
		return "", Bad("write "+english.Or(choices), "%q is not supported", s)
	}
}
