package datafolder

import (
	"os"
	"testing"
	"time"

	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func TestALargeDatabaseIsSweptAndOnlyAWholeCheckClearsItsDamage(t *testing.T) {
	t.Parallel()
	f := storetest.New(t)
	dir := f.App.DataDir()
	f.Run(`CREATE TABLE unread (filler); INSERT INTO unread VALUES (1)`)
	var page int64
	f.Must(f.App.DB().NewQuery(`SELECT rootpage FROM sqlite_schema WHERE name = 'unread'`).Row(&page))
	f.Close()
	sound, err := os.ReadFile(store.FileIn(dir))
	f.Must(err)
	damaged := append([]byte(nil), sound...)
	clear(damaged[(page-1)*4096 : page*4096])

	for _, c := range []struct {
		name            string
		file            []byte
		atStart, atLast bool
	}{{"sound", sound, false, false}, {"damaged", damaged, false, true}, {"restarted", damaged, true, true}, {"repaired", sound, true, false}} {
		f.Must(os.WriteFile(store.FileIn(dir), c.file, 0o600))
		db := storetest.Open(t, dir)
		f.Must(db.Watch())
		atStart, integrity := db.Damage() != nil, &Integrity{store: db.Store}
		for !integrity.checkedOnce {
			_, err := integrity.step(t.Context())
			f.Must(err)
			db.Clock.Advance(time.Minute)
		}
		if atLast := db.Damage() != nil; atStart != c.atStart || atLast != c.atLast || integrity.Passed().IsZero() != c.atLast {
			t.Errorf("%s: damage at the start %v, at last %v; passed %v", c.name, atStart, db.Damage(), integrity.Passed())
		}
		db.Close()
	}
}
