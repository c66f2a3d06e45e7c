package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"onceover/hooks/event/payload"
)

// A file is applied in one transaction, for which senders wait.
const (
	maxBytes   = 1 << 20
	maxEntries = 2000
	// Aliases can make a small file stand for a huge one.
	maxExpanded = 4 * maxBytes
	maxDepth    = 20
)

// Problem is what is wrong at a line of a file.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (p *Problem) Error() string { return fmt.Sprintf("line %d: %s", p.Line, p.Message) }

func problemAt(line int, format string, args ...any) *Problem {
	return &Problem{max(line, 1), fmt.Sprintf(format, args...)}
}

// quoted makes a piece of the file fit for a message.
func quoted(text string) string { return fmt.Sprintf("%q", payload.Line(text, 60)) }

type shape int

const (
	nothing shape = iota
	scalar
	list
	object
)

// value is a piece of a file. A scalar stays the text that was typed, and its
// field decides what it is: YAML alone would make a number of the secret 0123.
type value struct {
	shape shape
	line  int
	name  string // its key, in an object
	text  string
	parts []value
}

func (v value) get(name string) (value, bool) {
	if i := slices.IndexFunc(v.parts, func(part value) bool { return part.name == name }); i >= 0 {
		return v.parts[i], true
	}
	return value{line: v.line, name: name}, false
}

// file holds the entries of each section that is there. Those of settings are its groups.
type file map[string][]value

// parse reads a file as far as that is possible without an inbox.
func parse(text []byte) (file, *Problem) {
	if len(text) > maxBytes {
		return nil, problemAt(1, "the file is over 1 MiB; split it, and apply each part")
	}
	f, failure := sections(text)
	if failure != nil {
		return nil, cmp.Or(slipNear(text, failure.Line), failure)
	}
	return f, nil
}

// slips are mistakes that pasted text often has, and that YAML's own message does not name.
var slips = []struct {
	line    *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^[ -]*([\w-]+:)?\x{A0}`), "this line has a non-breaking space, as text from a web page may; type an ordinary space in its place"},
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), "this line is indented with a tab; indent with spaces"},
	{regexp.MustCompile("^```"), "this line is a Markdown fence; remove it"},
}

// slipNear looks at a problem's line and the one before, since YAML may notice a slip one line late.
func slipNear(text []byte, line int) *Problem {
	lines := bytes.Split(text, []byte("\n"))
	for n := max(line-1, 1); n <= min(line, len(lines)); n++ {
		for _, slip := range slips {
			if slip.line.Match(lines[n-1]) {
				return &Problem{n, slip.message}
			}
		}
	}
	return nil
}

func sections(text []byte) (file, *Problem) {
	root, failure := load(text)
	if failure != nil {
		return nil, failure
	}
	top, failure := (&walker{}).walk(root, 0)
	if failure != nil {
		return nil, failure
	}
	if top.shape != object {
		return nil, problemAt(top.line, "the file must have sections such as sources: and destinations:, as onceover export writes them")
	}
	if failure := normaliseNames(top); failure != nil {
		return nil, failure
	}
	f := file{}
	entries := 0
	for _, section := range top.parts {
		switch {
		case strings.HasPrefix(section.name, "x_"): // a place for anchors
			continue
		case section.name == settingsSection:
			if f[section.name], failure = settingGroups(section); failure != nil {
				return nil, failure
			}
			continue
		case !slices.ContainsFunc(kinds, func(k kind) bool { return k.section == section.name }):
			return nil, problemAt(section.line, "%s is not a section; there are %s",
				quoted(section.name), sectionNames())
		case section.shape != list && section.shape != nothing:
			return nil, problemAt(section.line, "%s must be a list, in which each entry begins with a dash", section.name)
		}
		for _, entry := range section.parts {
			entries++
			if entries > maxEntries {
				return nil, problemAt(entry.line, "a file takes at most %d entries; split it, and apply each part", maxEntries)
			}
			if entry.shape != object {
				return nil, problemAt(entry.line, "an entry of %s must have fields, each written as name: value", section.name)
			}
			if failure := normaliseNames(entry); failure != nil {
				return nil, failure
			}
		}
		f[section.name] = section.parts
	}
	return f, nil
}

