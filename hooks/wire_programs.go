package hooks

import (
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/access/limits"
	"onceover/hooks/access/token"
	"onceover/hooks/api/assistant"
	"onceover/hooks/api/configuration"
	"onceover/hooks/api/openapi"
	v1 "onceover/hooks/api/v1"
	"onceover/hooks/deliver/stream"
	"onceover/hooks/operate/manifest"
)

// addPrograms adds access tokens, and the routes that programs use: the stream, MCP, /api/v1, the
// configuration and OpenAPI.
func (in *inbox) addPrograms(e *core.ServeEvent) error {
	gate := &token.Gate{Store: in.store, Variable: in.adminToken}
	gate.Used = in.loop(gate.Job()).Wake
	e.Router.Bind(gate.Middleware()).BindFunc(token.LimitRecords)
	in.app.OnRecordViewRequest().BindFunc(token.KeepWithin)
	in.app.OnRecordCreateRequest().BindFunc(token.KeepWithin)
	in.app.OnRecordUpdateRequest().BindFunc(token.KeepWithin)
	in.app.OnRecordDeleteRequest().BindFunc(token.KeepWithin)

	events := stream.New(stream.Deps{Store: in.store, Sources: &in.sources, Forwarder: in.forwarder, Gate: gate,
		PublicURL: in.config.PublicURL, Busy: in.committer.Busy, MostReaders: connectionLimit() / 4}, in.loop)
	in.onStored = append(in.onStored, events.Loop)

	// Programs poll these, and a row in the activity log for each request would cost senders.
	programs := func() *router.RouterGroup[*core.RequestEvent] {
		return e.Router.Group("").Unbind(apis.DefaultActivityLoggerMiddlewareId)
	}
	polls := programs().Unbind(limits.OpenRequestsID).BindFunc(token.Require) // the stream counts its own readers
	polls.GET("/stream", events.Events)
	polls.GET("/stream/original", events.Originals)
	tools := assistant.New(assistant.Deps{Store: in.store, Sources: &in.sources, Stories: in.stories,
		Summaries: in.summaries, Monitor: in.monitor, PublicURL: in.config.PublicURL, Version: in.version})
	mcp := programs().BindFunc(tools.CheckOrigin)
	for _, path := range []string{assistant.Path, assistant.Path + "/{$}"} { // many guides write it with a slash
		mcp.POST(path, tools.Serve).BindFunc(token.Require)
		mcp.GET(path, assistant.OnlyPost)
	}

	api := &v1.API{Store: in.store, Sources: &in.sources, Stories: in.stories, CatchUp: in.catchUp,
		Holder: in.intake.Held, Forwarder: in.forwarder, Erasure: in.erasure(), Monitor: in.monitor,
		PublicURL: in.config.PublicURL, Version: in.version}
	api.Mount(programs())

	files := configuration.Routes{Inbox: in.configuration()}
	e.Router.GET(manifest.Path, files.Export).BindFunc(token.Require)
	e.Router.POST(manifest.Path, files.Apply).BindFunc(token.Require)

	describe, err := openapi.Handler(in.config.PublicURL)
	programs().GET(openapi.Path, describe)
	return err
}
