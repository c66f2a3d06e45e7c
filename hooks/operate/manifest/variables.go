package manifest

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// reference matches the escape $${, a variable, or a ${ that is neither.
	reference     = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)\}|\$\{`)
	wholeVariable = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)\}$`)
	// shellStyle would otherwise become a secret that anyone can read in the file.
	shellStyle = regexp.MustCompile(`^(\$[A-Z_][A-Z0-9_]*|%[A-Z_][A-Z0-9_]*%)$`)
	notInName  = regexp.MustCompile(`[^A-Z0-9]+`)
)

// literalField takes no variables, since ${total} there is a dollar sign and an amount.
const literalField = "template"

// variables are the values that the command found in its environment.
type variables map[string]string

// find adds those that a piece of a file names and that are set.
func (vars variables) find(v value, lookup func(string) (string, bool)) {
	if v.name == literalField {
		return
	}
	for _, match := range reference.FindAllStringSubmatch(v.text, -1) {
		if match[1] == "" {
			continue
		}
		if text, set := lookup(match[1]); set {
			vars[match[1]] = text
		}
	}
	for _, part := range v.parts {
		vars.find(part, lookup)
	}
}

// expand fills a scalar in. An empty variable is refused: it is what a pipeline
// gives for a secret that it lacks, and an empty secret lets anyone in.
func (vars variables) expand(v value) (_ string, failure *Problem) {
	size := len(v.text)
	text := reference.ReplaceAllStringFunc(v.text, func(match string) string {
		name := strings.Trim(match, "${}")
		text, set := vars[name]
		size += len(text)
		switch {
		case match == "$${":
			return "${"
		case name == "":
			failure = problemAt(v.line, "write a variable as ${NAME}, with letters, digits and _ only; for the signs themselves write $${")
		case !set:
			failure = problemAt(v.line, "the variable %s is not set", name)
		case strings.TrimSpace(text) == "":
			failure = problemAt(v.line, "the variable %s is empty", name)
		case size > maxBytes:
			failure = problemAt(v.line, "with its variables, this text is over 1 MiB")
		default:
			return strings.TrimSpace(text)
		}
		return ""
	})
	return text, failure
}

// unset returns the name of the variable that is all of a scalar, if it has no value.
func (vars variables) unset(v value) string {
	if match := wholeVariable.FindStringSubmatch(strings.TrimSpace(v.text)); match != nil {
		if _, set := vars[match[1]]; !set {
			return match[1]
		}
	}
	return ""
}

// conceal keeps the values out of a message, since a rule may quote what it refuses.
func (vars variables) conceal(message string) string {
	for name, text := range vars {
		text = strings.TrimSpace(text)
		if len(text) >= 8 {
			message = strings.ReplaceAll(message, text, "${"+name+"}")
		}
	}
	return message
}

func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// namer gives each secret of an export a variable of its own.
type namer map[string]bool

func (taken namer) variable(words ...string) string {
	stem := strings.Trim(notInName.ReplaceAllString(strings.ToUpper(strings.Join(words, "_")), "_"), "_")
	name := stem
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	taken[name] = true
	return "${" + name + "}"
}
