package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"onceover/tests/harness"
)

// page is something to time, with a text that shows that it did its work.
type page struct{ path, shows string }

const anEvent = "/events/{id}"

var pages = []page{
	{"/", someFound},
	{"/?source=shop", someFound},
	{"/?source=" + rareSlug, someFound},
	{"/?period=24h", ""}, // an inbox that was filled long ago has nothing in a period
	{"/?period=7d", ""},
	{"/?period=30d", ""},
	{"/?repeated=1", someFound},
	{"/?state=pending", ""},
	{"/?state=done", someFound},
	{"/?state=failed", someFound},
	{"/?state=skipped", someFound},
	{"/?state=skipped&source=" + rareSlug, someFound},
	{"/?q=order", someFound},
	{fmt.Sprint("/?q=order+", firstOrder+1), someFound},
	{"/?q=order&source=" + rareSlug, someFound},
	{"/?q=order&state=failed", someFound},
	{"/?q=Bergen&state=failed", someFound},
	{"/?q=order&repeated=1", someFound},
	{"/?q=nowhere", ""},
	{anEvent, fmt.Sprint(firstOrder)},
	{"/status", ""},
	// The dashboard's list, and the count above it.
	{"/api/collections/events/records?perPage=40&skipTotal=1&sort=-@rowid&expand=source", "evt_"},
	{"/api/collections/events/records?perPage=1&fields=id", "totalItems"},
}

// scale compares inboxes of several sizes with each other, and their intake with an empty one's.
func (b *bench) scale(s *scope) {
	names := []string{"Empty"}
	dirs := []string{""}
	for _, size := range b.sizes {
		names, dirs = append(names, count(size)+" events"), append(dirs, b.filled(s, b.current, size))
	}
	// Pages come first, while the inboxes have exactly their size.
	failed := printPages(s, names[1:], dirs[1:])

	// The largest is measured twice: as on a host with memory to spare, and as on one that has just started.
	uncached := len(dirs)
	names, dirs = append(names, names[uncached-1]+", nothing cached"), append(dirs, dirs[uncached-1])
	starts, peaks := make([][]time.Duration, len(dirs)), make([]int64, len(dirs))
	all := b.interleave(s, len(dirs), func(s *scope, i int) result {
		dir := dirs[i]
		switch i {
		case 0:
			dir = s.TempDir()
		case uncached:
			s.must(exec.Command("dd", "if="+filepath.Join(dir, "data.db"), "iflag=nocache", "count=0").Run())
		default:
			selectNumber(s, dir, `SELECT count(*) FROM events INDEXED BY events_event_id WHERE event_id > ''`) // which caches the index of ids
		}
		started := time.Now()
		in := harness.StartIn(s, dir)
		in.Post(event(oneID, 0, 1000))
		starts[i] = append(starts[i], time.Since(started))
		got := b.measure(s, serverOf(in), usualLoad)
		peaks[i] = max(peaks[i], peakMemory(in.Process))
		in.Stop()
		return got
	})
	printSeries("Intake by the events already stored", names, all, 0)
	printHead("Start and memory (the empty inbox also creates its schema and its admin)", "", "Start to first answer", "Peak memory under load")
	for i, name := range names {
		printRow(name, millis(median(starts[i])), megabytes(peaks[i]))
	}
	if len(failed) > 0 {
		s.Fatalf("some pages could not be timed:\n%s", strings.Join(failed, "\n"))
	}
}

// printPages times each page at each size, and returns the reasons for those that failed.
func printPages(s *scope, names, dirs []string) (failed []string) {
	times := make([][]time.Duration, len(pages))
	memory, disk := []string{"Peak memory"}, []string{"Database file"}
	for _, dir := range dirs {
		s.within(func(s *scope) {
			in := harness.StartIn(s, dir)
			admin, first := in.Guest(), in.Text(`SELECT id FROM events WHERE event_id LIKE '%000000000000000' LIMIT 1`)
			admin.Submit("/login", "email", harness.AdminEmail, "password", harness.AdminPassword)
			for i, p := range pages {
				took, err := p.time(func() harness.Reply {
					if path, ok := strings.CutPrefix(p.path, "/api"); ok {
						return in.API(http.MethodGet, path, "")
					}
					return admin.Get(strings.Replace(p.path, "{id}", first, 1))
				})
				times[i] = append(times[i], took)
				if err != nil {
					failed = append(failed, err.Error())
				}
			}
			file, err := os.Stat(filepath.Join(dir, "data.db"))
			s.must(err)
			memory, disk = append(memory, megabytes(peakMemory(in.Process))), append(disk, megabytes(file.Size()))
			in.Stop()
		})
	}

	printHead("Pages (medians of 9 loads)", slices.Concat([]string{""}, names, []string{"Ratio"})...)
	for i, p := range pages {
		if slices.Contains(times[i], 0) {
			continue
		}
		row := []string{"`" + p.path + "`"}
		for _, took := range times[i] {
			row = append(row, millis(took))
		}
		printRow(append(row, ratio(times[i][len(dirs)-1], times[i][0]))...)
	}
	printRow(append(memory, "")...)
	printRow(append(disk, "")...)
	return failed
}

func (p page) time(open func() harness.Reply) (time.Duration, error) {
	times := make([]time.Duration, 9)
	for i := range times {
		started := time.Now()
		reply := open()
		times[i] = time.Since(started)
		signedIn := strings.HasPrefix(p.path, "/api") || reply.Has("Sign out")
		if reply.Status != http.StatusOK || !signedIn || !reply.Has(p.shows) {
			return 0, fmt.Errorf("%s: status %d, signed in: %v, shows %q: %v", p.path, reply.Status, signedIn, p.shows, reply.Has(p.shows))
		}
	}
	return median(times), nil
}
