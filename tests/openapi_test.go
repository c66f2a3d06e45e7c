package tests

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/preset"
	"onceover/hooks/receive/catchup/catchuptest"
	"onceover/tests/harness"
)

// described makes requests, and holds each and its answer against the inbox's own description.
type described struct {
	t     *testing.T
	in    *harness.Inbox
	doc   *openapi3.T
	token string
	used  map[string]bool // operation ids
}

func newDescribed(t *testing.T, in *harness.Inbox) *described {
	doc, err := openapi3.NewLoader().LoadFromData([]byte(in.Guest().Get("/openapi.json").Expect(http.StatusOK).Body))
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	// The description leaves room for later fields. Here, one that it lacks is a failure.
	var closeOff func(*openapi3.SchemaRef)
	closeOff = func(ref *openapi3.SchemaRef) {
		if ref == nil {
			return
		}
		if len(ref.Value.Properties) > 0 && ref.Value.AdditionalProperties.Has == nil {
			ref.Value.AdditionalProperties.Has = new(false)
		}
		closeOff(ref.Value.Items)
		for _, property := range ref.Value.Properties {
			closeOff(property)
		}
	}
	for _, schema := range doc.Components.Schemas {
		closeOff(schema)
	}
	return &described{t, in, doc, in.NewToken("script", "admin"), map[string]bool{}}
}

// call takes the path's one parameter, if it has one, and the query in rest.
func (d *described) call(operationID, rest, body string, status int) harness.Reply {
	d.t.Helper()
	route := &routers.Route{Spec: d.doc}
	for path, item := range d.doc.Paths.Map() {
		for method, operation := range item.Operations() {
			if operation.OperationID == operationID {
				route.Path, route.PathItem, route.Method, route.Operation = path, item, method, operation
			}
		}
	}
	d.used[operationID] = true
	start, name, _ := strings.Cut(route.Path, "{")
	name, end, _ := strings.Cut(name, "}")
	request, err := http.NewRequest(route.Method, d.doc.Servers[0].URL+start+rest+end, strings.NewReader(body))
	noError(d.t, err)
	request.Header.Set("Content-Type", "application/json")
	reply := d.in.With(d.token, route.Method, request.URL.RequestURI(), body).Expect(status)

	options := &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	input := &openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: map[string]string{name: rest}, Options: options}
	if err := openapi3filter.ValidateRequest(d.t.Context(), input); err != nil && status < 300 {
		d.t.Errorf("%s took what the description forbids: %.400s", operationID, err)
	}
	if err := openapi3filter.ValidateResponse(d.t.Context(), &openapi3filter.ResponseValidationInput{RequestValidationInput: input,
		Status: reply.Status, Header: reply.Header, Body: io.NopCloser(strings.NewReader(reply.Body)), Options: options}); err != nil {
		d.t.Errorf("%s answered %s: %.400s", operationID, reply.Body, err)
	}
	return reply
}

