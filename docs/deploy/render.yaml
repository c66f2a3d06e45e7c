# In Render choose New, then Blueprint, and give this file's path. Paths in it are from the repository's root.
# Render's defaults suit Onceover: the new instance starts first, and the old one gets SIGTERM and 30 s.
services:
  - type: web
    name: onceover
    runtime: docker
    dockerfilePath: ./Dockerfile
    dockerContext: .
    # It sleeps after 15 idle minutes; a paid plan does not. Add no disk, which would stop deploys from overlapping.
    plan: free
    healthCheckPath: /healthz
    envVars:
      - key: PORT
        value: "8090"
      - key: ONCEOVER_CONFIG
        value: /etc/onceover/onceover.yaml
      # Render makes this one. Read it on the service's Environment page.
      - key: ONCEOVER_WEBHOOK_TOKEN
        generateValue: true
      # Render asks for these. Without the replica, each sleep or deploy forgets everything.
      - key: ONCEOVER_REPLICA_URL
        sync: false
      - key: AWS_ACCESS_KEY_ID
        sync: false
      - key: AWS_SECRET_ACCESS_KEY
        sync: false
      - key: ONCEOVER_ADMIN_EMAIL
        sync: false
      - key: ONCEOVER_ADMIN_PASSWORD
        sync: false
