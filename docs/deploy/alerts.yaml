# Alert rules for Prometheus. They expect the scrape job to be named onceover.
groups:
  - name: onceover
    rules:
      - alert: OnceoverDown
        expr: up{job="onceover"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Onceover does not answer."}
      - alert: OnceoverCannotStore
        expr: onceover_storage_fault == 1 or onceover_database_damaged == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Events cannot be stored, or the database is damaged."}
      - alert: OnceoverReplicaFailing
        expr: onceover_replica_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The replica cannot be written."}
      - alert: OnceoverDiskLow
        expr: onceover_disk_free_bytes / onceover_disk_size_bytes < 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Under a tenth of the disk is free."}
      - alert: OnceoverRefusals
        expr: increase(onceover_refusals_total{source!=""}[15m]) >= 10
        labels: {severity: warning}
        annotations: {summary: "The source {{ $labels.source }} refuses requests."}
      - alert: OnceoverSlowAnswers
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(onceover_answer_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Senders wait over a second."}
      - alert: OnceoverDestinationBehind
        expr: onceover_destination_failing == 1 and onceover_forward_wait_seconds > 600
        labels: {severity: warning}
        annotations: {summary: "The destination {{ $labels.slug }} has failed for ten minutes."}
      - alert: OnceoverForwardsGivenUp
        expr: onceover_forwards_failed > 0
        labels: {severity: warning}
        annotations: {summary: "Forwards to {{ $labels.slug }} have run out of tries."}
      - alert: OnceoverJobBehind
        expr: onceover_job_lag_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A background job is ten minutes behind."}
      - alert: OnceoverCatchUpFailing
        expr: onceover_catch_up_failing == 1 or onceover_catch_up_given_up > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The source {{ $labels.source }} may lack events."}
