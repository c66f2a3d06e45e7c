package store_test

import (
	"testing"

	"onceover/hooks/store/storetest"
)

func TestARehearsalLeavesNothingAndFailsOnlyWithItsTable(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	for table, rehearse := range map[string]func() error{
		"event_references": db.RehearseIndex, "attention": db.RehearseExamination,
		"summary_ranks": db.RehearseTriage, "wording_requests": db.RehearseTriage,
	} {
		db.Must(rehearse())
		db.ExpectRows(0, table)
		db.Run(`CREATE TRIGGER broken BEFORE INSERT ON ` + table + ` BEGIN SELECT RAISE(ABORT, 'no'); END`)
		if rehearse() == nil {
			t.Errorf("it works without %s", table)
		}
		db.Run(`DROP TRIGGER broken`)
	}
}
