// Package settings joins the variables with what the settings page or a file saved. A setting goes by its
// variable's name. The variable wins over the server's file, and that over the page.
package settings

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"onceover/hooks/insight/model"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/variable"
	"onceover/hooks/store"
)

// Values are the settings that can change while Onceover runs.
type Values struct {
	Model         model.Config
	Alerts        monitor.Config
	RetentionDays int `env:"ONCEOVER_RETENTION_DAYS"`
}

// Check returns a [variable.Error] for a value that is out of bounds.
func (v Values) Check() error {
	if v.RetentionDays < 0 || v.RetentionDays > 36500 {
		return variable.Invalid(Retention, "must be from 1 to 36500, or 0 to keep everything")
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
	byFile    []string

	saving sync.Mutex // held for a whole save, and taken before mu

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
		v.Model = plain.Model
		err = bad
	}
	if bad := v.Alerts.Check(); bad != nil {
		v.Alerts = plain.Alerts
		err = bad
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

// Fixed reports whether the page cannot change a setting.
func (s *Service) Fixed(name string) bool { return s.ByVariable(name) || s.ByFile(name) }

// ByVariable reports whether a variable decides a setting. Its key counts only while its own endpoint is in use.
func (s *Service) ByVariable(name string) bool {
	return s.variables[name] != "" && (name != Key || s.Values().Model.Endpoint() == ownEndpoint(s.variables))
}
