package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Value is a place in a Document, which may be empty.
type Value struct {
	doc  *Document
	node *yaml.Node // nil if the key is absent
	key  string
	line int
}

func (d *Document) value(key string, n *yaml.Node, line int) Value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{doc: d, node: n, key: key, line: line}
}

// Given reports whether there is a value here.
func (v Value) Given() bool {
	return v.node != nil && (v.node.Kind != yaml.ScalarNode || v.node.ShortTag() != "!!null")
}

// Single reports whether this is one value, rather than a list or a section.
func (v Value) Single() bool { return v.Given() && v.node.Kind == yaml.ScalarNode }

// Key is the key that the value stands under.
func (v Value) Key() string { return v.key }

// Line is where the value is written or, if it is absent, its section.
func (v Value) Line() int { return v.line }

// Fail records a mistake in this value.
func (v Value) Fail(hint, format string, args ...any) { v.Report(Bad(hint, format, args...)) }

// Report records err as a mistake in this value.
func (v Value) Report(err error) {
	v.doc.Report(v.line, err)
	if p := v.doc.problems[len(v.doc.problems)-1]; v.key != "" {
		p.Message = v.key + ": " + p.Message
	}
}

// Items returns the items of a list. Anything else stands for a list of one.
func (v Value) Items() []Value {
	switch {
	case !v.Given():
		return nil
	case v.node.Kind != yaml.SequenceNode:
		return []Value{v}
	}
	items := make([]Value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = v.doc.value(v.key, n, n.Line)
	}
	return items
}

// Read parses a single value into dst and reports whether it did. Otherwise
// dst keeps its default.
func Read[T any](v Value, dst *T, parse func(string) (T, error)) bool {
	switch {
	case !v.Given():
		if v.node != nil && v.node.Value == "" {
			v.Fail("write one or remove the line; a value that starts with # needs quotes", "there is no value")
		}
		return false
	case !v.Single():
		v.Fail("write one value, in quotes if it has brackets or a colon", "a list or a section cannot stand here")
		return false
	case v.node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(v.node.Tag, "!!"):
		v.Fail("put quotes around a value that starts with !", "YAML takes %s for a tag", v.node.Tag)
		return false
	}
	parsed, err := parse(v.node.Value)
	if err != nil {
		v.Report(err)
		return false
	}
	*dst = parsed
	return true
}

// ReadList parses a list of single values into dst, if one is given.
func ReadList[T any](v Value, dst *[]T, parse func(string) (T, error)) {
	if !v.Given() {
		return
	}
	*dst = nil
	for _, item := range v.Items() {
		var parsed T
		if Read(item, &parsed, func(s string) (T, error) {
			t, err := parse(s)
			if p, ok := errors.AsType[*Problem](err); ok && v.Single() && strings.Contains(s, ",") {
				p.Hint = fmt.Sprintf("write several values in brackets: [%s]", s)
			}
			return t, err
		}) {
			*dst = append(*dst, parsed)
		}
	}
}

// Section is a YAML mapping, with its merge keys applied.
type Section struct {
	Value
	Entries  []Value
	misspelt []string // what the unknown keys probably meant
}

// AnyKeys reads a section whose keys are the writer's choice.
func (v Value) AnyKeys() Section {
	s := Section{Value: v}
	if v.Given() {
		s.Entries = make([]Value, 0, len(v.node.Content)/2)
		s.collect(v, map[string]bool{})
	}
	return s
}

// Section reads a section that has the given keys. It also lets through keys
// that start with "x-", as places to define anchors.
func (v Value) Section(keys ...string) Section {
	s := v.AnyKeys()
	for _, e := range s.Entries {
		if slices.Contains(keys, e.key) || strings.HasPrefix(e.key, "x-") {
			continue
		}
		hint := Suggest(e.key, keys)
		s.misspelt = append(s.misspelt, Closest(e.key, keys))
		if strings.ContainsRune(e.key, '\u00a0') {
			hint = "replace its no-break spaces with ordinary ones"
		} else if e.node.Anchor != "" && Closest(e.key, keys) == "" {
			hint = fmt.Sprintf("if it only holds an anchor, name it %q", "x-"+e.key)
		}
		v.doc.Report(e.line, Bad(hint, "unknown key %q", e.key))
	}
	return s
}

// SectionOr is Section, except that a single value stands for its first key.
func (v Value) SectionOr(first string, others ...string) Section {
	if v.Single() {
		return Section{Value: v, Entries: []Value{v.doc.value(first, v.node, v.line)}}
	}
	return v.Section(append([]string{first}, others...)...)
}

// collect adds the entries of v whose keys are not yet taken, then those that v merges in.
func (s *Section) collect(v Value, taken map[string]bool) {
	if v.node.Kind != yaml.MappingNode {
		v.Fail(`write "key: value" lines, indented, with a space after each colon`, "a section with keys must stand here")
		return
	}
	var merged []Value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		e := v.doc.value(v.doc.value("", pair[0], 0).node.Value, pair[1], pair[0].Line)
		switch first, repeated := lines[e.key]; {
		case e.key == "<<":
			merged = append(merged, e.Items()...)
		case repeated:
			v.doc.Report(e.line, Bad("keep one of them", "the key %q is already on line %d", e.key, first))
		case !taken[e.key]:
			s.Entries = append(s.Entries, e)
		}
		lines[e.key], taken[e.key] = e.line, true
	}
	for _, m := range merged {
		s.collect(m, taken)
	}
}

// Get returns the place of a key.
func (s Section) Get(key string) Value {
	for _, e := range s.Entries {
		if e.key == key {
			return e
		}
	}
	return Value{doc: s.doc, key: key, line: s.line}
}

// Needs is Get for a key that must have a value.
func (s Section) Needs(key, example string) Value {
	v := s.Get(key)
	if v.Given() {
		return v
	}
	// Something that is no section at all has been reported already, as has a misspelt key.
	if (!s.Given() || s.node.Kind == yaml.MappingNode || len(s.Entries) > 0) && !slices.Contains(s.misspelt, key) {
		s.doc.Report(v.line, Bad(fmt.Sprintf("add it, like %s: %s", key, example), "%q is missing from %s", key, cmp.Or(s.key, "the file")))
	}
	v.node = nil
	return v
}
