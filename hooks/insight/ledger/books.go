package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Book is one source's money in one currency.
type Book struct {
	SourceID, Currency string
	Whole              Row
	Rows               []Row // one for each period, oldest first
}

// Row is the totals of a day or a month.
type Row struct {
	Start                    time.Time
	Paid, Refunded, Disputed store.MoneyTotal
}

// Count is how many movements the row has.
func (r Row) Count() int64 { return r.Paid.Count + r.Refunded.Count + r.Disputed.Count }

func newRow(start time.Time, code string) Row {
	none := store.MoneyTotal{Currency: code}
	return Row{start, none, none, none}
}

func (r *Row) add(t store.MoneyTotal) {
	switch t.Kind {
	case wording.Paid:
		r.Paid = r.Paid.Plus(t)
	case wording.Refunded:
		r.Refunded = r.Refunded.Plus(t)
	default:
		r.Disputed = r.Disputed.Plus(t)
	}
}

// Books adds up the periods between some bounds, for one source or with "" for all. The busiest book comes first.
// A book's whole is the sum of its rows, so the two agree even while events arrive.
func Books(ctx context.Context, s *store.Store, sourceID string, bounds []time.Time) ([]Book, []Omission, error) {
	books, leftOut := map[[2]string]*Book{}, tally{}
	starts := bounds[:len(bounds)-1]
	for i, start := range starts {
		sums, err := Sum(ctx, s, store.MoneyFilter{SourceID: sourceID, From: start, To: bounds[i+1]})
		if err != nil {
			return nil, nil, err
		}
		for _, t := range sums.Totals {
			key := [2]string{t.SourceID, t.Currency}
			if books[key] == nil {
				books[key] = newBook(t, starts)
			}
			books[key].Whole.add(t)
			books[key].Rows[i].add(t)
		}
		for _, t := range sums.LeftOut {
			leftOut.add(t)
		}
	}
	var list []Book
	for book := range maps.Values(books) {
		list = append(list, *book)
	}
	slices.SortFunc(list, func(a, b Book) int {
		return cmp.Or(cmp.Compare(b.Whole.Count(), a.Whole.Count()),
			cmp.Compare(a.SourceID, b.SourceID), cmp.Compare(a.Currency, b.Currency))
	})
	return list, leftOut.sums().Omissions(), nil
}

func newBook(of store.MoneyTotal, starts []time.Time) *Book {
	book := &Book{SourceID: of.SourceID, Currency: of.Currency, Whole: newRow(starts[0], of.Currency)}
	for _, start := range starts {
		book.Rows = append(book.Rows, newRow(start, of.Currency))
	}
	return book
}
