package payload

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// dropped is inbound.Dropped, which stands for the value of a credential in a query or a header.
const dropped = "(dropped)"

// readHead reads a request with no body. Its document is the query or, with none,
// the sender's own headers. Both tell it from other events.
func (b *Body) readHead(query string, header http.Header) error {
	parameters := newForm()
	headers := newForm()
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name = unescapeOrKeep(name)
		value = unescapeOrKeep(value)
		if pair == "" || name == dropped || value == dropped || IsSignature(name) {
			continue
		}
		if err := parameters.add(name, value); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			name := strings.ToLower(name)
			if value == dropped || !describesEvent(name) {
				continue
			}
			if err := headers.add(name, value); err != nil {
				return err
			}
		}
	}
	switch {
	case parameters.fields > 0:
		b.Format = Query
		b.Doc = parameters.object()
	case headers.fields > 0:
		b.Format = Headers
		b.Doc = headers.object()
	default:
		return errEmpty
	}
	b.identity = b.Doc.JSON()
	if b.Format == Query && headers.fields > 0 {
		b.identity = slices.Concat(b.identity, headers.object().JSON())
	}
	return nil
}

// unescapeOrKeep leaves a stray % as it is, as browsers do: devices write their queries by hand.
func unescapeOrKeep(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// IsSignature reports whether a header or a query's parameter carries a signature.
func IsSignature(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "signature") || strings.Contains(name, "hmac") || strings.HasSuffix(name, "sig")
}

// describesEvent leaves out the headers that HTTP and proxies add, and those that change with each try.
func describesEvent(name string) bool {
	if strings.HasPrefix(name, "ce-") {
		return true
	}
	has := func(part string) bool { return strings.Contains(name, part) }
	return strings.HasPrefix(name, "x-") && !IsSignature(name) && !slices.ContainsFunc([]string{
		"x-forwarded-", "x-real-ip", "x-original-", "x-scheme", "x-envoy-",
		"x-b3-", "x-amzn-", "x-amz-cf-", "x-azure-", "x-arr-", "x-datadog-",
		"x-newrelic-", "x-railway-", "x-varnish", "x-request-",
		"x-correlation-", "trace", "retry", "attempt", "timestamp", "nonce",
	}, has)
}
