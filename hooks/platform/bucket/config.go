package bucket

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Config says where a bucket is, and how to sign in to it.
type Config struct {
	Name, Prefix, Endpoint, Region string
	// PathStyle puts the bucket's name in the path, which every server with an endpoint of its own understands.
	PathStyle bool

	KeyID, Secret, SessionToken string
}

// ParseURL reads s3://bucket/path?endpoint=…&region=…. Its errors do not repeat the URL.
func ParseURL(text string) (Config, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "s3" || u.Hostname() == "" || u.Port() != "" || u.Fragment != "" {
		return Config{}, errors.New("it must look like s3://bucket/path?endpoint=https://s3.example.com&region=auto")
	}
	if u.User != nil {
		return Config{}, errors.New("the keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the URL")
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return Config{}, fmt.Errorf("its parameters cannot be read: %w", err)
	}
	for name := range query {
		if name != "endpoint" && name != "region" && name != "force-path-style" {
			return Config{}, fmt.Errorf("it takes the parameters endpoint, region and force-path-style, not %q", name)
		}
	}
	c := Config{Name: u.Host, Prefix: strings.Trim(u.Path, "/"), Region: query.Get("region")}
	if query.Get("endpoint") == "" {
		if c.Region == "" {
			return c, errors.New("it needs an endpoint or, for Amazon S3, a region")
		}
		return c, nil
	}
	c.Region = cmp.Or(c.Region, "us-east-1")
	c.PathStyle = !strings.EqualFold(query.Get("force-path-style"), "false")
	c.Endpoint, err = endpointOf(query.Get("endpoint"))
	return c, err
}

func endpointOf(text string) (string, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("its endpoint must be a host, or a URL that starts with https:// or http://")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// String names the place, and holds no secret.
func (c Config) String() string { return strings.TrimSuffix("s3://"+c.Name+"/"+c.Prefix, "/") }
