// Onceover is a webhook inbox: it stores each event once, answers at once, and
// shows a one-line summary to people who do not read JSON.
package main

import (
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/pocketbase/pocketbase"

	"onceover/hooks"
	"onceover/hooks/deliver/jq"
	"onceover/hooks/platform/memory"
	_ "onceover/pb_migrations"
)

// version is set by the Makefile.
var version = "dev"

func main() {
	jq.ServeIfChild()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "onceover:", err)
		os.Exit(1)
	}
}

func run() error {
	config, configErr := hooks.LoadConfig()
	if config.LogsJSON() {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	}
	// With the default settings and so small a heap, a busy inbox would collect garbage dozens of times a
	// second. So the heap may grow further between collections, up to a limit. It is low, since a huge body
	// needs address space beyond all that small garbage has spread over, and some hosts cap that.
	if configErr == nil && os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(max(64<<20, 2*int64(config.MaxBody)))
		go memory.ReleaseAfterBursts()
	}
	app := pocketbase.NewWithConfig(pocketbase.Config{
		DefaultDataDir: "pb_data",
		DBConnect:      config.Connect,
		// Each connection has its own page cache, which bounds their number. All are kept
		// between requests, since a new one must parse the schema and every query again.
		DataMaxOpenConns: 8,
		DataMaxIdleConns: 8,
	})
	app.RootCmd.Version = version
	hooks.Register(app, config)
	if configErr != nil && hooks.NeedsConfig(app) {
		return configErr
	}
	return hooks.Start(app)
}
