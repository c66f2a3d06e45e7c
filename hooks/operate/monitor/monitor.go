package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/datafolder"
	"onceover/hooks/operate/jobs"
	"onceover/hooks/operate/replica"
	"onceover/hooks/operate/retention"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// newFolder is how long the status page warns that a disk may not last.
	newFolder = 7 * 24 * time.Hour
	// The report lists this many outages of this period.
	recentOutages = 20
	recentPeriod  = 30 * 24 * time.Hour
	// manyOutages bounds those that are read.
	manyOutages = 1000
)

// endOfTime is the end of the period read, so that it includes what was recorded before the clock was set back.
var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// Deps is the main node as the monitor sees it.
type Deps struct {
	Store     *store.Store
	Sources   *source.Set
	Committer *intake.Committer
	Summaries *summary.Service
	Forwarder *forward.Forwarder
	Relay     *relay.Service // nil without one
	Backups   *backup.Service
	Retention *retention.Service
	Integrity *datafolder.Integrity
	Jobs      *jobs.Service
	Replica   *replica.Replica // nil without one
	Mailer    *chat.Mailer

	DataDir    string
	WALDamaged bool // this start dropped commits
	Config     Config
	PublicURL  *url.URL // for the link in an alert; may be nil
}

// Service watches a main node. It is safe for concurrent use.
type Service struct {
	past   history
	deps   Deps
	alerts *alerts
}

// New returns the monitor, with the alerts that were open at the last stop.
func New(node Deps) (*Service, error) {
	alerts, err := loadAlerts(node.Store, node.Config, node.Mailer, node.PublicURL)
	if err != nil {
		return nil, fmt.Errorf("load the alerts: %w", err)
	}
	return &Service{deps: node, alerts: alerts}, nil
}

// Disk is the file system that holds the data folder, in bytes.
type Disk struct{ Free, Total uint64 }

// Low reports whether the disk is nearly full.
func (d Disk) Low() bool { return d.Free < d.reserve() }

func (d Disk) reserve() uint64 { return datafolder.Reserve(d.Total) }

func (d Deps) disk(ctx context.Context) (Disk, error) {
	usage, err := disk.UsageWithContext(ctx, d.DataDir)
	if err != nil {
		return Disk{}, fmt.Errorf("measure the disk: %w", err)
	}
	return Disk{Free: usage.Free, Total: usage.Total}, nil
}

// keptForChecked is the most free space that is reserved for sources with a secret. Open sources are refused below it.
const keptForChecked = 256e6

// DiskLow reports whether the disk was so full at the last look that open sources are refused.
func (s *Service) DiskLow() bool { return s.past.diskLow.Load() }

// Quiet reports whether the alert that a source has gone quiet is open.
func (s *Service) Quiet(sourceID string) bool {
	return slices.ContainsFunc(s.alerts.status().Open, func(a store.Alert) bool { return a.Key == "quiet:"+sourceID })
}

// HasChannel reports whether alerts are sent anywhere.
func (s *Service) HasChannel() bool { return s.alerts.status().Configured }

// OpenAlerts returns the titles of the alerts that are open, other than the daily digest's own.
func (s *Service) OpenAlerts() (titles []string) {
	for _, alert := range s.alerts.status().Open {
		if alert.Key != "digest" && !alert.Recovering {
			titles = append(titles, alert.Title)
		}
	}
	return titles
}

// Report is what the status page says about the inbox itself. It is for admins.
type Report struct {
	// Problem is why events cannot be stored, in a sentence, or empty.
	Problem string
	Advice  string        // what to do about it
	Damage  *sqlite.Fault // nil unless the file is corrupt
	Checked time.Time     // when a check last found none; zero during the first
	Disk    Disk
	Data    sqlite.Size
	Backups backup.Status

	FirstStart time.Time
	// NewFolder is set for a week from FirstStart. On a host without a lasting disk it never clears.
	NewFolder bool
	// Lost are the periods of the last 30 days whose events were taken away.
	Lost []store.Outage
	// Outages are the latest 20 others of those days, newest first.
	Outages     []store.Outage
	MoreOutages bool

	Alerts AlertStatus
	// Replica is nil without one.
	Replica *replica.Status
}

// Report returns the facts as they are now. With an error, it still holds those that could be read.
func (s *Service) Report(ctx context.Context) (Report, error) {
	d := s.deps
	now := d.Store.Clock.Now()
	r := Report{Damage: d.Store.Damage(), Checked: d.Integrity.Passed(),
		Backups: d.Backups.Status(ctx), Alerts: s.alerts.status()}
	r.Problem, r.Advice = s.refusing()
	var errs [4]error
	r.Disk, errs[0] = d.disk(ctx)
	r.Data, errs[1] = d.Store.Size(ctx)
	r.FirstStart, errs[2] = d.Store.FirstStart(ctx)
	var outages []store.Outage
	outages, errs[3] = d.Store.Outages(ctx, now.Add(-recentPeriod), endOfTime, manyOutages)
	for _, outage := range outages {
		switch {
		case outage.Lost():
			r.Lost = append(r.Lost, outage)
		case len(r.Outages) < recentOutages:
			r.Outages = append(r.Outages, outage)
		default:
			r.MoreOutages = true
		}
	}
	r.NewFolder = now.Sub(r.FirstStart) < newFolder && s.deps.Replica == nil
	if s.deps.Replica != nil {
		r.Replica = new(s.deps.Replica.Status())
	}
	return r, errors.Join(errs[:]...)
}

// Problem says in plain words why events cannot be stored, or not all of them,
// or "" when they can. It reads no database.
func (s *Service) Problem() string {
	problem, _ := s.refusing()
	if problem == "" && s.deps.Store.Damage() != nil {
		return "The database is damaged, so some events may not be stored or shown."
	}
	return problem
}

// refusing says why every sender gets 503, if they do.
func (s *Service) refusing() (problem, advice string) {
	cause := ""
	fault := s.deps.Store.Fault()
	var replicated replica.Status
	if s.deps.Replica != nil {
		replicated = s.deps.Replica.Status()
	}
	switch {
	case fault != nil:
		cause, advice = explain(fault.Kind)
	case replicated.Waits && replicated.Failure != nil:
		cause, advice = explainReplica(replicated.Failure)
	case !s.deps.Committer.Suspended():
		return "", ""
	case s.deps.Backups.Activity() == backup.Restoring:
		cause = "a backup is being restored"
	default:
		cause = "the inbox is stopping"
	}
	return "Events cannot be stored: " + cause + ".", advice
}
