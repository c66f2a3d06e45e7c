package monitor

import (
	"encoding/json"
	"net/http"
)

// Health answers a health check: 200 while problem returns "", and otherwise
// 503 with its words. Anyone may ask, so they must name no path or address.
func Health(problem func() string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		cause := problem()
		body, _ := json.Marshal(struct { // a bool and a string always encode
			OK    bool   `json:"ok"`
			Error string `json:"error,omitempty"`
		}{cause == "", cause})
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		if cause != "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write(body) // the checker has gone
	})
}
