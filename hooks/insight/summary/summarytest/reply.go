package summarytest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// Reply is one scripted answer.
type Reply struct {
	Status int      // 0 means 200
	Header []string // name, value pairs
	Body   string

	Delay time.Duration   // before the answer
	Until <-chan struct{} // the answer is held until this is closed
	Early bool            // the headers and a space go out before the wait
	Cut   bool            // the connection is closed in place of an answer
}

// Echo answers "Model: " and the event's built-in line or, for a wording, the type and its first path.
func Echo(r Request) Reply {
	if r.IsWording() {
		return Text("{@type}: {" + gjson.Get(r.Event(), "paths.@keys.0").Str + "}")
	}
	return Text("Model: " + r.Hint())
}

// Text is a finished answer that used 100 tokens in and 10 out.
func Text(content string) Reply { return Finish(content, "stop") }

// Finish is an answer with the given finish_reason, such as "length".
func Finish(content, reason string) Reply {
	return Reply{Body: fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","model":%q,`+
		`"choices":[{"index":0,"message":{"role":"assistant","content":%s},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":110}}`, Model, quote(content), reason)}
}

// Error is a failure in OpenAI's form.
func Error(status int, code, message string) Reply {
	return Reply{Status: status, Body: fmt.Sprintf(`{"error":{"message":%s,"code":%s}}`, quote(message), quote(code))}
}

// WrongKey is a 401 that echoes the key, as providers do.
func WrongKey() Reply {
	return Error(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+Key)
}

// UnknownModel is the 404 for a model that does not exist.
func UnknownModel() Reply {
	return Error(http.StatusNotFound, "model_not_found", "The model `"+Model+"` does not exist")
}

// DailyQuota is a 429 for the day's calls, with no time given.
func DailyQuota() Reply {
	return Error(http.StatusTooManyRequests, "429", "Rate limit exceeded: free-models-per-day")
}

// Hang never answers. It ends when the caller gives up or the server closes.
func Hang() Reply { return Reply{Until: make(chan struct{})} }

// With returns the reply with one more header.
func (r Reply) With(name, value string) Reply {
	r.Header = append(slices.Clone(r.Header), name, value)
	return r
}

// When returns the reply, held until release is closed.
func (r Reply) When(release <-chan struct{}) Reply {
	r.Until = release
	return r
}

func (r Reply) write(w http.ResponseWriter, request *http.Request, closed <-chan struct{}) {
	w.Header().Set("Content-Type", "application/json")
	for pair := range slices.Chunk(r.Header, 2) {
		w.Header().Set(pair[0], pair[1])
	}
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK)) // buffered until the first flush
	if r.Early {
		_, _ = io.WriteString(w, " ")
		_ = http.NewResponseController(w).Flush()
	}
	gone := request.Context().Done()
	if r.Until != nil {
		await(r.Until, gone, closed)
	}
	if r.Delay > 0 {
		await(time.After(r.Delay), gone, closed)
	}
	if r.Cut {
		panic(http.ErrAbortHandler)
	}
	_, _ = io.WriteString(w, r.Body) // the caller may have gone
}

func await[T any](ready <-chan T, gone, closed <-chan struct{}) {
	select {
	case <-ready:
		return
	case <-gone:
	case <-closed:
	}
	panic(http.ErrAbortHandler) // net/http's way to close the connection
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return quoted
}
