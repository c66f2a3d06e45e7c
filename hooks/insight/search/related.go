package search

import (
	"context"
	"fmt"
	"slices"

	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

// maxRelated is how many events may have the words, for their stories to be read. More are no one customer's.
const maxRelated = 200

// addRelated adds the problems in the stories that have some words, since a dispute names neither its order nor
// its customer. It does so for a customer's address, and for any words in a list of what needs attention.
func (s *Search) addRelated(ctx context.Context, finder story.Finder, terms []term) error {
	who, rest := terms, []term(nil)
	if s.Customer.ID != "" {
		isName := func(t term) bool { return customerIn([]term{t}) == customerIn(terms) }
		who = slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return !isName(t) })
		rest = slices.DeleteFunc(slices.Clone(terms), isName)
	} else if s.Filter.Attention == "" || slices.ContainsFunc(terms, func(t term) bool { return t.not }) {
		return nil
	}
	wanted, _ := translate(who)
	if wanted == (expression{}) {
		return nil
	}
	seqs, err := s.store.Seqs(ctx, store.Filter{Match: wanted.exact}, maxRelated+1)
	if err != nil || len(seqs) > maxRelated && s.Customer.ID == "" {
		return err
	}
	outlines, err := finder.Outlines(ctx, seqs)
	if err != nil {
		return fmt.Errorf("read the stories of results: %w", err)
	}
	for _, outline := range outlines {
		for _, e := range outline.Entries {
			if (e.Troubled() || s.Filter.Attention != "") && !slices.Contains(seqs, e.Seq) && s.ties[e.Seq] == "" {
				s.Filter.Also = append(s.Filter.Also, e.Seq)
				s.ties[e.Seq] = "Another event of its story has “" + textOf(who) + "”"
			}
		}
	}
	return s.narrowAlso(ctx, rest)
}

// narrowAlso keeps those of the events that were found by their stories which also have some further terms.
func (s *Search) narrowAlso(ctx context.Context, terms []term) error {
	if wanted, unwanted := translate(terms); wanted == unwanted {
		return nil
	}
	rest, err := s.allOf(ctx, terms)
	if err == nil {
		s.Filter.Also, err = s.store.Matching(ctx, s.Filter.Also, rest.loose)
	}
	if err != nil {
		return fmt.Errorf("search within a story: %w", err)
	}
	return nil
}

func textOf(terms []term) (text string) {
	for _, t := range terms {
		text += " " + t.trimmed()
	}
	return text[1:]
}
