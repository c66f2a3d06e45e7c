package ledger_test

import (
	"testing"

	"onceover/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }
