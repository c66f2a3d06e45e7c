package events

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/operate/erasure"
	view "onceover/views/events"
)

// findPerson takes the id of a customer's page, or else an address. The page's form has a problem unless it found one.
func (p *Pages) findPerson(e *core.RequestEvent) (page view.PersonalDataPage, err error) {
	ctx := e.Request.Context()
	page.Customer = strings.ToLower(e.Request.FormValue("customer"))
	page.Form.Values = e.Request.Form
	// Asked first: an index that catches up meanwhile must not hide that it was behind.
	if page.Indexing, err = p.Store.IndexBehind(ctx); err != nil {
		return page, err
	}
	if name := e.Request.FormValue("person"); page.Customer != "" {
		customer, unknown := p.Stories.CustomerByID(ctx, page.Customer)
		if unknown != nil {
			return page, unknown
		}
		page.Found, err = p.Erasure.Customer(ctx, customer)
	} else if name != "" {
		page.Found, err = p.Erasure.Person(ctx, name)
	}
	if refusal, refused := errors.AsType[erasure.Refusal](err); refused {
		page.Found, page.Form.Field, page.Form.Problem = erasure.Found{}, "person", refusal.Error()
		return page, nil
	}
	page.SourceTitle = p.sourceTitle
	return page, err
}

func (p *Pages) personalData(e *core.RequestEvent) error {
	page, err := p.findPerson(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.PersonalData(page))
}

// onChosen acts on the events that were ticked, and so on none that the page did not show.
func (p *Pages) onChosen(e *core.RequestEvent, act func(erasure.Found) error) error {
	page, err := p.findPerson(e)
	if err != nil {
		return err
	}
	if page.Name == "" {
		return p.Refuse(e, view.PersonalData(page))
	}
	return act(page.Choose(func(item erasure.Item) bool { return slices.Contains(e.Request.PostForm["event"], item.ID) }))
}

func (p *Pages) exportPerson(e *core.RequestEvent) error {
	return p.onChosen(e, func(found erasure.Found) error {
		archive, err := p.Erasure.Export(e.Request.Context(), found)
		if err != nil {
			return err
		}
		defer archive.Close()
		e.Response.Header().Set("Content-Disposition", `attachment; filename="personal-data.zip"`)
		return e.Stream(http.StatusOK, "application/zip", archive)
	})
}

func (p *Pages) erasePerson(e *core.RequestEvent) error {
	if e.Request.PostFormValue("sure") == "" {
		return e.BadRequestError("Nothing was erased. Go back, and tick the box that says that this cannot be undone.", nil)
	}
	return p.onChosen(e, func(found erasure.Found) error {
		receipt, err := p.Erasure.Erase(e.Request.Context(), found)
		if err != nil {
			return err
		}
		return p.ShowOnce(e, "/personal-data", view.Receipt(receipt))
	})
}
