package store_test

import (
	"testing"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func TestWhateverStopsEveryCommitIsAFaultUntilAProbeWorks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ harm, cure string }{
		"a trigger":       {`CREATE TRIGGER harm BEFORE INSERT ON bodies BEGIN SELECT RAISE(ABORT, 'no'); END`, `DROP TRIGGER harm`},
		"a unique index":  {`CREATE UNIQUE INDEX harm ON events (type)`, `DROP INDEX harm`},
		"a missing table": {`ALTER TABLE hourly_totals RENAME TO away`, `ALTER TABLE away RENAME TO hourly_totals`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := storetest.New(t)
			db.Run(c.harm)
			if db.Offer(db.Arrival("a", "b"))[0].Err == nil || db.Probe() == nil {
				t.Fatal("writes work")
			}
			db.Must(db.ConfirmClock()) // other writes prove nothing
			if fault := db.Fault(); fault == nil || fault.Kind != sqlite.WritesFail {
				t.Fatalf("the fault is %+v", fault)
			}
			db.Run(c.cure)
			if err := db.Probe(); err != nil || db.Fault() != nil {
				t.Fatalf("afterwards: %v", err)
			}
			if got := acceptTotals(t, db); got != (store.Totals{}) {
				t.Errorf("the probes left %+v", got)
			}
			if event := db.Add(db.Arrival("a")); event.Seq != 1 {
				t.Errorf("the probes took places in the log: %d", event.Seq)
			}
		})
	}
}

func TestARequestThatAloneFillsTheDatabaseIsNoFault(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.Run(`INSERT INTO write_probe VALUES (zeroblob(400000)); DELETE FROM write_probe; PRAGMA max_page_count = 1`)
	receipts := db.Offer(db.Arrival(acceptIDs("e", 3000)...), db.Arrival("small"))
	if receipts[0].Err == nil || receipts[1].Err != nil || db.Fault() != nil {
		t.Errorf("got %v, %v and the fault %+v", receipts[0].Err, receipts[1].Err, db.Fault())
	}
}
