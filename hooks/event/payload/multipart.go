package payload

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"iter"
	"mime"
	"mime/multipart"
	"slices"
	"strconv"
	"strings"
)

// File is a part of a multipart body that has a file name.
type File struct {
	Name string
	Size int64

	part   int
	digest []byte
}

var errBrokenMultipart = errors.New("the multipart form is cut off or does not match the boundary in its Content-Type; let the client set that header")

// partText collects the text of every part. Once that is long it takes all the room it can need, since
// growing step by step would leave several copies behind.
type partText struct {
	strings.Builder
	most int
}

func (t *partText) Write(p []byte) (int, error) {
	if t.Len() > longText && t.Cap() < t.most {
		t.Grow(t.most - t.Len())
	}
	return t.Builder.Write(p)
}

// readMultipart reads the fields as a form's, in which a file is its name. Its content stays in the body.
func (b *Body) readMultipart(charset string) error {
	f := newForm()
	var documents []string // the parts that could each be the whole event
	fields := 0
	content := partText{most: len(b.Plain)}
	parts := multipart.NewReader(bytes.NewReader(b.Plain), b.boundary)
	for number := 0; ; number++ {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means that the closing boundary is missing.
			break
		}
		if err != nil {
			return errBrokenMultipart
		}
		mediaType, params, _ := mime.ParseMediaType(part.Header.Get("Content-Type")) // A malformed type declares nothing.
		name := part.FormName()
		isFile := part.FileName() != ""
		saysJSON := strings.HasSuffix(mediaType, "json")
		if b.Format == Parts {
			name = cmp.Or(name, "part"+strconv.Itoa(number+1))
			isFile = isFile || mediaType != "" && !saysJSON && !strings.HasPrefix(mediaType, "text/")
		}
		start := content.Len()
		var into io.Writer = &content
		hash := sha256.New()
		if isFile && saysJSON {
			into = io.MultiWriter(hash, &content)
		} else if isFile {
			into = hash
		}
		size, err := io.Copy(into, part)
		if err != nil {
			return errBrokenMultipart
		}
		value := content.String()[start:]
		if isFile {
			if saysJSON && fields == 0 {
				documents = append(documents, value)
			}
			value = cmp.Or(part.FileName(), name)
			b.Files = append(b.Files, File{value, size, number, hash.Sum(nil)})
		} else {
			value, err = decodeField(value, params["charset"])
			if err != nil {
				return err
			}
			fields++
			documents = nil
			if fields == 1 && (name == "payload" || saysJSON && b.Format == Parts) {
				documents = []string{value}
			}
		}
		if err := f.add(name, value); err != nil {
			return err
		}
	}
	f, err := f.decoded(charset)
	if err != nil {
		return err
	}
	if len(documents) == 1 {
		document, _ := decodeField(documents[0], f.charset(charset)) // decoded has checked the name
		b.Doc, err = wrappedJSON(document)
		b.wasOpaque = b.Doc.json != nil && len(b.Files) > 0
	}
	if b.Doc.json == nil {
		b.Doc = f.object()
	}
	// The boundary is left out, since many clients choose a new one for each try.
	b.identity = slices.Clip(b.Doc.JSON())
	for _, file := range b.Files {
		b.identity = append(append(append(b.identity, 0), file.Name...), file.digest...)
	}
	return err
}

// Contents yields the index and the bytes of each of the body's Files.
func (b Body) Contents() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		parts := multipart.NewReader(bytes.NewReader(b.Plain), b.boundary)
		read := 0
		for i, file := range b.Files {
			var part io.Reader
			for ; read <= file.part; read++ {
				part, _ = parts.NextPart() // They have all been read once.
			}
			content := make([]byte, file.Size)
			_, _ = io.ReadFull(part, content)
			if !yield(i, content) {
				return
			}
		}
	}
}
