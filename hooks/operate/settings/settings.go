// Package settings joins the variables with what the settings page saved. A
// setting goes by its variable's name, and the variable wins.
package settings

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"

	"onceover/hooks/insight/model"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

// The settings that other packages name.
const (
	Model     = "ONCEOVER_MODEL"
	Endpoint  = "OPENAI_BASE_URL"
	Key       = "OPENAI_API_KEY"
	AlertURL  = "ONCEOVER_ALERT_URL"
	Retention = "ONCEOVER_RETENTION_DAYS"

	// keyEndpoint is the one endpoint to which the saved key may be sent.
	keyEndpoint = "endpoint of the key"
)

// Values are the settings that can change while Onceover runs.
type Values struct {
	Model         model.Config
	Alerts        monitor.Config
	RetentionDays int `env:"ONCEOVER_RETENTION_DAYS"`
}

// Check returns an error that begins with the variable at fault.
func (v Values) Check() error {
	if v.RetentionDays < 0 || v.RetentionDays > 36500 {
		return errors.New("ONCEOVER_RETENTION_DAYS must be from 1 to 36500, or 0 to keep everything")
	}
	return errors.Join(v.Model.Check(), v.Alerts.Check())
}

// Resolve returns the settings that variables and saved values come to, unchecked. A key goes only
// to the endpoint for which it was given, so that whoever may change the endpoint cannot collect it.
func Resolve(variables map[string]string, saved []store.Setting) (Values, error) {
	merged := map[string]string{}
	for _, setting := range saved {
		merged[setting.Name] = setting.Value
	}
	savedKey, savedFor := merged[Key], merged[keyEndpoint]
	for name, value := range variables {
		if value != "" {
			merged[name] = value
		}
	}
	v, err := Parse[Values](merged)
	if endpoint := v.Model.Endpoint(); variables[Key] == "" || endpoint != ownEndpoint(variables) {
		v.Model.APIKey = ""
		if endpoint == savedFor {
			v.Model.APIKey = savedKey
		}
	}
	return v, err
}

// ownEndpoint is the endpoint that the variables give by themselves.
func ownEndpoint(variables map[string]string) string {
	config, _ := Parse[model.Config](map[string]string{Endpoint: variables[Endpoint]}) // any text is a string
	return config.Endpoint()
}

// Service holds the settings in force. It is safe for concurrent use.
type Service struct {
	// Apply is called with new settings once they are saved. Set it before the first Save.
	Apply func(Values) error

	store     *store.Store
	variables map[string]string

	mu      sync.Mutex
	saved   map[string]string
	current Values
	problem string
}

// Load reads what is saved. The variables must be checked. A saved part that does not
// fit them is left out and reported, so that it cannot keep senders waiting.
func Load(s *store.Store, variables map[string]string) (*Service, error) {
	list, err := s.Settings(context.Background())
	if err != nil && !sqlite.IsDamage(err) {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	service := &Service{store: s, variables: variables, saved: map[string]string{}}
	for _, setting := range list {
		service.saved[setting.Name] = setting.Value
	}
	plain, _ := Resolve(variables, nil)
	v, err := Resolve(variables, list)
	if err != nil {
		v = plain
	}
	if bad := v.Model.Check(); bad != nil {
		v.Model, err = plain.Model, bad
	}
	if bad := v.Alerts.Check(); bad != nil {
		v.Alerts, err = plain.Alerts, bad
	}
	service.current = v
	if err != nil {
		service.problem = err.Error()
		slog.Error("saved settings are left out, since they do not fit the variables", "error", err)
	}
	return service, nil
}

// Values returns the settings in force.
func (s *Service) Values() Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Problem says why saved settings were left out, or is empty.
func (s *Service) Problem() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.problem
}

// Fixed reports whether a variable decides a setting. The variable's key counts only while its own endpoint is in use.
func (s *Service) Fixed(name string) bool {
	return s.variables[name] != "" && (name != Key || s.Values().Model.Endpoint() == ownEndpoint(s.variables))
}

// Invalid is a change that is refused. Its message begins with the setting's name.
type Invalid struct{ Name, Message string }

func (e Invalid) Error() string { return e.Message }

// Draft returns the settings that changes would give, or [Invalid]. A setting that is not among them stays as it is.
func (s *Service) Draft(changes []store.Setting) (Values, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, _, err := s.draft(changes)
	return v, err
}

func (s *Service) draft(changes []store.Setting) (Values, map[string]string, error) {
	saved, keyGiven := maps.Clone(s.saved), false
	for _, change := range changes {
		if s.variables[change.Name] == "" || change.Name == Key {
			saved[change.Name], keyGiven = change.Value, keyGiven || change.Name == Key
		}
	}
	v, err := Resolve(s.variables, listOf(saved))
	if keyGiven {
		saved[keyEndpoint] = v.Model.Endpoint()
		v, err = Resolve(s.variables, listOf(saved))
	}
	if err == nil {
		err = v.Check()
	}
	if err == nil && !keyGiven && v.Model.APIKey == "" && s.current.Model.APIKey != "" {
		err = errors.New(Key + " must be given again, because the endpoint has changed. If the new one needs no key, tick the box below it")
	}
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n")
		name, _, _ := strings.Cut(message, " ")
		return v, nil, Invalid{name, message}
	}
	return v, saved, nil
}

func listOf(saved map[string]string) (list []store.Setting) {
	for name, value := range saved {
		list = append(list, store.Setting{Name: name, Value: value})
	}
	return list
}

// Save checks changes, stores them and puts them in force. It may return [Invalid].
func (s *Service) Save(changes []store.Setting) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, saved, err := s.draft(changes)
	if err != nil {
		return err
	}
	if err := s.store.SaveSettings(listOf(saved)); err != nil {
		return fmt.Errorf("save the settings: %w", err)
	}
	s.saved, s.current, s.problem = saved, v, ""
	return s.Apply(v)
}
