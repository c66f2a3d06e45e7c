package main

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"onceover/hooks/forward/forwardtest"
	"onceover/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestTheDemoShowsWhatItsWelcomePromises(t *testing.T) {
	dir := t.TempDir()
	if err := fill(dir, newShop(), forwardtest.New(t).URL); err != nil {
		t.Fatal(err)
	}
	in := harness.StartIn(t, dir, forwardtest.Allow)
	in.AwaitIndex()
	admin := in.Admin()
	admin.Page(fmt.Sprint("/?q=order+", storyOrder), "Paid $42.50 on", "refunded on", "disputed on", "4 matching events", "3 other events")
	admin.Await("/?attention=1", "Paid within an hour").Expect(http.StatusOK, "Order #6512", "dispute")
	admin.Page("/summaries", "Proposed by", "Booking BK-421: 2 seats for Pickling, €130.00")
}
