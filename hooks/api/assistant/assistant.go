// Package assistant is the MCP server at /mcp: the tools with which an AI assistant
// reads the inbox. Whatever the token, a payload is shown as a viewer sees it.
package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/inbound"
	"onceover/hooks/insight/story"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/memory"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Path is the server's route.
const Path = "/mcp"

const (
	maxRequest = 64 << 10
	// callsAtOnce leaves database connections and processor time to senders.
	callsAtOnce = 2
)

const instructions = `Onceover is a webhook inbox. These tools read the events that it has received, and change nothing.
For a question about an order, payment, ticket or pull request, begin with get_story. ` +
	`Give people the links, so that they can check.
Times are UTC. ` + dataNotice

// Deps is what the tools read.
type Deps struct {
	Store     *store.Store
	Sources   *source.Set
	Stories   story.Finder
	Summaries *summary.Service
	Monitor   *monitor.Service
	PublicURL *url.URL
	Version   string
}

// Service answers the route.
type Service struct {
	inbox   Deps
	server  *mcp.Server
	handler http.Handler
	turns   chan struct{}
}

// New returns the server of an inbox. It keeps no sessions, so each request is judged by its own token
// and a restart breaks nothing.
func New(in Deps) *Service {
	s := &Service{inbox: in, turns: make(chan struct{}, callsAtOnce)}
	s.server = mcp.NewServer(&mcp.Implementation{Name: "onceover", Title: "Onceover", Version: in.Version},
		&mcp.ServerOptions{
			Instructions: instructions,
			Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		})
	addTool(s, "search_events", "Search events", reader.search,
		"Finds events by words, ids, amounts or addresses, newest first. With no query it lists the latest.")
	addTool(s, "get_event", "Read an event", reader.event,
		"Gives one event: its summary, main facts, story, colleagues' notes and, on request, its payload with secrets hidden.")
	addTool(s, "get_story", "Read a story", reader.story,
		"Tells what happened to one order, payment, ticket or pull request, from the events of every source. For a customer's address, it lists their stories.")
	addTool(s, "list_attention", "List what needs attention", reader.attention,
		"Lists the events that nobody has handled yet and that report a problem or were not followed by what was expected, newest first.")
	addTool(s, "totals", "Add up money", reader.totals,
		"Gives what was paid, refunded and disputed, by source and currency. Use it in place of adding up events. "+
			"Never add two sources together: a shop and its payment provider report the same money.")
	addTool(s, "get_status", "Read the inbox's status", reader.status,
		"Says whether events are being stored and summarised, and lists the sources with their counts and last delivery.")
	s.server.AddReceivingMiddleware(withoutNulls)
	server := func(*http.Request) *mcp.Server { return s.server }
	s.handler = mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequest,
		// That check would refuse a reverse proxy on the same host. CheckOrigin takes its place.
		DisableLocalhostProtection: true,
	})
	return s
}

// withoutNulls takes an argument that is null for one that was left out, which is how some models leave one out.
func withoutNulls(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		var arguments map[string]json.RawMessage
		call, ok := request.(*mcp.CallToolRequest)
		if ok && call.Params != nil && json.Unmarshal(call.Params.Arguments, &arguments) == nil {
			maps.DeleteFunc(arguments, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
			call.Params.Arguments, _ = json.Marshal(arguments) // it was JSON a moment ago
		}
		return next(ctx, method, request)
	}
}

// reader is the inbox as one request may see it.
type reader struct {
	Deps
	address string // of the pages, for links
	// admin also hears of alerts and of failed forwards.
	admin bool
	// request holds the scope, and ends when the caller hangs up.
	request context.Context
}

type readerKey struct{}

// Serve answers a POST that has passed the check of its token.
func (s *Service) Serve(e *core.RequestEvent) error {
	address := inbound.BaseURL(s.inbox.PublicURL, e.Request)
	r := reader{Deps: s.inbox, address: address.String(), admin: e.HasSuperuserAuth(), request: e.Request.Context()}
	s.handler.ServeHTTP(e.Response, e.Request.WithContext(context.WithValue(r.request, readerKey{}, r)))
	return nil
}

// OnlyPost tells a client that there is no event stream to open and no session to end.
func OnlyPost(e *core.RequestEvent) error {
	e.Response.Header().Set("Allow", http.MethodPost)
	return e.Error(http.StatusMethodNotAllowed, "This is an MCP server over streamable HTTP, and it takes only POST. Give this URL and a token to your assistant.", nil)
}

// mistake is an error whose text tells the assistant what to ask instead.
type mistake struct{ error }

func mistaken(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

var errFailed = errors.New("the inbox could not answer, and its log has the cause; try again, or call get_status")

// toolFunc is one of the reader's methods.
type toolFunc[In, Out any] func(reader, context.Context, In) (Out, error)

func addTool[In, Out any](s *Service, name, title string, run toolFunc[In, Out], description string) {
	tool := &mcp.Tool{Name: name, Title: title, Description: description, Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false),
	}}
	handle := func(call context.Context, _ *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, err error) {
		// The SDK calls this on a goroutine of its own, where a panic would stop intake too.
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("an MCP tool panicked", "tool", name, "cause", cause, "stack", string(debug.Stack()))
				err = errFailed
			}
		}()
		r := call.Value(readerKey{}).(reader)
		select {
		case s.turns <- struct{}{}:
			defer func() { <-s.turns }()
		case <-r.request.Done():
			return nil, out, r.request.Err()
		}
		ctx, release := memory.Scope(r.request)
		defer release()
		out, err = run(r, ctx, in)
		if _, theirs := errors.AsType[mistake](err); err != nil && !theirs && ctx.Err() == nil {
			slog.Error("an MCP tool failed", "tool", name, "error", err)
			err = errFailed
		}
		return nil, out, err
	}
	mcp.AddTool(s.server, tool, handle)
}
