package monitor

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"onceover/hooks/operate/jobs"
	"onceover/hooks/store"
)

// checkJob leaves a failure to another alert if that has the cause, such as a full disk, which fails every job.
func checkJob(job jobs.Health, explained bool) finding {
	f := finding{key: "job:" + job.Name, cause: string(job.Trouble), calm: storageCalm,
		bad: job.Trouble != "" && !explained, good: job.Trouble == "" && job.Failing == 0,
		title: fmt.Sprintf("The background job “%s” is failing.", job.Name), detail: "Its work waits. " + SeeStatus}
	switch job.Trouble {
	case jobs.Stuck:
		f.title = fmt.Sprintf("The background job “%s” is stuck.", job.Name)
		f.detail = fmt.Sprintf("One step has taken %s. Restart Onceover, which loses nothing.", span(job.Running))
	case jobs.Behind:
		f.title = fmt.Sprintf("The background job “%s” is behind.", job.Name)
		f.detail = fmt.Sprintf("Its oldest work has waited %s.", span(job.Lag))
	}
	return f
}

func checkDeadLetters(list []store.DeadLetter) finding {
	events := map[int64]bool{}
	for _, letter := range list {
		events[letter.Seq] = true
	}
	return finding{key: "dead letters", bad: len(list) > 0, good: len(list) == 0,
		title:  "Background work has passed over some events.",
		detail: fmt.Sprintf("They are stored, and the status page has a Retry for each. Events so far: %d.", len(events))}
}

func (s samples) jobs(list []jobs.Health, dead []store.DeadLetter) {
	passedOver := map[string]float64{}
	for _, letter := range dead {
		passedOver[letter.Job]++
	}
	for _, job := range list {
		of := s.with(prometheus.Labels{"name": job.Name}) // Prometheus has its own label job
		of.gauge("job_last_success_timestamp_seconds", "When a step last worked; 0 for never.", timestamp(job.LastSuccess))
		of.gauge("job_last_error_timestamp_seconds", "When a step last failed; 0 for never.", timestamp(job.LastError))
		of.counter("job_errors_total", "Steps that failed since the start.", job.Errors)
		of.gauge("job_lag_seconds", "How long the job's oldest work has waited.", job.Lag.Seconds())
		of.gauge("job_troubled", "1 while the job is failing, stuck or far behind.", oneIf(job.Trouble != ""))
		of.gauge("job_dead_letters", "Events that the job has passed over.", passedOver[job.Name])
	}
}