// operate tries what an operator calls.
func (d *described) operate() {
	in, app := d.in, forwardtest.New(d.t)
	app.Answer(forwardtest.Status(http.StatusUnprocessableEntity, "unknown customer"))
	shop := in.Create("sources", `{"slug":"shop","preset":"generic","secret":"s"}`)
	in.Create("destinations", fmt.Sprintf(`{"slug":"app","url":%q,"secret":%q,"source":%q}`, app.URL, forwardtest.Secret, shop))
	in.Send("/webhook/shop?token=s", `{"event_id":"sold","type":"order.paid","order_id":9,"total":"2.50","currency":"EUR","email":"ada@example.com"}`)
	in.AwaitInt(1, `SELECT count(*) FROM forwards WHERE failures > 0`)
	in.AwaitInt(1, `SELECT count(*) FROM held_requests WHERE status = 401`)
	in.AwaitIndex()
	for _, c := range [][4]string{
		{"findEvents", "?source=shop&since=1h&by=received&destination=app&status=4xx&reply=customer&limit=5", "", `"amount":"2.50"`},
		{"showEvent", "sold", "", "unknown customer"}, {"getStatus", "", "", `"jobs"`}, {"listOutages", "", "", "outages"},
		{"listForwards", "app", "", "sold"}, {"retryForwards", "", `{"destination":"app"}`, `"count":1`},
		{"skipForwards", "", `{"destination":"app","filter":{"type":"order.*"}}`, `"count":1`},
		{"listHeld", "closed", "", "401"}, {"checkHeld", "closed", `{"dry_run":true}`, `"refused":1`}, {"deleteHeld", "closed", `{}`, `"count":1`},
		{"exportPerson", "", `{"person":"ada@example.com"}`, "PK"},
		{"erase", "", `{"person":"ada@example.com","dry_run":true}`, `"why"`}, {"erase", "", `{"person":"ada@example.com"}`, "erased_at"},
	} {
		d.call(c[0], c[1], c[2], http.StatusOK).Expect(http.StatusOK, c[3])
	}
	id := gjson.Get(d.call("startResend", "", `{"destination":"app","filter":{"since":"1h"}}`, http.StatusOK).Body, "id").Str
	d.call("getResend", id, "", http.StatusOK)
	d.call("cancelResend", id, "", http.StatusOK)
}

