package filter

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// needs is the part of a value that an expression can see or give out: all of it, or some members of an object.
// Whatever the methods below do not know makes it the whole, so an expression never misses anything.
type needs struct {
	whole   bool
	members map[string]*needs
}

func (n *needs) member(key string) *needs {
	if n.members == nil {
		n.members = map[string]*needs{}
	}
	if n.members[key] == nil {
		n.members[key] = &needs{}
	}
	return n.members[key]
}

// read adds the needs of queries whose input is this value.
func (n *needs) read(queries ...*gojq.Query) {
	for _, q := range queries {
		switch {
		case q == nil:
		case len(q.FuncDefs) > 0, slices.ContainsFunc(q.Patterns, destructures), q.Op >= gojq.OpAssign:
			n.whole = true
		case q.Term != nil:
			n.readTerm(q.Term)
		case q.Op == gojq.OpPipe && len(q.Patterns) == 0:
			n.readPipe(q.Left, q.Right)
		default: // both sides have this input, as in "a and b" or "a as $x | b"
			n.read(q.Left, q.Right)
		}
	}
}

func destructures(p *gojq.Pattern) bool { return p.Name == "" }

func (n *needs) readPipe(left, right *gojq.Query) {
	if left.Term != nil && len(left.FuncDefs) == 0 {
		if at, isPath := n.follow(left.Term); isPath {
			at.read(right)
			return
		}
	}
	n.read(left) // right sees only its results, which are whole
}

// follow goes along the fixed keys that a term starts with, as in .payload.total. isPath says that they are all of
// it. at is nil for a term that is no path.
func (n *needs) follow(t *gojq.Term) (at *needs, isPath bool) {
	suffixes := t.SuffixList
	switch t.Type {
	case gojq.TermTypeIndex:
		suffixes = append([]*gojq.Suffix{{Index: t.Index}}, suffixes...)
	case gojq.TermTypeIdentity:
	default:
		return nil, false
	}
	at = n
	for _, suffix := range suffixes {
		if suffix.Optional {
			continue
		}
		if suffix.Index == nil {
			return at, false
		}
		key, fixed := fixedKey(suffix.Index.Name, suffix.Index.Str)
		if !fixed {
			return at, false
		}
		at = at.member(key)
	}
	return at, true
}

func fixedKey(name string, quoted *gojq.String) (key string, fixed bool) {
	if quoted != nil {
		return quoted.Str, len(quoted.Queries) == 0
	}
	return name, name != ""
}

func (n *needs) readTerm(t *gojq.Term) {
	n.readIndex(t.Index)
	for _, suffix := range t.SuffixList {
		n.readIndex(suffix.Index)
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
	case gojq.TermTypeIdentity, gojq.TermTypeIndex:
		at, _ := n.follow(t)
		at.whole = true
	case gojq.TermTypeQuery:
		n.read(t.Query)
	case gojq.TermTypeArray:
		n.read(t.Array.Query)
	case gojq.TermTypeObject:
		n.readObject(t.Object)
	case gojq.TermTypeUnary:
		n.readTerm(t.Unary.Term)
	case gojq.TermTypeTry:
		n.read(t.Try.Body) // catch is given the error
	case gojq.TermTypeString, gojq.TermTypeFormat:
		n.readString(t.Str)
		n.whole = n.whole || t.Str == nil // a format alone, such as @json, takes its input
	case gojq.TermTypeIf:
		n.read(t.If.Cond, t.If.Then, t.If.Else)
		for _, branch := range t.If.Elif {
			n.read(branch.Cond, branch.Then)
		}
		n.whole = n.whole || t.If.Else == nil
	case gojq.TermTypeFunc:
		n.readCall(t.Func)
	default:
		n.whole = true
	}
}

func (n *needs) readIndex(index *gojq.Index) {
	if index != nil {
		n.read(index.Start, index.End)
		n.readString(index.Str)
	}
}

func (n *needs) readString(text *gojq.String) {
	if text != nil {
		n.read(text.Queries...)
	}
}

func (n *needs) readObject(object *gojq.Object) {
	for _, pair := range object.KeyVals {
		n.read(pair.KeyQuery, pair.Val)
		n.readString(pair.KeyString)
		if pair.Val != nil || strings.HasPrefix(pair.Key, "$") {
			continue
		}
		if key, fixed := fixedKey(pair.Key, pair.KeyString); fixed { // {id} is short for {id: .id}
			n.member(key).whole = true
		} else {
			n.whole = true
		}
	}
}

// readCall knows the functions that the form's rows are written with, and a few that take no input.
func (n *needs) readCall(call *gojq.Func) {
	switch {
	case strings.HasPrefix(call.Name, "$"), call.Name == "empty", call.Name == "now":
	case (call.Name == "any" || call.Name == "all") && len(call.Args) == 2:
		n.read(call.Args[0]) // the condition sees only its results
	default:
		n.whole = true
	}
}
