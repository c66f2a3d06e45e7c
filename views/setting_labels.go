package views

import (
	"regexp"

	"onceover/hooks/operate/settings"
)

var variableName = regexp.MustCompile(`\b[A-Z]+_[A-Z_]+\b`)

// InLabels puts the fields' labels in place of the variables in a stored entry of the audit trail.
func InLabels(detail string) string {
	return variableName.ReplaceAllStringFunc(detail, settings.Quoted)
}
