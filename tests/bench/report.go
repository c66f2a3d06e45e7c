package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/tests/harness"
)

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// series is the runs of one target under one load.
type series struct {
	rates      []float64
	p50s, p99s []time.Duration
}

func (s *series) add(r result) {
	s.rates, s.p50s, s.p99s = append(s.rates, r.rate), append(s.p50s, r.p50), append(s.p99s, r.p99)
}

// printSeries prints a row for each series, with its ratios to the one at base.
func printSeries(title string, names []string, all []series, base int) {
	printHead(title, "", "Answers/s", "Range", "Ratio", "p50", "p99", "Ratio")
	for i, s := range all {
		rate, p99 := median(s.rates), median(s.p99s)
		printRow(names[i], count(rate), count(slices.Min(s.rates))+" to "+count(slices.Max(s.rates)), ratio(rate, median(all[base].rates)),
			millis(median(s.p50s)), millis(p99), ratio(p99, median(all[base].p99s)))
	}
}

func printHead(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	printRow(columns...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)-1))
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func count[T int | float64](n T) string { return humanize.Comma(int64(n)) }

func ratio[T float64 | time.Duration](value, base T) string {
	return fmt.Sprintf("%.2fx", float64(value)/float64(base))
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

// megabytes shows 0, which peakMemory gives off Linux, as unknown.
func megabytes(bytes int64) string {
	if bytes == 0 {
		return "unknown"
	}
	return fmt.Sprint(bytes/1e6, " MB")
}

func peakMemory(p *harness.Process) int64 {
	peak, _ := harness.PeakMemory(p.PID())
	return peak
}
