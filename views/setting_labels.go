package views

import (
	"regexp"

	"onceover/hooks/operate/settings"
)

var (
	variableName = regexp.MustCompile(`\b[A-Z]+_[A-Z_]+\b`)
	aside        = regexp.MustCompile(` \((ONCEOVER|OPENAI)_[A-Z_]+\)`)
)

// InLabels puts the fields' labels in place of the variables in a text, and drops those in brackets.
func InLabels(text string) string {
	return variableName.ReplaceAllStringFunc(aside.ReplaceAllString(text, ""), settings.Quoted)
}
