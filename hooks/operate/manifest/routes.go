package manifest

import (
	"encoding/json"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/store"
)

// Path is the route of both commands.
const Path = "/configuration"

type document struct {
	YAML string `json:"yaml"`
}

type request struct {
	document
	Variables variables `json:"variables"`
	DryRun    bool      `json:"dry_run"`
	Prune     bool      `json:"prune"`
}

// Routes answers the commands.
type Routes struct {
	// FixedToken says that a variable of the server sets the default source's secret.
	FixedToken bool
}

func (r Routes) open(e *core.RequestEvent) (*inventory, error) {
	if !token.Administers(e) {
		return nil, e.ForbiddenError("The configuration needs a token made with --scope admin.", nil)
	}
	e.Response.Header().Set("Cache-Control", "no-store")
	return newInventory(e.App, store.ScopeOf(e.Request.Context()), r.FixedToken), nil
}

// Export answers a GET.
func (r Routes) Export(e *core.RequestEvent) error {
	in, err := r.open(e)
	if err != nil {
		return err
	}
	text, err := in.export()
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, document{string(text)})
}

// Apply answers a POST: 200 with the changes, or 422 with the file's problems.
func (r Routes) Apply(e *core.RequestEvent) error {
	in, err := r.open(e)
	if err != nil {
		return err
	}
	var asked request
	decoder := json.NewDecoder(http.MaxBytesReader(e.Response, e.Request.Body, 8*maxBytes))
	decoder.DisallowUnknownFields() // a mistyped dry_run must not apply the file
	if err := decoder.Decode(&asked); err != nil {
		return e.BadRequestError("The body must be JSON with yaml, and any of variables, dry_run and prune: "+err.Error(), nil)
	}
	var result outcome
	if f, failure := parse([]byte(asked.YAML)); failure != nil {
		result.Problems = []problem{*failure}
	} else if result, err = apply(in, f, asked); err != nil {
		return err
	}
	if len(result.Problems) > 0 {
		return e.JSON(http.StatusUnprocessableEntity, result)
	}
	return e.JSON(http.StatusOK, result)
}
