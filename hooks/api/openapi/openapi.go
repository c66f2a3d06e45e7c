// Package openapi serves the description of intake, the stream and the collections.
package openapi

import (
	_ "embed"
	"fmt"
	"net/http"
	"net/url"

	"github.com/pocketbase/pocketbase/core"
	"go.yaml.in/yaml/v4"

	"onceover/hooks/event/inbound"
)

// Path is its route. Anyone may read it, since it tells nothing of one inbox but its address.
const Path = "/openapi.json"

//go:embed openapi.yaml
var description []byte

// Handler answers with the description, in which the server is this inbox.
func Handler(publicURL *url.URL) (func(*core.RequestEvent) error, error) {
	var parsed document
	if err := yaml.Unmarshal(description, &parsed); err != nil {
		return nil, fmt.Errorf("read the OpenAPI description: %w", err)
	}
	return func(e *core.RequestEvent) error {
		address, answer := inbound.BaseURL(publicURL, e.Request), parsed
		answer.Servers = []server{{address.String()}}
		return e.JSON(http.StatusOK, answer)
	}, nil
}

// document passes on all but its servers unread.
type document struct {
	OpenAPI    string   `json:"openapi"`
	Info       any      `json:"info"`
	Servers    []server `json:"servers"`
	Security   any      `json:"security"`
	Tags       any      `json:"tags"`
	Paths      any      `json:"paths"`
	Components any      `json:"components"`
}

type server struct {
	URL string `json:"url"`
}
