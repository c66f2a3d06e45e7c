package intake

import (
	"fmt"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
)

// Sender returns what stories and the search index need to know of a source. For an unknown id it is empty.
func (s *Sources) Sender(id string) story.Sender {
	if source := s.ByID(id); source != nil {
		return source.sender
	}
	return story.Sender{}
}

func senderOf(source *Source) story.Sender {
	o := source.Options
	keys, _ := wording.NamedKeys(o.ReferenceKeys) // they were checked when they were saved
	return story.Sender{Title: source.Title(), Shop: o.Shop, Wording: &source.Kind.Wording, Keys: keys,
		Rules: fmt.Sprintf("%s %q %q", source.Preset, o.ReferenceKeys, o.SecretKeys)}
}
