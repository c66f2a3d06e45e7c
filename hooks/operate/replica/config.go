package replica

import (
	"errors"
	"fmt"
	"time"

	"onceover/hooks/platform/bucket"
)

// Config is what the operator chooses. With no URL there is no replica.
type Config struct {
	URL string `env:"ONCEOVER_REPLICA_URL"`
	// Wait makes a sender's answer wait for the bucket.
	Wait bool `env:"ONCEOVER_REPLICA_WAIT" envDefault:"true"`
	// Lease is how long a holder may be silent before another takes over. It is renewed three times in that time.
	Lease time.Duration `env:"ONCEOVER_REPLICA_LEASE" envDefault:"30s"`

	KeyID        string `env:"AWS_ACCESS_KEY_ID"`
	Secret       string `env:"AWS_SECRET_ACCESS_KEY"`
	SessionToken string `env:"AWS_SESSION_TOKEN"`
}

// Check returns an error that names the variable at fault.
func (c Config) Check() error {
	if c.URL == "" {
		return nil
	}
	if _, err := bucket.ParseURL(c.URL); err != nil {
		return fmt.Errorf("ONCEOVER_REPLICA_URL cannot be used: %w", err)
	}
	if c.KeyID == "" || c.Secret == "" {
		return errors.New("ONCEOVER_REPLICA_URL needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if c.Lease < time.Second || c.Lease > time.Hour {
		return errors.New("ONCEOVER_REPLICA_LEASE must be from 1s to 1h, such as 30s")
	}
	return nil
}

// Bucket returns the client for a checked config.
func (c Config) Bucket() *bucket.Bucket {
	place, _ := bucket.ParseURL(c.URL) // Check has read it
	place.KeyID, place.Secret, place.SessionToken = c.KeyID, c.Secret, c.SessionToken
	return bucket.New(place)
}
