package catchup_test

import (
	"net/url"
	"strings"
	"testing"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/store/record"
)

func TestKeysAndOptionsThatCouldNotWorkAreRefused(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		type bad struct {
			options, others fields
			why             string
		}
		cases := append(map[string][]bad{
			"github": {
				{fields{"repository": "acme"}, nil, "owner/name"},
				{fields{"repository": "acme/.."}, nil, "owner/name"},
				{fields{"repository": "acme/site?x=1"}, nil, "owner/name"},
				{fields{"organization": "acme"}, nil, "not both"},
			},
			"stripe": {
				{nil, fields{"api_key": "whsec_abc"}, "restricted key"},
				{fields{"repository": "acme/site"}, nil, "takes no repository"},
			},
			"paddle": {{nil, fields{"api_key": "pdl_ntfset_abc"}, "paste an API key"}},
		}[in.Preset],
			bad{nil, fields{"api_key": "two\nlines"}, "odd character"},
			bad{nil, fields{"preset": "generic"}, "only for GitHub, Paddle and Stripe"},
			bad{fields{"endpoint": "https://inbox.example.com/webhook"}, nil, "not its URL"},
			bad{fields{"endpoint": 3.8e18}, nil, "in quotes"},
			bad{fields{"endpont": "1"}, nil, "endpont"},
			bad{fields{"api_url": "http://api.example.com"}, fields{"api_key": "new"}, "Only a private host"},
			bad{fields{"api_url": "https://me:pw@api.example.com"}, fields{"api_key": "new"}, "no password"},
			bad{fields{"api_url": "https://api.example.com"}, nil, "Give it again"},
			bad{fields{"api_url": "https://api.example.com"}, fields{"api_key": record.Hidden}, "Give it again"},
			bad{fields{"api_url": ""}, nil, "Give it again"},
		)
		before := in.source().Source
		for _, c := range cases {
			_, message, _ := record.Problem(in.saveOptions(c.options, c.others))
			if after := in.source().Source; !strings.Contains(message, c.why) || after.Options != before.Options || after.APIKey != before.APIKey {
				in.t.Errorf("%v %v: got %q", c.options, c.others, message)
			}
		}
	})
}

func TestAKeyAndOptionsAreTakenAsPeoplePasteThem(t *testing.T) {
	in := newInbox(t, "github")
	want, key := in.source().Options.CatchUp, in.Account().Key
	for _, repository := range []string{" acme/site\n", "https://github.com/acme/site/", "github.com/acme/site.git"} {
		in.Must(in.saveOptions(fields{"repository": repository, "api_url": in.URL + "/ "}, fields{"api_key": " Bearer " + key + "\r\n"}))
		if got := in.source(); got.Options.CatchUp != want || got.APIKey != key {
			t.Errorf("%q became %+v", repository, got.Options.CatchUp)
		}
	}
}

func TestConnectingSavesOnlyAKeyThatWorksAndFindsTheEndpoint(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		options, right := in.source().Options.CatchUp, in.Account()
		seenAt, _ := url.Parse(in.service.Address)
		connect := func(key string, options preset.CatchUp) (catchup.Connection, string) {
			defer in.reload()
			tried, err := in.service.Connect(in.t.Context(), in.App, in.source(), key, options, seenAt)
			_, problem, _ := record.Problem(err)
			return tried, problem
		}
		moved := options
		moved.APIURL = stranger(in.t)
		if _, problem := connect("", moved); !strings.Contains(problem, "Give it again") {
			in.t.Errorf("a new URL without the key: %q", problem)
		}
		in.Must(catchup.Disconnect(in.t.Context(), in.App, in.id))
		if _, problem := connect("wrong-5ecret", options); !strings.Contains(problem, "401") || strings.Contains(problem, "5ecret") || in.source().APIKey != "" {
			in.t.Errorf("a wrong key: %q", problem)
		}

		// Only the address in the admin's browser tells the inbox from its twin.
		in.service.Address = "http://0.0.0.0:8090"
		in.Change(func(a *account) { a.OtherURLs = []string{"https://staging.example.com/webhook/" + in.Preset} })
		tried, problem := connect(right.Key, options)
		if problem != "" || tried.Endpoint.ID != right.EndpointID || in.source().APIKey != right.Key {
			in.t.Fatalf("%+v %q", tried, problem)
		}
		in.work()
		in.expectComplete(0)
	})
}
