package retention

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/insight/search"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

type folder struct {
	*storetest.DB
	t testing.TB
}

func newFolder(t testing.TB) folder { return folder{storetest.New(t), t} }

// add stores and indexes n events of so many days ago, named prefix0, prefix1, … They wait for the model.
func (f folder) add(prefix string, n, daysAgo int) store.Event {
	arrival, random := f.Arrival(), rand.New(rand.NewPCG(1, 1))
	arrival.ReceivedAt = f.Clock.Now().AddDate(0, 0, -daysAgo)
	for i := range n {
		body := fmt.Appendf(nil, `{"order":%d,"customer":"%s%x","status":"paid","note":"a parcel left the warehouse"}`, i, prefix, random.Uint64())
		arrival.Events = append(arrival.Events, inbound.Event{ID: fmt.Sprint(prefix, i), Summary: "Paid", Body: body})
	}
	first := f.Add(arrival)
	f.Finish(search.Indexer(f.Store, new(source.Set).ByID, func() {}))
	return first
}

// pass runs one whole pass, and returns its number of steps.
func (f folder) pass(r *Service) (steps int) {
	f.Clock.Advance(time.Hour)
	for steps = 1; ; steps++ {
		_, err := r.step(f.t.Context())
		f.Must(err)
		if r.phase == nil {
			return steps
		}
	}
}

func (f folder) expectOverdue(r *Service, want Overdue) {
	f.t.Helper()
	if got := r.Overdue(); !reflect.DeepEqual(got, want) {
		f.t.Fatalf("overdue: got %+v, want %+v", got, want)
	}
}

func (f folder) fileHolds(text string) bool {
	f.Run(`PRAGMA wal_checkpoint(TRUNCATE)`)
	file, err := os.ReadFile(filepath.Join(f.App.DataDir(), "data.db"))
	f.Must(err)
	return bytes.Contains(file, []byte(text))
}
