package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/semaphore"

	"onceover/hooks/access/limits"
	"onceover/hooks/store/record"
	"onceover/views"
)

const maxForm = 1 << 20

func formLimit(least Role) int64 {
	if least == Guest {
		return limits.GuestBody
	}
	return maxForm
}

// fewLargeFormsOfGuests returns the middleware that bounds the memory for forms whose session has ended.
// They are read in order to be kept, and anyone can send one.
func fewLargeFormsOfGuests() func(*core.RequestEvent) error {
	turns := semaphore.NewWeighted(2)
	return func(e *core.RequestEvent) error {
		size := e.Request.ContentLength
		if RoleOf(e) != Guest || size >= 0 && size <= limits.GuestBody {
			return e.Next()
		}
		if err := turns.Acquire(e.Request.Context(), 1); err != nil {
			return err
		}
		defer turns.Release(1)
		return e.Next()
	}
}

// readForm refuses a form that another site made the browser send, and parses the rest.
func readForm(crossSite *http.CrossOriginProtection) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		if err := crossSite.Check(e.Request); err != nil {
			return e.ForbiddenError("This form was sent from another site. Open the page here and send it again.", nil)
		}
		err := e.Request.ParseForm()
		if err == nil {
			err = e.Request.ParseMultipartForm(maxForm)
		}
		if errors.Is(err, apis.ErrRequestEntityTooLarge) {
			return apis.ErrRequestEntityTooLarge
		}
		if err != nil && !errors.Is(err, http.ErrNotMultipart) {
			return e.BadRequestError("The form could not be read: "+err.Error(), nil)
		}
		return e.Next()
	}
}

// RefusedForm returns the form as it was sent, with what is wrong with it.
func RefusedForm(e *core.RequestEvent, field, problem string) views.Form {
	return views.Form{Values: e.Request.PostForm, Field: field, Problem: problem}
}

// Save saves a record. When its rules refuse it, the form comes back with the reason.
func Save(e *core.RequestEvent, row *core.Record) (refused *views.Form, err error) {
	err = e.App.Save(row)
	if field, problem, ok := record.Problem(err); ok {
		return new(RefusedForm(e, field, problem)), nil
	}
	return nil, err
}

// Checked is a checkbox's value in a form.
func Checked(on bool) []string {
	if on {
		return []string{"1"}
	}
	return nil
}

// NewRecord returns a record that is not saved yet.
func NewRecord(e *core.RequestEvent, collection string) (*core.Record, error) {
	c, err := e.App.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return nil, err
	}
	return core.NewRecord(c), nil
}

// JoinList gives a list as a [List] field holds it.
func JoinList(list []string) string { return strings.Join(list, ", ") }
