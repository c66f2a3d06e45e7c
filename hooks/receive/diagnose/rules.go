package diagnose

import (
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/store"
)

// How many of a source's latest events are read to judge its rules, and to find twins.
const (
	JudgedEvents   = 20
	ComparedEvents = 200
)

// Fit is how well a custom source's rules fit what its sender sends.
type Fit int

// The fits. Only Fits lets a source be Receiving.
const (
	Fits        Fit = iota
	IDMisses        // the id's header or path found nothing in a recent event
	BatchMisses     // the batch path found no list in any recent request
	Unproven        // the last event did not fit, and none has come since the source was changed
)

// FitOf judges the rules by a source's recent events, newest first. changed is when its settings were last saved.
func FitOf(o preset.Options, changed time.Time, recent []store.Recent) Fit {
	var since, withoutID, inBatch int
	for _, e := range recent {
		if since > 0 && e.StoredAt().Before(changed) {
			break
		}
		since++
		if e.Flag == preset.FlagNoID {
			withoutID++
		}
		if e.InBatch {
			inBatch++
		}
	}
	// A sender may post a lone event without its list, so one batch shows that the path is right.
	batchMisses := o.BatchPath != "" && since > 0 && inBatch == 0
	switch {
	case !batchMisses && withoutID == 0:
		return Fits
	case recent[0].StoredAt().Before(changed):
		return Unproven
	case batchMisses:
		return BatchMisses // which also makes the id's paths miss
	}
	return IDMisses
}

// Twins are events with the type and body of an earlier one, under another id.
type Twins struct {
	Count int64
	// Later and Earlier are the newest such pair.
	Later, Earlier store.Recent
}

// TwinsAmong looks among a source's recent events, newest first. A repeat that
// counts as new because of the source's window is no twin: its id is the same.
func TwinsAmong(recent []store.Recent) (twins Twins) {
	type content struct {
		fingerprint int64
		eventType   string
	}
	next := map[content]store.Recent{}
	for _, e := range recent {
		key := content{e.Fingerprint, e.Type}
		if later, seen := next[key]; seen && e.Size > 0 && store.SenderID(later.EventID) != store.SenderID(e.EventID) {
			twins.Count++
			if twins.Count == 1 {
				twins.Later, twins.Earlier = later, e
			}
		}
		next[key] = e
	}
	return twins
}
