package web

import (
	"net/http"
	"net/url"
	"reflect"
	"testing"

	"github.com/pocketbase/pocketbase/core"
)

func TestAFormIsReadAsPeopleFillItIn(t *testing.T) {
	t.Parallel()
	type form struct {
		Name     string   `form:"name"`
		Password Verbatim `form:"password"`
		On       bool     `form:"on"`
		Off      bool     `form:"off"`
		Days     Number   `form:"days"`
		Empty    Number   `form:"empty"`
		Words    Number   `form:"words"`
		Types    List     `form:"types"`
		Sources  []string `form:"sources"`
	}
	e := &core.RequestEvent{}
	e.Request = &http.Request{PostForm: url.Values{
		"name": {" Shop, Inc.\r\n"}, "password": {" a b "}, "on": {"1"}, "days": {" 7 "}, "empty": {""}, "words": {"ten"},
		"types": {"a.paid, b.*\r\n,c"}, "sources": {"x", "y"}, "once": {"not a field"},
	}}
	got, err := Fields[form](e)
	want := form{Name: "Shop, Inc.", Password: " a b ", On: true, Days: 7, Words: -1,
		Types: List{[]string{"a.paid", "b.*", "c"}}, Sources: []string{"x", "y"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
