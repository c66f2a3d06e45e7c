package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

// MaxTyped is how many characters of a search count. It has room for the longest id.
const MaxTyped = 600

// Search is typed text and filters, made ready to run. It finds only what its context's [store.Scope] allows.
type Search struct {
	// Filter chooses all of the results.
	Filter store.Filter
	// Stories are what the text names, whatever the filters say.
	Stories  []story.Story
	Customer story.Customer // zero unless the text is one's id, or has their address
	// Value is the number or id in text that names a story, which may not exist. Otherwise it is empty.
	Value string
	// Unknown is the number that the text is or names, if no story has it.
	Unknown string

	store *store.Store
	exact string // the part of Filter.Match that comes first
	// sought is what [Search.Why] looks for, and ties says, by seq, how an event that need not have it belongs.
	sought   []term
	ties     map[int64]string
	isOthers bool
	// others chooses the events that hold Value and are no results.
	others store.Filter
}

// Resolve works out what typed text means. Empty text leaves the filter as it is.
func Resolve(ctx context.Context, finder story.Finder, typed string, filter store.Filter) (Search, error) {
	s := Search{Filter: filter, store: finder.Store, ties: map[int64]string{}}
	terms := split(payload.Line(typed, MaxTyped))
	s.Filter.ExactID = strings.TrimSpace(typed)
	if payload.Line(typed, 1) == "" {
		s.Filter.ExactID = ""
		return s, nil
	}
	for _, n := range namings(terms) {
		found, err := finder.Named(ctx, n.noun, n.value)
		if err != nil {
			return s, err
		}
		if n.sure || len(found.Seqs) > 0 {
			err := s.name(ctx, n, found)
			return s, err
		}
	}
	if isQuestion(terms) {
		terms = without(terms, askingWords)
	}
	if name := customerIn(terms); name != "" {
		var err error
		if s.Customer, err = finder.CustomerNamed(ctx, name); err != nil && !errors.Is(err, store.ErrNotFound) {
			return s, err
		}
	}
	if len(terms) == 1 && terms[0].isPlain() && isWhole(terms[0].trimmed()) {
		s.Unknown = terms[0].trimmed()
	}
	e, err := s.allOf(ctx, terms)
	if err != nil {
		return s, err
	}
	s.Filter.Match, s.exact, s.sought = e.loose, e.exact, soughtOf(terms)
	err = s.addRelated(ctx, finder, terms)
	return s, err
}

// ErrConverting refuses what cannot say that it is incomplete, such as an export.
var ErrConverting = errors.New("events from before the upgrade are still being added to the search index, so this would miss some; try again later, or go by the filters alone")

// ResolveAll is [Resolve] for an export, a resend or an erasure.
func ResolveAll(ctx context.Context, finder story.Finder, typed string, filter store.Filter) (Search, error) {
	conversion, err := finder.Store.Conversion(ctx)
	if err != nil {
		return Search{}, err
	}
	if conversion.Running && strings.TrimSpace(typed) != "" {
		return Search{}, ErrConverting
	}
	return Resolve(ctx, finder, typed, filter)
}

// customerIn returns what may name a customer: the first address, or a word that stands alone.
func customerIn(terms []term) string {
	for _, t := range terms {
		if !t.not && (len(terms) == 1 || strings.Contains(t.text, "@")) {
			return strings.TrimPrefix(t.trimmed(), "mailto:")
		}
	}
	return ""
}

// allOf is what a list of terms finds.
func (s *Search) allOf(ctx context.Context, terms []term) (expression, error) {
	wanted, unwanted := translate(terms)
	if wanted != (expression{}) || unwanted == (expression{}) {
		return cmp.Or(wanted, nothing).except(unwanted), nil // with only punctuation typed, nothing is found
	}
	// FTS5 can only take away from something, and each entry has its source's id as a word.
	sources, err := s.store.Sources(ctx)
	ids := make([]string, len(sources))
	for i, source := range sources {
		ids[i] = source.ID
	}
	return same(cmp.Or(anyWord(ids...), nothing.exact)).except(unwanted), err
}

// name sets the search to the events of the stories that were found, and to any others whose text uses the
// same noun and value, as in "order 1234".
func (s *Search) name(ctx context.Context, n naming, found story.Found) error {
	s.Stories, s.Value, s.Filter.Also = found.Stories, n.value, found.Seqs
	s.sought = soughtOf(append([]term{{text: n.value}}, n.rest...))
	if len(found.Stories) == 0 {
		s.Unknown = n.value
	}
	for _, named := range found.Stories {
		for _, e := range named.Entries {
			s.ties[e.Seq] = "In the story of " + named.Title + ". " + e.Why
		}
	}
	value, _ := translate([]term{{text: n.value}})
	phrases := n.phrases(found.Stories)
	if n.noun == "" && !n.sure && !isWhole(n.value) {
		phrases = value // an id means one thing wherever it stands
	}
	if n.word != "" {
		word, _ := translate([]term{{text: n.word}})
		phrases = combine("OR", phrases, word)
	}
	if wanted, unwanted := translate(n.rest); wanted != unwanted {
		phrases = combine("AND", phrases, wanted).except(unwanted)
		value = combine("AND", value, wanted).except(unwanted)
	}
	s.Filter.Match, s.exact = phrases.loose, phrases.loose
	s.others = s.Filter
	s.others.Match = value.except(phrases).loose
	s.others.ExactID = ""
	s.others.Also, s.others.Except = nil, found.Seqs
	return s.narrowAlso(ctx, n.rest)
}

// phrases returns the expression that finds the ways of writing "order 1234" in a text.
func (n naming) phrases(stories []story.Story) expression {
	nouns := []string{n.noun, wording.KindOf(n.noun)}
	if n.noun == "" {
		nouns = []string{wording.KindOrder}
		for _, s := range stories {
			nouns = append(nouns, s.Kind)
		}
	}
	value := tokensOf(n.value)
	value = value[:min(len(value), maxTokens)]
	var ways []expression
	for _, noun := range slices.Compact(slices.Sorted(slices.Values(nouns))) {
		spellings := []string{quote(slices.Concat(tokensOf(noun), value)...)}
		for _, word := range numberWords {
			spellings = append(spellings, quote(slices.Concat(tokensOf(noun+" "+word), value)...))
		}
		way := same(group("OR", spellings...))
		if len(value) == 1 && slices.Contains(markedNouns, noun) {
			way.loose = quote(nounWord(noun, value[0]))
		}
		ways = append(ways, way)
	}
	e := combine("OR", ways...)
	// Beside a story with the number, a bare #1234 is as likely somebody's flat.
	if n.noun == "" && len(value) == 1 && len(stories) == 0 {
		e.loose = group("OR", e.loose, quote(hashWord(value[0])))
	}
	return e
}

// Others returns the search for the events that hold Value under another name. Without a Value it finds nothing.
func (s Search) Others() Search {
	if s.Value == "" {
		s.others = store.Filter{Match: nothing.exact}
	}
	return Search{Filter: s.others, Value: s.Value, store: s.store, exact: s.others.Match,
		sought: soughtOf([]term{{text: s.Value}}), isOthers: true}
}
