package v1

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// action is the body of a POST that changes something.
type action interface{ isDryRun() bool }

// dry is part of every action that can be only counted.
type dry struct {
	DryRun bool `json:"dry_run"`
}

func (d dry) isDryRun() bool { return d.DryRun }

// counted is the answer of an action that has nothing else to say.
type counted struct {
	Count int64 `json:"count"`
}

// acts returns the handler of an action. Requests of one account with one Idempotency-Key act once, also across a
// restart, and all get the first one's answer. A dry run or an error uses up no key.
func acts[R action, A any](a *API, act func(*core.RequestEvent, R) (A, error)) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		request, err := readJSON[R](e)
		if err != nil {
			return err
		}
		run := func() ([]byte, error) {
			answer, err := act(e, request)
			if err != nil {
				return nil, err
			}
			return json.Marshal(answer)
		}
		var answer []byte
		if key := strings.Trim(e.Request.Header.Get("Idempotency-Key"), `"`); key == "" || request.isDryRun() {
			answer, err = run()
		} else {
			asked, _ := json.Marshal(request) // it has just been decoded
			answer, err = a.once(e, key, asked, run)
		}
		if err != nil {
			return err
		}
		return e.Blob(http.StatusOK, "application/json", answer)
	}
}

func (a *API) once(e *core.RequestEvent, key string, asked []byte, run func() ([]byte, error)) ([]byte, error) {
	// The key is hashed with the request too, so that nobody can try addresses against what is stored.
	id := sha256.Sum256(fmt.Appendln(nil, e.Auth.Id, key))
	request := sha256.Sum256(fmt.Appendln(nil, key, e.Request.URL.Path, string(asked)))
	e.Request = e.Request.WithContext(context.WithoutCancel(e.Request.Context())) // its client may ask again
	answer, err, _ := a.acting.Do(string(id[:])+string(request[:]), func() (any, error) {
		switch earlier, err := a.Store.ClaimAnswer(id[:], request[:]); {
		case err != nil:
			return nil, err
		case earlier == nil:
			answer, err := run()
			return answer, errors.Join(err, a.Store.SaveAnswer(id[:], string(answer)))
		case !bytes.Equal(earlier.Request, request[:]):
			return nil, e.Error(http.StatusConflict, "This Idempotency-Key was used for another request.", nil)
		case earlier.Answer == "":
			return nil, e.Error(http.StatusConflict, "The inbox stopped during the first request with this Idempotency-Key. See what that did, and then use a new key.", nil)
		default:
			return []byte(earlier.Answer), nil
		}
	})
	text, _ := answer.([]byte)
	return text, err
}
