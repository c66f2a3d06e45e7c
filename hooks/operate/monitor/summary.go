package monitor

import (
	"context"
	"errors"
	"time"

	"onceover/hooks/insight/model"
	"onceover/hooks/operate/jobs"
)

// Summary is the state of the inbox itself, as programs get it. It is for admins.
type Summary struct {
	Alerts      []alertSummary  `json:"alerts"`
	Jobs        []jobSummary    `json:"jobs"`
	DeadLetters int             `json:"dead_letters"`
	Summaries   modelSummary    `json:"summaries"`
	DiskFree    uint64          `json:"disk_free_bytes"`
	Database    int64           `json:"database_bytes"`
	LastBackup  time.Time       `json:"last_backup_at,omitzero"`
	Replica     *replicaSummary `json:"replica,omitempty"`
	Relay       string          `json:"relay,omitempty"`
}

type alertSummary struct {
	Title  string    `json:"title"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
}

type jobSummary struct {
	Name        string       `json:"name"`
	Trouble     jobs.Trouble `json:"trouble,omitempty"`
	Lag         float64      `json:"lag_seconds"`
	LastSuccess time.Time    `json:"last_success_at,omitzero"`
	LastError   time.Time    `json:"last_error_at,omitzero"`
	Error       string       `json:"last_error,omitempty"`
}

type modelSummary struct {
	State   model.State `json:"state"`
	Waiting int64       `json:"waiting"`
	Note    string      `json:"note"`
}

type replicaSummary struct {
	Failing bool      `json:"failing"`
	Lag     float64   `json:"lag_seconds"`
	Checked time.Time `json:"checked_at,omitzero"`
}

// Summary returns the facts as they are now. With an error, it still holds those that could be read.
func (s *Service) Summary(ctx context.Context) (*Summary, error) {
	report, reportErr := s.Report(ctx)
	health, healthErr := s.deps.Jobs.Health(ctx)
	r, readErr := s.deps.read(ctx)
	out := &Summary{Alerts: []alertSummary{}, DeadLetters: len(r.deadLetters), DiskFree: report.Disk.Free,
		Summaries: modelSummary{r.model.State, r.model.Backlog, r.model.Sentence(time.UTC)},
		Database:  report.Data.File, LastBackup: report.Backups.Last.At.UTC()}
	for _, alert := range report.Alerts.Open {
		out.Alerts = append(out.Alerts, alertSummary{alert.Title, alert.Detail, alert.Since.UTC()})
	}
	for _, job := range health {
		out.Jobs = append(out.Jobs,
			jobSummary{job.Name, job.Trouble, job.Lag.Seconds(), job.LastSuccess.UTC(), job.LastError.UTC(), job.Error})
	}
	if replica := report.Replica; replica != nil {
		out.Replica = &replicaSummary{replica.Failure != nil, replica.Lag.Seconds(), replica.Checked.UTC()}
	}
	if s.deps.Relay != nil {
		out.Relay = s.deps.Relay.Status().Sentence
	}
	return out, errors.Join(reportErr, healthErr, readErr)
}
