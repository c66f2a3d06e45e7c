package story

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"onceover/hooks/event/wording"
	"onceover/tests/suite"
)

func entryWith(seq int, source string, references ...wording.Reference) *Entry {
	e := &Entry{Seq: int64(seq), SourceID: source, Facts: wording.StoryFacts{References: references}}
	e.marks = marksOf(e)
	return e
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomEntries draws from so few values that every rule for telling stories apart is met often.
func randomEntries(random *rand.Rand) (entries []*Entry) {
	values := 2 + random.IntN(6)
	shops := map[string]string{"a": pick(random, "", "North"), "b": pick(random, "", "north", "South"), "c": ""}
	for seq := range 2 + random.IntN(pick(random, 8, 25, 90)) {
		var references []wording.Reference
		for range 1 + random.IntN(3) {
			references = append(references, wording.Reference{
				Kind:  pick(random, "order", "order", "order", "invoice", "trip", "payment", "payment", "refund"),
				Value: fmt.Sprint(pick(random, "", "", "unique0123456789_"), random.IntN(values)),
				Role:  pick(random, wording.Joins, wording.Joins, wording.Joins, wording.Joins, wording.Names, wording.Listed),
				Form:  pick(random, wording.Either, wording.Number, wording.ID), Own: random.IntN(2) == 0,
			})
		}
		if address := pick(random, "", "ann@example.com", "bob@example.com"); address != "" {
			references = append(references, wording.Reference{Kind: wording.KindEmail, Value: address, Role: wording.Shared})
		}
		source := pick(random, "a", "b", "c")
		if seq > 0 && random.IntN(8) == 0 {
			source, references = entries[seq-1].SourceID, entries[seq-1].Facts.References
		}
		e := entryWith(seq, source, references...)
		e.shop, e.Facts.Step.Word = shops[source], pick(random, "", wording.Paid)
		entries = append(entries, e)
	}
	return entries
}

func nameOf(entries []*Entry) string {
	var seqs []int64
	for _, e := range entries {
		seqs = append(seqs, e.Seq)
	}
	return fmt.Sprint(slices.Sorted(slices.Values(seqs)))
}

func TestGroupingAgreesWithComparingEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(suite.Seed(), 27))
	joined, unsure := 0, 0
	for round := range 1000 {
		entries := randomEntries(random)
		var got, want []string
		for _, g := range naivePartition(entries) {
			want = append(want, nameOf(g.entries)+" is of "+g.lead)
			for _, other := range g.maybe {
				want = append(want, nameOf(g.entries)+" may be "+nameOf(other.entries))
			}
			joined, unsure = joined+len(g.entries)-1, unsure+len(g.maybe)
		}
		groups, err := partition(t.Context(), entries, nil)
		for _, g := range groups {
			got = append(got, nameOf(g.entries)+" is of "+g.lead)
			for _, other := range groups {
				if other != g && g.mayBeOneWith(other) {
					got = append(got, nameOf(g.entries)+" may be "+nameOf(other.entries))
				}
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, round %d: %v\ngot  %q\nwant %q", suite.Seed(), round, err, got, want)
		}
	}
	if joined < 1000 || unsure < 1000 {
		t.Errorf("only %d events were joined and %d ties unsure, which tests little", joined, unsure)
	}
}

// crowds give the references of the nth of many events that all share some.
var crowds = map[string]func(n string) []wording.Reference{
	"orders with the same payments": func(n string) []wording.Reference {
		references := []wording.Reference{joining("order", n)}
		for i := range 10 {
			references = append(references, joining("payment", fmt.Sprint("pay_0123456789abc", i)))
		}
		return references
	},
	"one order's payments": func(n string) []wording.Reference {
		return []wording.Reference{joining("order", "1"), joining("payment", n)}
	},
	"buyers with one order number": func(n string) []wording.Reference {
		return []wording.Reference{joining("order", "1"), {Kind: wording.KindEmail, Value: n + "@example.com"}}
	},
	"orders and refunds with one payment": func(n string) []wording.Reference {
		return []wording.Reference{joining([]string{"order", "refund"}[n[len(n)-1]%2], n), joining("payment", "free")}
	},
}

func joining(kind, value string) wording.Reference {
	return wording.Reference{Kind: kind, Value: value, Role: wording.Joins, Form: wording.Either, Own: true}
}

func crowd(name string, size int) (entries []*Entry) {
	for n := range size {
		entries = append(entries, entryWith(n, "a", crowds[name](fmt.Sprint(n))...))
	}
	return entries
}

// Each operation on a set makes a new one, so allocations count the steps.
func TestTenTimesTheEventsTakeAboutTenTimesTheSteps(t *testing.T) {
	for name := range crowds {
		steps := func(size int) float64 {
			entries := crowd(name, size)
			return testing.AllocsPerRun(1, func() { _, _ = partition(t.Context(), entries, nil) })
		}
		if few, many := steps(100), steps(1000); many > 13*few {
			t.Errorf("%s: %.0f steps for 100 events, and %.0f for 1,000", name, few, many)
		}
	}
}

func TestGroupingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := partition(ctx, crowd("orders with the same payments", 10), nil); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
