package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestTheDemoShowsWhatItsWelcomePromises(t *testing.T) {
	dir := t.TempDir()
	application := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(application.Close)
	if err := fill(dir, newShop(), application.URL); err != nil {
		t.Fatal(err)
	}
	in := harness.StartIn(t, dir, forwardtest.Allow)
	in.AwaitIndex()
	admin := in.Admin()
	admin.Page(fmt.Sprint("/?q=order+", storyOrder), "Paid $42.50 on", "refunded on", "disputed on", "4 matching events", "3 other events")
	admin.Await("/?attention=1", "Order #6512").Expect(http.StatusOK, "Paid within an hour")
	admin.Await("/?attention=1", "dispute")
	admin.Page("/?q=booking+BK-421", "Whole story", "1 matching event")
	admin.Page("/?q=order+9999", "Nothing found", "12 minutes").Without("clock was set back")
	admin.Page("/summaries", "Proposed by", "Booking BK-421: 2 seats for Pickling, €130.00")
}
