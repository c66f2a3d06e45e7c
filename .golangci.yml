version: "2"

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports run one way. A package may use only those of ours that it lists.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/hooks/chat/*.go", "**/hooks/clock/*.go", "**/hooks/guard/*.go", "**/hooks/memory/*.go", "**/hooks/inbound/*.go", "**/hooks/payload/*.go", "**/pb_migrations/*.go", "!$test"]
          deny: [{pkg: onceover, desc: "this package imports nothing of ours"}]
        store:
          list-mode: lax
          files: ["**/hooks/store/*.go", "**/hooks/worker/*.go", "!$test"]
          allow: [onceover/hooks/clock, onceover/hooks/memory, onceover/hooks/inbound, onceover/hooks/payload]
          deny: [{pkg: onceover, desc: "storage holds no policy"}]
        rules:
          list-mode: lax
          files: ["**/hooks/redact/*.go", "**/hooks/wording/*.go", "**/hooks/preset/*.go", "**/hooks/route/*.go", "!$test"]
          allow: [onceover/hooks/inbound, onceover/hooks/payload, onceover/hooks/redact, onceover/hooks/wording]
          deny: [{pkg: onceover, desc: "rules do no I/O"}]
        services:
          list-mode: lax
          files: ["**/hooks/intake/*.go", "**/hooks/model/*.go", "**/hooks/summary/*.go", "**/hooks/forward/*.go", "**/hooks/search/*.go", "**/hooks/story/*.go", "**/hooks/upkeep/*.go", "**/hooks/replay/*.go", "**/hooks/fetch/*.go", "**/hooks/records/*.go", "!$test"]
          allow: [onceover/hooks/clock, onceover/hooks/memory, onceover/hooks/inbound, onceover/hooks/payload, onceover/hooks/redact, onceover/hooks/wording, onceover/hooks/preset, onceover/hooks/route, onceover/hooks/guard, onceover/hooks/chat, onceover/hooks/model, onceover/hooks/story, onceover/hooks/store, onceover/hooks/worker]
          deny: [{pkg: onceover, desc: "a service builds on the rules, the store and the worker"}]
        diagnose:
          list-mode: lax
          files: ["**/hooks/diagnose/*.go", "!$test"]
          allow: [onceover/hooks/inbound, onceover/hooks/intake, onceover/hooks/payload, onceover/hooks/preset, onceover/hooks/redact, onceover/hooks/store]
          deny: [{pkg: onceover, desc: "a diagnosis reads sources and stored facts"}]
        attention:
          list-mode: lax
          files: ["**/hooks/attention/*.go", "**/hooks/digest/*.go", "!$test"]
          allow: [onceover/hooks/chat, onceover/hooks/intake, onceover/hooks/memory, onceover/hooks/payload, onceover/hooks/route, onceover/hooks/store, onceover/hooks/story, onceover/hooks/wording, onceover/hooks/worker]
          deny: [{pkg: onceover, desc: "what needs attention is read from sources, stories and the store"}]
        convert:
          list-mode: lax
          files: ["**/hooks/convert/*.go", "!$test"]
          allow: [onceover/hooks/redact, onceover/hooks/search, onceover/hooks/store, onceover/hooks/story, onceover/hooks/worker]
          deny: [{pkg: onceover, desc: "the conversion only rewrites stored events and their search entries"}]
        monitor:
          list-mode: lax
          files: ["**/hooks/monitor/*.go", "!$test"]
          deny:
            - {pkg: onceover/hooks/web, desc: only hooks imports web}
            - {pkg: onceover/views, desc: only web imports views}
        settings:
          list-mode: lax
          files: ["**/hooks/settings/*.go", "!$test"]
          allow: [onceover/hooks/model, onceover/hooks/monitor, onceover/hooks/store]
          deny: [{pkg: onceover, desc: "settings are only read and saved here"}]
        relay:
          list-mode: lax
          files: ["**/hooks/relay/*.go", "!$test"]
          allow: [onceover/hooks/inbound, onceover/hooks/intake, onceover/hooks/payload, onceover/hooks/redact, onceover/hooks/store, onceover/hooks/worker]
          deny: [{pkg: onceover, desc: "the relay builds on intake and what lies under it"}]
        programs:
          list-mode: lax
          files: ["**/hooks/audit/*.go", "**/hooks/token/*.go", "**/hooks/stream/*.go", "**/hooks/remote/*.go", "**/hooks/listen/*.go", "**/hooks/send/*.go", "**/hooks/manifest/*.go", "**/hooks/assistant/*.go", "**/hooks/openapi/*.go", "!$test"]
          deny:
            - {pkg: onceover/hooks/web, desc: only hooks imports web}
            - {pkg: onceover/views, desc: only web imports views}
        web:
          list-mode: lax
          files: ["**/hooks/web/*.go", "!$test"]
          deny: [{pkg: github.com/pocketbase/dbx, desc: "queries belong in store"}]
        test-helpers:
          list-mode: lax
          files: ["**/hooks/*/*test/*.go"]
          deny:
            - {pkg: onceover/hooks/web, desc: only hooks imports web}
            - {pkg: onceover/views, desc: only web imports views}
        views:
          list-mode: lax
          files: ["**/views/*.go"]
          deny:
            - {pkg: database/sql, desc: views make no queries}
            - {pkg: github.com/pocketbase, desc: views make no queries}
            - {pkg: onceover/hooks/web, desc: handlers import views}
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
