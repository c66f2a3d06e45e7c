package sqlite_test

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"onceover/hooks/store/storetest"
)

func TestCheckpointsGoOnAfterTheFileCouldNotBeOpenedOnce(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	path := filepath.Join(db.App.DataDir(), "data.db")
	checkpoint := func() error {
		db.Run(`INSERT INTO write_probe VALUES (randomblob(4 << 20))`)
		_, err := db.CheckpointAhead()
		return err
	}
	// SQLite's connections stay open, as when descriptors run out.
	if err := os.Rename(path, path+".away"); err != nil {
		t.Skip(err)
	}
	if checkpoint() == nil {
		t.Fatal("the file was opened")
	}
	if err := errors.Join(os.Rename(path+".away", path), checkpoint()); err != nil {
		t.Error(err)
	}
}

func TestEveryConnectionAsksMacOSForAFullSync(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
		var on bool
		if err := db.App.DB().NewQuery(`PRAGMA ` + pragma).Row(&on); err != nil || !on {
			t.Errorf("%s is %v: %v", pragma, on, err)
		}
	}
}

func TestACheckpointAheadMovesALargeLogAndLeavesASmallOne(t *testing.T) {
	db := storetest.New(t)
	inFile := func(id string, size int) bool {
		arrival := db.Arrival(id)
		arrival.Events[0].Body = make([]byte, size)
		_, _ = rand.Read(arrival.Events[0].Body) // so that it does not compress; never fails
		db.Add(arrival)
		if _, err := db.CheckpointAhead(); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(filepath.Join(db.App.DataDir(), "data.db"))
		if err != nil {
			t.Fatal(err)
		}
		used, err := db.Size(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return info.Size() == used.File
	}
	if !inFile("large", 4<<20) {
		t.Error("4 MiB stayed in the log")
	}
	if inFile("small", 64<<10) {
		t.Error("64 KiB cost a checkpoint")
	}
}
