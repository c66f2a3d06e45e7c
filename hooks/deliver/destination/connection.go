package destination

import (
	"context"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/store/record"
)

// normaliseStatuses takes a list, a number or one text with commas, and stores a list of numbers.
func normaliseStatuses(destination *core.Record) error {
	unquote := strings.NewReplacer("[", " ", "]", " ", `"`, " ", "null", " ")
	statuses, err := kind.ParseStatuses(unquote.Replace(destination.GetString("accept_statuses")))
	if err != nil {
		return record.Invalid("accept_statuses", "The statuses that count as delivered "+err.Error()+".")
	}
	destination.Set("accept_statuses", statuses)
	return nil
}

// StatusesOf returns the further statuses that count as delivered.
func StatusesOf(destination *core.Record) (statuses []int) {
	_ = destination.UnmarshalJSONField("accept_statuses", &statuses) // none, unless they are a list of numbers
	return statuses
}

func normaliseCA(destination *core.Record) error {
	ca, err := httpclient.NormaliseCA(destination.GetString("ca"))
	if err != nil {
		return record.Invalid("ca", "The certificate to trust "+err.Error()+".")
	}
	destination.Set("ca", ca)
	return nil
}

// AcceptStatus has one more status count as delivered.
func AcceptStatus(ctx context.Context, app core.App, id string, status int) error {
	destination, err := app.FindRecordById("destinations", id)
	if err != nil {
		return err
	}
	destination.Set("accept_statuses", slices.Concat(StatusesOf(destination), []int{status}))
	return app.SaveWithContext(context.WithoutCancel(ctx), destination)
}
