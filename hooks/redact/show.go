package redact

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"

	"onceover/hooks/payload"
)

// tokens yields the document in one pass. A secret comes as
// [Hidden], with true beside it. A token is valid only during the yield.
func tokens(d payload.Doc) iter.Seq2[jsontext.Token, bool] {
	return func(yield func(jsontext.Token, bool) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(d.JSON()), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		// A Doc is valid, so the only error is the end of it.
		for secretKey := false; decoder.PeekKind() != 0; {
			if secretKey {
				secretKey = false
				value, _ := decoder.ReadValue()
				if token, hidden := underSecretKey(value); !yield(token, hidden) {
					return
				}
				continue
			}
			parent, length := decoder.StackIndex(decoder.StackDepth())
			token, _ := decoder.ReadToken()
			hidden := false
			if token.Kind() == '"' {
				if text := token.String(); parent == '{' && length%2 == 0 {
					secretKey = IsSecretKey(text)
				} else if shown := HideSecrets(text); shown != text {
					token, hidden = jsontext.String(shown), true
				}
			}
			if !yield(token, hidden) {
				return
			}
		}
	}
}

// underSecretKey hides a value, unless it has nothing to give away.
func underSecretKey(value jsontext.Value) (token jsontext.Token, hidden bool) {
	switch string(value) {
	case "null":
		return jsontext.Null, false
	case "true", "false":
		return jsontext.Bool(value[0] == 't'), false
	case `""`:
		return jsontext.String(""), false
	}
	return jsontext.String(Hidden), true
}

// Show is [payload.Body.Show] for viewers: secrets are replaced by [Hidden].
func Show(body payload.Body, maxBytes int) (text string, cut bool) {
	if !body.Readable {
		return body.Show(maxBytes)
	}
	return payload.Indent(func(yield func(jsontext.Token) bool) {
		tokens(body.Doc)(func(token jsontext.Token, _ bool) bool { return yield(token) })
	}, maxBytes)
}

// HasSecret reports whether a body holds anything that [Show] would hide.
func HasSecret(body payload.Body) bool {
	for _, hidden := range tokens(body.Doc) {
		if hidden {
			return true
		}
	}
	return false
}
