# From the repository's root, with onceover.env there: docker compose -f docs/deploy/compose.yaml up -d --build
name: onceover

services:
  onceover:
    build: ../..
    restart: unless-stopped
    # For a proxy on this host, which adds TLS: see docs/guides/deploy.md.
    ports: ["127.0.0.1:8090:8090"]
    env_file:
      # Raw, so that a $ in a secret stays as it is.
      - path: ../../onceover.env
        format: raw
    environment:
      ONCEOVER_CONFIG: /etc/onceover/onceover.yaml
    volumes:
      - data:/pb_data
    stop_grace_period: 10s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
