# Example alert rules for Prometheus. operations.md explains the metrics.
# They assume one job for each Semel namespace. Every node reports the same records, hence max and not sum.
groups:
  - name: semel
    rules:
      - alert: SemelRecordInDoubt
        expr: max by (job) (semel_in_doubt_oldest_age_seconds) > 300
        labels: {severity: page}
        annotations:
          summary: A request has been in doubt for {{ $value | humanizeDuration }}
          description: Find out whether it took effect, then resolve it in the console or with `semel keys`.

      - alert: SemelConflict
        expr: sum by (job) (increase(semel_conflicts_total[15m])) > 0
        labels: {severity: page}
        annotations:
          summary: An effect may have happened twice
          description: Search the log for "Conflict", and check that record against the downstream system.

      - alert: SemelWorkParked
        expr: max by (job) (semel_work_parked) > 0
        labels: {severity: page}
        annotations:
          summary: "Durable work has used up its attempts: {{ $value }} parked"
          description: Run `semel keys list --state parked`. Fix the cause, then resume, undo or abandon each record.

      - alert: SemelWorkOverdue
        expr: max by (job) (semel_work_due_oldest_age_seconds) > 300
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Durable work has been due for {{ $value | humanizeDuration }}
          description: >-
            Run `semel keys list --state due`. If semel_work_attempts_total does not grow for its operation, no running
            node defines it. If it grows, the nodes are too slow, so add nodes or threads.

      # By age and not by count, because a busy shop is always undoing something.
      - alert: SemelUndoStuck
        expr: max by (job) (semel_work_undoing_oldest_age_seconds) > 900
        for: 15m
        labels: {severity: page}
        annotations:
          summary: Work that began {{ $value | humanizeDuration }} ago is still not undone
          description: Run `semel keys list --state undoing`. An undo fails, or waits for a step that is in doubt.

      - alert: SemelStoreUnavailable
        expr: sum by (job) (rate(semel_calls_total{outcome="store-unavailable"}[1m])) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Requests are being refused because the store fails

      - alert: SemelServiceUnreachable
        expr: sum by (job) (rate(semel_gateway_refusals_total{code="upstream-unreachable"}[1m])) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Requests are being refused because the service cannot be reached

      # NaN is the one value that differs from itself.
      - alert: SemelDoubtsUnknown
        expr: semel_in_doubt != semel_in_doubt or semel_in_doubt_capped == 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot count the records in doubt"
          description: The store does not answer, or it holds over 10,000 unfinished records or some in a newer format.

      - alert: SemelWorkUnknown
        expr: semel_work_due != semel_work_due or semel_work_parked != semel_work_parked or semel_work_undoing != semel_work_undoing
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot tell whether durable work is due, parked or undoing"
          description: The store does not answer, or it holds over 10,000 records of one kind or some in a newer format.

      - alert: SemelStoreSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(semel_store_latency_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One store request in a hundred takes over {{ $value | humanizeDuration }}

      - alert: SemelOverloaded
        expr: sum by (job) (rate(semel_gateway_refusals_total{code="overloaded"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: The gateway is refusing requests for lack of room
