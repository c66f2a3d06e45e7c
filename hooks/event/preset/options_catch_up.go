package preset

import (
	"encoding/json"
	"errors"
	"strconv"
)

// CatchUp says where in its sender's API a source's events are listed. Package catchup checks and uses it.
type CatchUp struct {
	// Repository, as owner/name, or Organization is where a GitHub webhook belongs.
	Repository   string `json:"repository,omitempty"`
	Organization string `json:"organization,omitempty"`
	// Endpoint is the sender's id of the webhook. When it is empty, the webhook is found by its URL.
	Endpoint EndpointID `json:"endpoint,omitempty"`
	// APIURL replaces the address of the sender's API.
	APIURL string `json:"api_url,omitempty"`
}

// EndpointID is text, and can be given as a number, since GitHub shows it as one.
type EndpointID string

// UnmarshalJSON refuses a number that is long enough to have been rounded on its way here.
func (id *EndpointID) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseUint(string(data), 10, 53); err == nil {
		*id = EndpointID(data)
		return nil
	}
	if json.Unmarshal(data, (*string)(id)) != nil {
		return errors.New("write the endpoint's id in quotes")
	}
	return nil
}
