package forward_test

import (
	"testing"

	"onceover/hooks/deliver/jq"
	"onceover/tests/suite"
)

func TestMain(m *testing.M) {
	jq.ServeIfChild()
	suite.Main(m)
}