func TestTheOpenAPIDescriptionHoldsForTheBinary(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, forwardtest.Allow)
	d := newDescribed(t, in)
	if got := d.doc.Servers[0].URL; got != in.URL() {
		t.Errorf("the server is %s", got)
	}

	for _, body := range []string{`{"event_id":"a","text":"x","password":"5ecret-pw"}`, `{"event_id":"a"}`, `[{"event_id":"a"},{"event_id":7}]`} {
		d.call("sendEvent", "", body, http.StatusOK)
	}
	d.call("sendEvent", "", `{"text":"no id"}`, http.StatusBadRequest)
	d.call("sendEvent", "", `{"event_id":"`+strings.Repeat("x", 513)+`"}`, http.StatusRequestEntityTooLarge)
	in.Create("sources", `{"slug":"slow","preset":"custom","max_per_minute":1}`)
	in.Create("sources", `{"slug":"closed","preset":"stripe","secret":"whsec_example"}`)
	in.Create("sources", `{"slug":"any","preset":"custom"}`)
	in.Send("/webhook/any", "\x00 no JSON").Expect(http.StatusOK)
	d.call("sendToSource", "slow", `{"n":1}`, http.StatusOK)
	d.call("sendToSource", "slow", `{}`, http.StatusTooManyRequests)
	d.call("sendToSource", "closed", `{}`, http.StatusUnauthorized)
	d.call("sendToSource", "none", `{}`, http.StatusNotFound)

	admin := d.token
	for token, shows := range map[string][2]string{admin: {"body_base64", "checked"}, in.NewToken("reader", "read"): {"withheld", `"withheld":true`}} {
		d.token = token
		d.call("readStream", "?wait=0.1&limit=10&since=1d", "", http.StatusOK).Expect(http.StatusOK, shows[0])
		d.call("readOriginals", "?source=default", "", http.StatusOK).Expect(http.StatusOK, shows[1])
		d.call("readStream", "?after=zz-99", "", http.StatusGone)
		d.call("readStream", "?after=nonsense", "", http.StatusBadRequest)
		d.call("readOriginals", "?source=none", "", http.StatusNotFound)
	}
	in.Post(`[{"event_id":"m","type":"order.paid","order_id":1,"total":"1.50","currency":"USD"},{"event_id":"n","type":"order.paid","order_id":2,"total":150,"currency":"USD"}]`)
	in.AwaitIndex()
	d.call("getTotals", "?since=1d&source=default", "", http.StatusOK).Expect(http.StatusOK, "1.50", "unknown_unit")
	d.token = "onceover_unknown"
	d.call("readStream", "", "", http.StatusUnauthorized)
	d.token = admin
	in.Create("sources", catchuptest.New(t, "stripe", in.URL()+"/webhook/stripe", time.Now).Source())
	d.call("startCatchUp", "stripe", `{"since":"90d","dry_run":true}`, http.StatusOK).Expect(http.StatusOK, "not_checked")
	d.call("getCatchUp", "stripe", "", http.StatusOK)

	d.operate()

	source, event := in.Text(`SELECT id FROM sources WHERE slug = 'default'`), in.RecordID("7")
	for noun, bodies := range map[string][2]string{
		"Event":       {"", `{"summary":"Corrected"}`},
		"Source":      {`{"slug":"new","preset":"custom","secret":"s","options":{"id_paths":["id"],"answer_status":202}}`, `{"model_types":["a.*"]}`},
		"Destination": {`{"url":"https://app.example.com/","paused":true,"headers":{"X-Key":"k"},"types":["a.*"]}`, `{"max_per_minute":5}`},
		"Wording":     {fmt.Sprintf(`{"source":%q,"type":"a","template":"A {id}"}`, source), `{"state":"rejected"}`},
		"Expectation": {`{"types":["a"],"then_types":["b"],"within_minutes":5}`, `{"paused":true}`},
		"User":        {fmt.Sprintf(`{"email":"v@example.com","password":%q,"passwordConfirm":%[1]q}`, viewerPassword), `{"role":"support"}`},
	} {
		id := event
		if bodies[0] != "" {
			d.call("create"+noun, "", `{}`, http.StatusBadRequest)
			id = gjson.Get(d.call("create"+noun, "", bodies[0], http.StatusOK).Body, "id").Str
		}
		d.call("update"+noun, id, bodies[1], http.StatusOK)
		d.call("list"+noun+"s", "?perPage=50&sort=-id&skipTotal=true", "", http.StatusOK).Expect(http.StatusOK, id)
		record, schema := gjson.Parse(d.call("get"+noun, id, "", http.StatusOK).Body), d.doc.Components.Schemas[noun].Value
		for name, property := range schema.Properties {
			if !record.Get(name).Exists() && !property.Value.WriteOnly {
				t.Errorf("a real %s has no %s", noun, name)
			}
		}
		for _, field := range gjson.Get(in.API(http.MethodGet, "/collections/"+record.Get("collectionName").Str, "").Body, `fields.#(type=="select")#`).Array() {
			choices := schema.Properties[field.Get("name").Str].Value.Enum
			if values := field.Get("values").Array(); len(values) != len(choices) || slices.ContainsFunc(values, func(v gjson.Result) bool { return !slices.Contains(choices, v.Value()) }) {
				t.Errorf("%s describes %v as %v", noun, values, choices)
			}
		}
		d.call("delete"+noun, id, "", http.StatusNoContent)
		d.call("get"+noun, id, "", http.StatusNotFound)
	}

	var options []string
	for field := range reflect.TypeFor[preset.Options]().Fields() {
		options = append(options, strings.Split(field.Tag.Get("json"), ",")[0])
	}
	if listed := slices.Sorted(maps.Keys(d.doc.Components.Schemas["Options"].Value.Properties)); !slices.Equal(listed, slices.Sorted(slices.Values(options))) {
		t.Errorf("the options are %v, and described as %v", options, listed)
	}
	for name := range collectionAccess {
		if !strings.HasPrefix(name, "_") && d.doc.Paths.Value("/api/collections/"+name+"/records") == nil {
			t.Errorf("the collection %s is not described", name)
		}
	}
	for _, item := range d.doc.Paths.Map() {
		for _, operation := range item.Operations() {
			if !d.used[operation.OperationID] {
				t.Errorf("%s was not tried", operation.OperationID)
			}
		}
	}
}
