package monitor

import (
	"errors"
	"time"

	"onceover/hooks/operate/replica"
	"onceover/hooks/platform/bucket"
)

// replicaFor is how long the bucket must fail before that is an alert, unless senders are refused for it.
const replicaFor = 10 * time.Second

// explainReplica words why the replica cannot be written. Anyone may read the cause, so it names no host.
func explainReplica(failure error) (cause, advice string) {
	switch {
	case errors.Is(failure, bucket.ErrUnavailable):
		return "the replica's bucket does not answer", "Intake resumes by itself when it does."
	case errors.Is(failure, bucket.ErrRefused):
		return "the replica's bucket refuses Onceover", "Check its keys, their permissions and the account's limits."
	case errors.Is(failure, replica.ErrDeposed):
		return "another instance has taken over", "This one is starting over as its standby."
	}
	return "the replica cannot be written", SeeStatus
}

// replicaCheck remembers since when the bucket has failed: one lost answer is no trouble.
type replicaCheck struct{ lastGood time.Duration }

func (c *replicaCheck) check(status replica.Status, now time.Duration) []finding {
	if status.Failure == nil {
		c.lastGood = now
	}
	writing := finding{key: "replica", title: "The replica cannot be written.", calm: storageCalm,
		bad:  now-c.lastGood >= replicaFor || status.Failure != nil && status.Lag >= 2*time.Second && status.Waits,
		good: status.Failure == nil}
	if status.Failure != nil {
		cause, advice := explainReplica(status.Failure)
		writing.cause, writing.detail = cause, "Senders get 503 because "+cause+". "+advice
		if !status.Waits {
			writing.detail = "Events are only on this disk, and forwards wait, because " + cause + "."
		}
	}
	return []finding{writing, {key: "replica check", title: "The replica's trial restore failed.", detail: SeeStatus,
		bad: status.CheckFailure != nil, good: status.CheckFailure == nil}}
}

func (s samples) replica(status replica.Status) {
	s.gauge("replica_failing", "1 while the replica cannot be written.", oneIf(status.Failure != nil))
	s.gauge("replica_lag_seconds", "How long a change has waited for the bucket.", status.Lag.Seconds())
	s.gauge("replica_checked_timestamp_seconds", "When a trial restore last worked; 0 for never.",
		timestamp(status.Checked))
}
