package manifest

import (
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
)

const heading = `# Onceover's configuration, for: onceover apply URL FILE --dry-run
# Each variable comes from the environment of apply. A saved secret stays as it is while its variable is unset.
`

// Export writes the file, with a variable for each secret. Its order is fixed, so that two exports differ only
// where the configuration does.
func (in Inbox) Export(ctx context.Context) (Document, error) {
	text, err := newInventory(in).export(ctx)
	return Document{string(text)}, err
}

func (in *inventory) export(ctx context.Context) ([]byte, error) {
	text := []byte(heading)
	names := namer{}
	for _, k := range kinds {
		_, records, err := in.load(k)
		if err != nil {
			return nil, err
		}
		var entries []*yaml.Node
		for _, id := range slices.Sorted(maps.Keys(records)) {
			settings := slices.DeleteFunc(in.settings(k, records[id]), func(s setting) bool {
				return slices.Contains(transient, s.field) || in.fixed(records[id], s.field)
			})
			variable := func(s setting) string { return names.variable(k.noun, id, s.field, s.key) }
			entries = append(entries, entryNode(settings, variable))
		}
		written, err := section(k.section, entries)
		if err != nil {
			return nil, err
		}
		text = append(append(text, '\n'), written...)
	}
	written, err := in.exportSettings(ctx, names)
	return append(text, written...), err
}

func section(name string, entries []*yaml.Node) ([]byte, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: entries}
	return dump(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(name), list}})
}

func dump(root *yaml.Node) ([]byte, error) {
	return yaml.Dump(root, yaml.WithV4Defaults(), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

func entryNode(settings []setting, variable func(setting) string) *yaml.Node {
	entry := &yaml.Node{Kind: yaml.MappingNode}
	for i, s := range settings {
		node := valueNode(s.value)
		if s.secret {
			node = textNode(variable(s))
		} else if s.field == literalField {
			node = textNode(s.value.Str)
		}
		if s.key == "" {
			entry.Content = append(entry.Content, textNode(s.field), node)
			continue
		}
		if settings[i-1].field != s.field { // the key comes first, and is no object
			entry.Content = append(entry.Content, textNode(s.field), &yaml.Node{Kind: yaml.MappingNode})
		}
		keys := entry.Content[len(entry.Content)-1]
		keys.Content = append(keys.Content, textNode(s.key), node)
	}
	return entry
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func valueNode(v gjson.Result) *yaml.Node {
	switch {
	case v.Type == gjson.String:
		return textNode(escape(v.Str))
	case v.IsArray():
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.Array() {
			node.Content = append(node.Content, valueNode(item))
		}
		return node
	case v.IsObject():
		node := &yaml.Node{Kind: yaml.MappingNode}
		for key, part := range v.ForEach {
			node.Content = append(node.Content, textNode(key.Str), valueNode(part))
		}
		return node
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: v.Raw}
}
