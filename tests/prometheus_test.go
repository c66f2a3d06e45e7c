package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/receive/catchup/catchuptest"
	"onceover/tests/harness"
)

func TestTheDashboardAndTheAlertRulesWorkOnPrometheus(t *testing.T) {
	t.Parallel()
	s := newTerminal(t, append(newBucket(t).Env("inbox"), "ONCEOVER_METRICS_TOKEN=scrape-me")...)
	s.Create("sources", catchuptest.New(t, "stripe", s.URL()+"/webhook/stripe", time.Now).Source())
	s.send(`{"event_id":"delivered"}`)
	s.AwaitInt(1, forwardsDelivered)
	s.app.Answer(forwardtest.Status(http.StatusInternalServerError, ""))
	s.send(`{"event_id":"failing"}`)

	rules := filepath.Join(harness.Root(), "docs", "deploy", "alerts.yaml")
	ruleText, err := os.ReadFile(rules)
	noError(t, err)
	dashboard, err := os.ReadFile(filepath.Join(filepath.Dir(rules), "grafana.json"))
	noError(t, err)
	scraped := metricsGet(t, s.Inbox, "/metrics", "Authorization", "Bearer scrape-me")
	for _, name := range regexp.MustCompile(`\b(onceover|go)_\w+`).FindAllString(string(ruleText)+string(dashboard), -1) {
		scraped.Expect(http.StatusOK, "\n"+name)
	}

	harness.NeedProgram(t, "prometheus")
	if output, err := exec.Command("promtool", "check", "rules", "--lint-fatal", rules).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	config := fileWith(t, "prometheus.yml", fmt.Sprintf(`
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [%q]
scrape_configs: [{job_name: onceover, authorization: {credentials: scrape-me}, static_configs: [{targets: [%q]}]}]`,
		rules, strings.TrimPrefix(s.URL(), "http://")))
	address := "127.0.0.1:" + freePort(t)
	harness.Begin(t, exec.Command("prometheus", "--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", address))
	ask := func(path string) gjson.Result {
		return gjson.Parse(harness.Do(nil, http.MethodGet, "http://"+address+"/api/v1/"+path, "").Body)
	}
	for _, expression := range gjson.GetBytes(dashboard, "panels.#.targets.#.expr|@flatten").Array() {
		query := url.QueryEscape(strings.ReplaceAll(expression.Str, "$__rate_interval", "1m"))
		harness.Eventually(t, expression.Str+" has a value", func() bool { return ask("query?query=" + query).Get("data.result.0").Exists() })
	}
	for range 25 {
		s.Send("/webhook/shop?token=wrong", `{}`)
	}
	harness.Eventually(t, "the refusals, and nothing else, raise an alert", func() bool {
		return ask("alerts").Get("data.alerts.#.labels.alertname").Raw == `["OnceoverRefusals"]`
	})
	if unhealthy := ask("rules").Get(`data.groups.0.rules.#(health!="ok")`); unhealthy.Exists() {
		t.Error(unhealthy)
	}
}
