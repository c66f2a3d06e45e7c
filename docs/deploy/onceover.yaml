# Applied at each start, when ONCEOVER_CONFIG names this file. docs/reference/yaml.md describes it.
# Uncomment what you need. Keep secrets out of it: a variable in braces is filled in from the server's environment.

sources:
  # - slug: github
  #   preset: github
  #   secret: ${SOURCE_GITHUB_SECRET}

destinations:
  # - slug: app
  #   source: github
  #   url: https://app.example.com/webhooks
  #   secret: ${DESTINATION_APP_SECRET}
