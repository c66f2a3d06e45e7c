package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"onceover/tests/harness"
)

func deployFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "deploy", name))
	noError(t, err)
	return string(text)
}

// The package and every recipe apply this file at the start, so a mistake in it would stop them all.
func TestTheDeployedYAMLAppliesAsShippedAndUncommented(t *testing.T) {
	t.Parallel()
	inbox := newConfigurer(t)
	example := deployFile(t, "onceover.yaml")

	before := inbox.rows()
	inbox.apply(example, nil, 0)
	if inbox.rows() != before {
		t.Error("the file as shipped changed a record")
	}

	// It may name only variables that the example environment offers.
	var variables []string
	for line := range strings.Lines(deployFile(t, "onceover.env.example")) {
		if strings.HasPrefix(line, "#SOURCE_") || strings.HasPrefix(line, "#DESTINATION_") {
			variables = append(variables, strings.Trim(line, "#\n")+"deploy-5ecret")
		}
	}
	inbox.apply(strings.ReplaceAll(example, "\n  # ", "\n  "), variables, 0)
	inbox.ExpectInt(1, `SELECT count(*) FROM destinations d JOIN sources s ON s.id = d.source
		WHERE s.preset = 'github' AND s.secret = 'deploy-5ecret' AND d.secret = 'deploy-5ecret'`)
}
