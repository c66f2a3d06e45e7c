version: "2"

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - lll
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
    # One rule for each area: it imports only from itself and from the floors under it.
    depguard:
      rules:
        platform:
          list-mode: lax
          files: ["**/hooks/platform/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform]
          deny: [{pkg: onceover, desc: platform knows nothing of webhooks}]
        event:
          list-mode: lax
          files: ["**/hooks/event/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/event]
          deny: [{pkg: onceover, desc: event is pure and does no I/O}]
        store:
          list-mode: lax
          files: ["**/hooks/store/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store]
          deny: [{pkg: onceover, desc: storage holds no policy}]
        source:
          list-mode: lax
          files: ["**/hooks/source/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access]
          deny: [{pkg: onceover, desc: source lies under the areas that do the work}]
        access:
          list-mode: lax
          files: ["**/hooks/access/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/access]
          deny: [{pkg: onceover, desc: access lies under the areas that do the work}]
        receive:
          list-mode: lax
          files: ["**/hooks/receive/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/receive]
          deny: [{pkg: onceover, desc: receive and deliver and insight do not import each other}]
        deliver:
          list-mode: lax
          files: ["**/hooks/deliver/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/deliver]
          deny: [{pkg: onceover, desc: receive and deliver and insight do not import each other}]
        insight:
          list-mode: lax
          files: ["**/hooks/insight/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/insight]
          deny: [{pkg: onceover, desc: receive and deliver and insight do not import each other}]
        operate:
          list-mode: lax
          files: ["**/hooks/operate/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/receive, onceover/hooks/deliver, onceover/hooks/insight, onceover/hooks/operate]
          deny: [{pkg: onceover, desc: operate knows no door}]
        api:
          list-mode: lax
          files: ["**/hooks/api/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/receive, onceover/hooks/deliver, onceover/hooks/insight, onceover/hooks/operate, onceover/hooks/api]
          deny: [{pkg: onceover, desc: a door does not import another}]
        cli:
          list-mode: lax
          files: ["**/hooks/cli/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/receive, onceover/hooks/deliver, onceover/hooks/insight, onceover/hooks/operate, onceover/hooks/cli]
          deny: [{pkg: onceover, desc: a door does not import another}]
        web:
          list-mode: lax
          files: ["**/hooks/web/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/receive, onceover/hooks/deliver, onceover/hooks/insight, onceover/hooks/operate, onceover/hooks/web, onceover/views, onceover/static]
          deny: [{pkg: onceover, desc: a door does not import another}, {pkg: github.com/pocketbase/dbx, desc: queries belong in store}]
        views:
          list-mode: lax
          files: ["**/views/**", "!$test", "!**/*test/*.go"]
          allow: [onceover/hooks/platform, onceover/hooks/event, onceover/hooks/store, onceover/hooks/source, onceover/hooks/access, onceover/hooks/receive, onceover/hooks/deliver, onceover/hooks/insight, onceover/hooks/operate, onceover/views, onceover/static]
          deny: [{pkg: onceover, desc: handlers import views}, {pkg: database/sql, desc: views make no queries}, {pkg: github.com/pocketbase, desc: views make no queries}]
        migrations:
          list-mode: lax
          files: ["**/pb_migrations/*.go"]
          deny: [{pkg: onceover, desc: a released migration must not change with the code}]
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until)$', msg: "take the time from a clock.Clock, and measure with clock.Start"}
    gocritic:
      disable-all: true
      enabled-checks: [initClause]
    lll:
      line-length: 120
      tab-width: 1
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo, lll], path: '_test\.go$|^tests/|test/|^pb_migrations/'}
      - {linters: [forbidigo], path: '^hooks/platform/clock/'}
      # A sentence or a pattern stays on one line, so that it can be searched for.
      - {linters: [lll], source: '"[^"]{60,}"|`[^`]{60,}`'}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
