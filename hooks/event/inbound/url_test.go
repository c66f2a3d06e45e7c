package inbound_test

import (
	"math/rand/v2"
	"net/url"
	"path"
	"strings"
	"testing"

	"onceover/hooks/event/inbound"
)

func appended(t *testing.T, base, subPath string) string {
	t.Helper()
	u, err := url.Parse("http://app.example" + base)
	if err != nil {
		t.Fatal(err)
	}
	inbound.AppendPath(u, subPath)
	return u.RequestURI()
}

func TestASubPathIsAppendedAsItWasWritten(t *testing.T) {
	for _, c := range [][3]string{
		{"/hooks", "/topic/connections/", "/hooks/topic/connections/"},
		{"/hooks/?tenant=7", "/a", "/hooks/a?tenant=7"},
		{"", "/a", "/a"},
		{"/a%2Fb", "/c%2Fd/caf%C3%A9%3F/v1..2/100%25", "/a%2Fb/c%2Fd/caf%C3%A9%3F/v1..2/100%25"},
		{"/hooks/", "", "/hooks/"},
		{"/hooks", "/a/b/../c", "/hooks/a/c"},
		{"/hooks", "/../../admin", "/hooks/admin"},
		{"", "//other.example/x", "/other.example/x"},
	} {
		if got := appended(t, c[0], c[1]); got != c[2] {
			t.Errorf("%q and %q gave %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// The app here is as lax as any: it unescapes again and again, takes a backslash for a slash, and drops parameters.
func TestNoSubPathLeavesTheDestinationsPath(t *testing.T) {
	pieces := strings.Fields(`/ / / . .. .. %2e %2E %252e %25%32%65 %2f %2F %252F %5c ; %3B a admin`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		subPath := "/"
		for range 1 + random.IntN(8) {
			subPath += pieces[random.IntN(len(pieces))]
		}
		read := appended(t, "/app/hooks", subPath)
		for range 4 {
			segments := strings.Split(strings.ReplaceAll(read, `\`, "/"), "/")
			for i := range segments {
				segments[i], _, _ = strings.Cut(segments[i], ";")
			}
			if !strings.HasPrefix(path.Clean(strings.Join(segments, "/"))+"/", "/app/hooks/") {
				t.Fatalf("%q is read as %q", subPath, read)
			}
			read, _ = url.PathUnescape(read)
		}
	}
}

func TestAHeadKeepsItsSubPath(t *testing.T) {
	for _, head := range []inbound.Head{
		{Method: "POST", Path: "/a%20b/", Query: "to=/x y", Headers: "A: b\n"}, {Method: "GET", Query: "to=/x"}, {},
	} {
		if got := inbound.ParseHead(head.Append(nil)); got != head {
			t.Errorf("got %+v, want %+v", got, head)
		}
	}
}

// The sub-path is one that the server would have let in, and the app may unescape it up to three times.
func FuzzSubPath(f *testing.F) {
	for _, seed := range []string{"/topic/x", "/a/../../b", "/%2e%2E/x", "/..%5c..", "/%252e%252e%252f", "/.%00./"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		request, err := url.ParseRequestURI("/" + written)
		if err != nil {
			return
		}
		target := url.URL{Scheme: "https", Host: "app.example", Path: "/hooks/in"}
		inbound.AppendPath(&target, request.EscapedPath())
		seen := target.EscapedPath()
		for range 4 {
			if !strings.HasPrefix(path.Clean(strings.ReplaceAll(seen, `\`, "/"))+"/", "/hooks/in/") {
				t.Fatalf("%q leads to %q", written, seen)
			}
			if seen, err = url.PathUnescape(seen); err != nil {
				return
			}
		}
	})
}
