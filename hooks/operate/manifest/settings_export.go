package manifest

import (
	"context"
	"strings"

	"go.yaml.in/yaml/v4"
)

// exportSettings writes what is not at its default, so that a group which was never set up resets no other
// inbox's. It writes nothing for a token that is limited to some sources.
func (in *inventory) exportSettings(ctx context.Context, names namer) ([]byte, error) {
	if in.Scope.Limited() {
		return nil, nil
	}
	values, err := in.savedSettings(ctx)
	if err != nil {
		return nil, err
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range settingFields {
		text := values[f.path]
		var node *yaml.Node
		switch {
		case text == f.standard:
			continue
		case f.hides(text):
			node = textNode(names.variable(settingsSection, f.path))
		case f.is == listType:
			node = &yaml.Node{Kind: yaml.SequenceNode}
			for _, item := range values.list(f.path) {
				node.Content = append(node.Content, textNode(escape(item)))
			}
		case f.is == textType:
			node = textNode(escape(text))
		default:
			node = &yaml.Node{Kind: yaml.ScalarNode, Value: text}
		}
		insert(root, settingsSection+"."+f.path, node)
	}
	if len(root.Content) == 0 {
		return nil, nil
	}
	written, err := dump(root)
	return append([]byte("\n"), written...), err
}

// insert adds a node at a path. The paths of one object must come one after another.
func insert(parent *yaml.Node, path string, node *yaml.Node) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		parent.Content = append(parent.Content, textNode(name), node)
		return
	}
	if n := len(parent.Content); n == 0 || parent.Content[n-2].Value != name {
		parent.Content = append(parent.Content, textNode(name), &yaml.Node{Kind: yaml.MappingNode})
	}
	insert(parent.Content[len(parent.Content)-1], rest, node)
}
