package preset

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

// TestType is a type that no app acts on. As [Example.Type] it asks for the preset's test.
const TestType = "onceover.test"

// testRemark ends the name of an example that is sent as the test: the sender's own ping, or a harmless event where
// its libraries refuse a type that they do not know.
const testRemark = " (a test)"

// Probe returns the test as an app of this source needs it. latest is the source's newest body, or nil.
func (p *Preset) Probe(e Example, latest []byte) Request {
	r := p.testExample(e)
	if p.fitProbe != nil {
		p.fitProbe(&r, latest)
	}
	return r
}

// testExample returns the example that is marked as the test, or else the first with [TestType] for its type.
func (p *Preset) testExample(e Example) Request {
	names := p.ExampleTypes()
	marked := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, testRemark) })
	e.Type = names[max(marked, 0)]
	r, _ := p.Example(e)
	if marked >= 0 {
		return r
	}
	found, _ := p.Preview(r, Options{}) // the tests see that every example is read
	for _, event := range found.Events {
		if len(p.eventType) > 0 {
			doc, _ := payload.Read(event.Body, r.Header.Get("Content-Type"))
			event.Type = cmp.Or(p.eventType[0].text(r.itemOf(event.Body, doc)), event.Type)
		}
		r.retype(event.Type)
	}
	return r
}

// retype puts [TestType] wherever a header, a JSON text or a form's field is this type.
func (r *Request) retype(eventType string) {
	for _, values := range r.Header {
		if values[0] == eventType {
			values[0] = TestType
		}
	}
	from, to := `"`+eventType+`"`, `"`+TestType+`"`
	r.Body = []byte(strings.NewReplacer(
		from, to, url.QueryEscape(from), url.QueryEscape(to), "="+eventType+"&", "="+TestType+"&",
	).Replace(string(r.Body)))
}
