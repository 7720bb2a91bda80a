// Package english writes numbers and lists as pages and messages word them.
package english

import (
	"strconv"
	"strings"
)

// Number writes n, which is not negative, with commas between its thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return Number(n/1000) + "," + strconv.Itoa(1000 + n%1000)[1:]
}

// Count writes n with its noun, which must form its plural with an s.
func Count(n int, noun string) string { return Number(n) + " " + Plural(n, noun, noun+"s") }

// Plural picks the form that goes with n.
func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// And joins items as in "a, b and c".
func And(items []string) string { return join(items, " and ") }

// Or joins items as in "a, b or c".
func Or(items []string) string { return join(items, " or ") }

func join(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + conjunction + items[last]
}
