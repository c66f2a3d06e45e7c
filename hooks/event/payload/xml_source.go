package payload

import (
	"bytes"
	"io"
	"unicode/utf8"
)

// xmlPiece is how much text the XML decoder is given in one token.
const xmlPiece = 64 << 10

// xmlSource feeds the XML decoder, and breaks a long text into several tokens with markup that means nothing. The
// decoder doubles its buffer until a token fits, which for one long text takes nearly three times its size.
type xmlSource struct {
	xml []byte
	at  int

	textEnd  int    // of the text that is being read, if any
	breaker  string // ends a token of that text, and begins the next
	pending  string // what is left of a breaker
	piece    int    // where the token began
	inEntity bool
}

// beginToken must come before each call of the decoder's Token.
func (s *xmlSource) beginToken() {
	if s.at < s.textEnd || s.pending != "" {
		return
	}
	start := s.at
	if start > 0 && s.xml[start-1] == '<' { // the decoder has read it to see that a text ends
		start--
	}
	s.piece, s.inEntity = start, false
	switch next := s.xml[start:]; {
	case bytes.HasPrefix(next, []byte("<![CDATA[")):
		s.textEnd, s.breaker = start+bytes.Index(next, []byte("]]>")), "]]><![CDATA["
	case !bytes.HasPrefix(next, []byte("<")):
		s.textEnd, s.breaker = start+bytes.IndexByte(next, '<'), "<!---->"
	}
}

// textLeft is how many bytes of the text that is being read are still to come.
func (s *xmlSource) textLeft() int { return max(0, s.textEnd-s.at) }

func (s *xmlSource) ReadByte() (byte, error) {
	if s.at < s.textEnd && s.at-s.piece >= xmlPiece && s.mayBreak() {
		s.pending, s.piece = s.breaker, s.at
	}
	if s.pending != "" {
		b := s.pending[0]
		s.pending = s.pending[1:]
		return b, nil
	}
	if s.at == len(s.xml) {
		return 0, io.EOF
	}
	b := s.xml[s.at]
	s.at++
	s.inEntity = s.breaker == "<!---->" && (b == '&' || s.inEntity && b != ';')
	return b, nil
}

// mayBreak is false inside a character, an entity, a line end or a "]]>".
func (s *xmlSource) mayBreak() bool {
	next := s.xml[s.at:]
	return utf8.RuneStart(next[0]) && !s.inEntity && (next[0] != '\n' || s.xml[s.at-1] != '\r') &&
		next[0] != '>' && !bytes.HasPrefix(next, []byte("]>"))
}

// Read makes it an [io.Reader]. The decoder uses only ReadByte.
func (s *xmlSource) Read([]byte) (int, error) { return 0, io.ErrNoProgress }
