package preset_test

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// publishedData is a folder of other people's signature examples and captured
// deliveries, which are not ours to ship.
func publishedData(t *testing.T) string {
	t.Helper()
	folder := os.Getenv("ONCEOVER_TEST_SHARED")
	if folder == "" {
		t.Skip("set ONCEOVER_TEST_SHARED to a folder with signature-vectors.json and samples/")
	}
	return folder
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestPublishedSignaturesVerify(t *testing.T) {
	var file struct {
		Vectors []struct {
			Name, Provider, Secret, Body, URL string
			PublicKey                         string `json:"public_key"`
			Certificate                       string
			WebhookID                         string `json:"webhook_id"`
			Headers                           map[string]string
			Now                               int64
		}
	}
	readJSON(t, filepath.Join(publishedData(t), "signature-vectors.json"), &file)
	if len(file.Vectors) == 0 {
		t.Fatal("no vectors")
	}
	for _, v := range file.Vectors {
		t.Run(v.Name, func(t *testing.T) {
			if slices.Contains([]string{"svix", "openai", "replicate"}, v.Provider) {
				v.Provider = "standard-webhooks"
			}
			if _, known := preset.Find(v.Provider); !known {
				t.Skip("no preset has this name")
			}
			s := newSource(t, v.Provider)
			s.settings.Secrets = []string{cmp.Or(v.Secret, v.PublicKey, v.WebhookID)}
			if block, _ := pem.Decode([]byte(v.Certificate)); block != nil {
				certificate, err := x509.ParseCertificate(block.Bytes)
				equal(t, "reading the certificate", err, nil)
				s.settings.Fetcher = &fakeFetcher{certificate: certificate}
			}
			r := request(v.Body)
			r.URL, r.Now = parseURL(cmp.Or(v.URL, publicURL)), time.Unix(v.Now, 0)
			for name, value := range v.Headers {
				r.Header.Set(name, value)
			}
			if s.settings.Secrets[0] == "" {
				s.refuse(t, r, http.StatusUnauthorized, preset.KindNoSecret, "no secret")
				return
			}
			equal(t, "CheckSecret", s.CheckSecret(s.settings.Secrets[0]), nil)
			for _, event := range s.accept(t, r).Events {
				t.Log(event.Summary)
			}
			r.Body = append(r.Body, 'x')
			s.refuse(t, r, http.StatusUnauthorized, preset.KindSignature, ";")
		})
	}
}

func TestCapturedDeliveriesAreOneEventEach(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(publishedData(t), "samples", "*", "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	seen := map[string]bool{}
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name+"/"+filepath.Base(path), func(t *testing.T) {
			var sample struct {
				Headers map[string]string
				Body    json.RawMessage
			}
			readJSON(t, path, &sample)
			s, r := newSource(t, name), request(string(sample.Body))
			for name, value := range sample.Headers {
				r.Header.Set(name, value)
			}
			first := s.event(t, s.sign(r))
			r.Now = now.Add(time.Hour)
			equal(t, "the retry's id", s.event(t, s.sign(r)).ID, first.ID)
			equal(t, "id already seen", seen[first.ID], false)
			seen[first.ID] = true
			// These GitLab deliveries are from before it sent an id.
			equal(t, "flagged", first.Flag != "", name == "gitlab")

			doc := read(t, string(first.Body))
			key, _ := s.Facts(doc)
			references := s.references(first.Type, doc)
			if len(key) == 0 || len(references) == 0 {
				t.Errorf("got %d key facts and %d references", len(key), len(references))
			}
			t.Log(first.Summary)
			if name == "paddle" {
				generic := newSource(t, "generic")
				t.Log(generic.event(t, generic.sign(r)).Summary)
			}
		})
	}
}
