package uptime

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"onceover/hooks/store/storetest"
)

func TestAStartOnADiskThatTakesNoWritesGoesOnAndRecovers(t *testing.T) {
	t.Parallel()
	f := storetest.New(t)
	readOnly := func(value string) {
		_, err := f.App.NonconcurrentDB().NewQuery(`PRAGMA query_only = ` + value).Execute()
		f.Must(err)
	}
	readOnly("ON")
	uptime, err := Start(f.Store)
	f.Must(err)
	_, err = uptime.step(t.Context())
	f.Must(err)
	f.ExpectRows(0, `uptime`)

	readOnly("OFF")
	_, err = uptime.step(t.Context())
	f.Must(err)
	f.ExpectRows(1, `uptime`)
	if fault := f.Fault(); fault != nil {
		t.Errorf("the fault stays: %+v", fault)
	}
}

func TestOutagesAreTrueWhateverTheClockDoes(t *testing.T) {
	t.Parallel()
	// Each step is followed by a minute of heartbeats.
	type step struct{ clock, paused, killed time.Duration }
	forward, back, killed := step{clock: 2 * time.Hour}, step{clock: -2 * time.Hour}, step{killed: 10 * time.Minute}
	for name, c := range map[string]struct {
		steps []step
		want  []string // the cause and length of each outage
	}{
		"forward and back":        {steps: []step{forward, back}},
		"back and forward":        {steps: []step{back, forward}},
		"twice over":              {steps: []step{forward, back, forward, back}},
		"a kill afterwards":       {[]step{forward, back, killed}, []string{"kill 10m0s"}},
		"a kill in between":       {[]step{forward, killed, back}, []string{"kill 10m0s"}},
		"a kill after a step":     {[]step{back, killed}, []string{"kill 10m0s"}},
		"corrected while down":    {[]step{forward, {clock: -2 * time.Hour, killed: 10 * time.Minute}}, []string{"kill 10m0s"}},
		"set back while down":     {[]step{{clock: -2 * time.Hour, killed: 10 * time.Minute}}, []string{"kill unmeasured"}},
		"a host that slept":       {[]step{forward}, []string{"clock 2h0m0s"}},
		"a process that's paused": {[]step{{paused: time.Hour}}, []string{"kill 1h0m0s"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := storetest.New(t)
			uptime, err := Start(f.Store)
			f.Must(err)
			for _, step := range append([]step{{}}, c.steps...) {
				f.Clock.Set(f.Clock.Now().Add(step.clock))
				f.Clock.Advance(step.paused + step.killed)
				if step.killed > 0 {
					uptime, err = Start(f.Store)
					f.Must(err)
				}
				for range 2 {
					f.Must(uptime.record())
					f.Clock.Advance(30 * time.Second)
				}
				f.Must(uptime.record())
			}
			outages, err := f.Outages(t.Context(), time.Time{}, f.Clock.Now(), 10)
			f.Must(err)
			var got []string
			for _, o := range outages {
				length := fmt.Sprint(o.To.Sub(o.From).Round(time.Minute))
				if o.Unmeasured {
					length = "unmeasured"
				}
				got = append(got, cmp.Or(string(o.Cause), "kill")+" "+length)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