func sectionNames() string {
	var names []string
	for _, k := range kinds {
		names = append(names, k.section)
	}
	return strings.Join(append(names, settingsSection), ", ")
}

// normaliseNames lets Max-Per-Minute stand for max_per_minute.
func normaliseNames(v value) *Problem {
	seen := map[string]bool{}
	for i := range v.parts {
		part := &v.parts[i]
		part.name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(part.name)), "-", "_")
		if seen[part.name] {
			return problemAt(part.line, "%s is there twice", quoted(part.name))
		}
		seen[part.name] = true
	}
	return nil
}

// load returns the file's one document.
func load(text []byte) (root *yaml.Node, _ *Problem) {
	// YAML's own check of the characters knows no line.
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) {
			return nil, problemAt(i+1, "this line is not UTF-8; save the file in that encoding")
		}
		if bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
			return nil, problemAt(i+1, "this line has a control character; remove it, and save the file as UTF-8")
		}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, problemAt(1, "the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxProblem(err)
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, problemAt(document.Content[0].Line, "a second document begins here; remove the --- before it")
		default:
			root = document.Content[0]
		}
	}
}

func syntaxProblem(err error) *Problem {
	failed, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return problemAt(1, "this is not valid YAML: %s", err)
	}
	within := ""
	if failed.ContextMsg != "" && failed.ContextMark.Line != failed.Mark.Line {
		within = fmt.Sprintf(" (%s, from line %d)", failed.ContextMsg, failed.ContextMark.Line)
	}
	return problemAt(failed.Mark.Line, "this is not valid YAML: %s%s. Check the indent, and put quotes around a text that has a colon or begins with a sign", failed.Message, within)
}

// walker turns nodes into values, and follows aliases.
type walker struct{ expanded int }

func (w *walker) walk(node *yaml.Node, depth int) (v value, _ *Problem) {
	v.line = node.Line
	w.expanded += len(node.Value) + 8
	if w.expanded > maxExpanded || depth > maxDepth {
		return v, problemAt(v.line, "this is nested too deeply, or its aliases stand for too much")
	}
	if node.Kind != yaml.AliasNode && !strings.HasPrefix(node.ShortTag(), "!!") {
		return v, problemAt(v.line, "YAML takes a text that begins with ! for a tag; put it in quotes")
	}
	switch node.Kind {
	case yaml.AliasNode:
		return w.walk(node.Alias, depth+1)
	case yaml.MappingNode:
		return w.object(node, depth)
	case yaml.SequenceNode:
		v.shape = list
		for _, item := range node.Content {
			part, failure := w.walk(item, depth+1)
			if failure != nil {
				return v, failure
			}
			v.parts = append(v.parts, part)
		}
	default:
		// "Order #{number} paid" would be cut to "Order" without a word.
		if node.Style == 0 && strings.HasPrefix(node.LineComment, "#{") {
			return v, problemAt(v.line, "YAML takes all after # for a comment; put the text in quotes")
		}
		if node.ShortTag() != "!!null" {
			v.shape = scalar
			v.text = node.Value
		}
	}
	return v, nil
}

func (w *walker) object(node *yaml.Node, depth int) (value, *Problem) {
	v := value{shape: object, line: node.Line}
	seen := map[string]bool{}
	var merged []value
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		w.expanded += len(key.Value)
		part, failure := w.walk(pair[1], depth+1)
		switch {
		case failure != nil:
			return v, failure
		case key.Kind != yaml.ScalarNode:
			return v, problemAt(key.Line, "a name must be plain text; put quotes around a text that begins with { or [")
		case key.ShortTag() == "!!merge" && part.shape == list:
			merged = append(merged, part.parts...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, part)
		case seen[key.Value]:
			return v, problemAt(key.Line, "%s is there twice; if a new entry begins here, it needs a dash", quoted(key.Value))
		default:
			part.name = key.Value
			part.line = key.Line
			seen[key.Value] = true
			v.parts = append(v.parts, part)
		}
	}
	for _, other := range merged {
		if other.shape != object {
			return v, problemAt(other.line, "only fields can be merged with <<")
		}
		for _, part := range other.parts {
			if !seen[part.name] {
				v.parts = append(v.parts, part)
				seen[part.name] = true
			}
		}
	}
	return v, nil
}
