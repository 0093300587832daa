# Written by `npm run generate`. Do not edit.
groups:
  - name: chandler-controllers
    rules:
      - alert: ChandlerNoLeader
        expr: group by (namespace, job) (max_over_time(up{job=~"database-claim-operator|website-operator|simple-pod-operator|postgres-cluster-operator"}[6h])) unless on (namespace, job) leader_election_master_status == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.job }} has no leader, so it reconciles nothing.'
          runbook_url: docs/runbook-alerts.md#chandlernoleader
      - alert: ChandlerReplicaDown
        expr: count by (namespace, job) (up{job=~"database-claim-operator|database-worker|website-operator|simple-pod-operator|postgres-cluster-operator"} == 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.job }} has replicas that do not answer scrapes.'
          runbook_url: docs/runbook-alerts.md#chandlerreplicadown
      - alert: ChandlerReconcilesFailing
        expr: (sum by (namespace, job, controller) (increase(controller_runtime_reconcile_errors_total{job=~"database-claim-operator|website-operator|simple-pod-operator|postgres-cluster-operator"}[15m])) - sum by (namespace, job, controller) (increase(controller_runtime_terminal_reconcile_errors_total{job=~"database-claim-operator|website-operator|simple-pod-operator|postgres-cluster-operator"}[15m]))) / sum by (namespace, job, controller) (increase(controller_runtime_reconcile_total{job=~"database-claim-operator|website-operator|simple-pod-operator|postgres-cluster-operator"}[15m])) > 0.25
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: Over a quarter of the reconciles of {{ $labels.controller }} fail.
          runbook_url: docs/runbook-alerts.md#chandlerreconcilesfailing
      - alert: ChandlerReconcilePanicked
        expr: sum by (namespace, job, controller) (increase(controller_runtime_reconcile_panics_total{job=~"database-claim-operator|website-operator|simple-pod-operator|postgres-cluster-operator"}[15m])) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A reconcile of {{ $labels.controller }} hit a bug.
          runbook_url: docs/runbook-alerts.md#chandlerreconcilepanicked
      - alert: ChandlerQueueBacklog
        expr: sum by (namespace, job, controller) (workqueue_depth{job=~"database-claim-operator|website-operator|simple-pod-operator|postgres-cluster-operator", priority="0"}) > 20
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.controller }} is not keeping up with changes.'
          runbook_url: docs/runbook-alerts.md#chandlerqueuebacklog
  - name: chandler-databases
    rules:
      - alert: ChandlerDataAtRisk
        expr: max by (namespace, claim_namespace, reason) (chandler_database_claims_stalled{reason=~"DatabaseMissing|VaultNotRestored"}) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'A claim in {{ $labels.claim_namespace }} has lost its database or its record: {{ $labels.reason }}.'
          runbook_url: docs/runbook-alerts.md#chandlerdataatrisk
      - alert: ChandlerClaimStalled
        expr: max by (namespace, claim_namespace, reason) (chandler_database_claims_stalled{reason!~"DatabaseMissing|VaultNotRestored"}) > 0 unless max by (namespace, claim_namespace, reason) (chandler_database_claims_stalled{reason!~"DatabaseMissing|VaultNotRestored"}) <= max by (namespace, claim_namespace, reason) (chandler_database_deletions_blocked)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: 'A claim in {{ $labels.claim_namespace }} is stalled: {{ $labels.reason }}.'
          runbook_url: docs/runbook-alerts.md#chandlerclaimstalled
      - alert: ChandlerDeletionBlocked
        expr: max by (namespace, claim_namespace, reason) (chandler_database_deletions_blocked) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: 'A claim in {{ $labels.claim_namespace }} cannot be deleted: {{ $labels.reason }}.'
          runbook_url: docs/runbook-alerts.md#chandlerdeletionblocked
      - alert: ChandlerProvisioningSlow
        expr: max by (namespace, claim_namespace, engine) (chandler_database_claims{phase="Provisioning"}) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.claim_namespace }} has been waiting for {{ $labels.engine }} for an hour.'
          runbook_url: docs/runbook-alerts.md#chandlerprovisioningslow
      - alert: ChandlerQuotaNearlyUsed
        expr: max by (namespace, claim_namespace, class, resource) (chandler_database_quota_used) / on (namespace, class, resource) group_left max by (namespace, class, resource) (chandler_database_quota_limit > 0) >= 0.9
        for: 30m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.claim_namespace }} uses 90% or more of its {{ $labels.resource }} in class {{ $labels.class }}.'
          runbook_url: docs/runbook-alerts.md#chandlerquotanearlyused
      - alert: ChandlerDriftRecurring
        expr: sum by (namespace, claim_namespace, engine) (increase(chandler_database_drift_corrected_total[1h])) > 3
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Something keeps changing the {{ $labels.engine }} databases of {{ $labels.claim_namespace }} in AWS.
          runbook_url: docs/runbook-alerts.md#chandlerdriftrecurring
  - name: chandler-jobs
    rules:
      - alert: ChandlerJobsWaiting
        expr: max by (namespace, reason) (chandler_database_jobs_unhealthy{reason=~"QueueUnavailable|NoWorker"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'Rotations, snapshots and drills are waiting: {{ $labels.reason }}.'
          runbook_url: docs/runbook-alerts.md#chandlerjobswaiting
      - alert: ChandlerJobFailing
        expr: max by (namespace, claim_namespace) (chandler_database_jobs_unhealthy{reason=~"JobFailed"}) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A job for a claim in {{ $labels.claim_namespace }} keeps failing.
          runbook_url: docs/runbook-alerts.md#chandlerjobfailing
      - alert: ChandlerRotationFailing
        expr: sum by (namespace, kind) (increase(chandler_database_jobs_total{kind=~"rotate|retire", result="failed"}[2h])) > 0 and on (namespace) max by (namespace) (chandler_database_jobs_unhealthy{reason=~"JobFailed"}) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.kind }} jobs keep failing, so a credential is outliving its term.'
          runbook_url: docs/runbook-alerts.md#chandlerrotationfailing
      - alert: ChandlerRestoreDrillFailed
        expr: max by (namespace, claim_namespace) (chandler_database_jobs_unhealthy{reason=~"DrillFailed"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A backup of a claim in {{ $labels.claim_namespace }} failed its restore drill.
          runbook_url: docs/runbook-alerts.md#chandlerrestoredrillfailed
  - name: chandler-aws
    rules:
      - alert: ChandlerAwsCallsFailing
        expr: sum by (namespace, account, region, service) (rate(chandler_aws_calls_total{result="error"}[10m])) / sum by (namespace, account, region, service) (rate(chandler_aws_calls_total[10m])) > 0.25
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Over a quarter of the calls to {{ $labels.service }} fail in account {{ $labels.account }}, {{ $labels.region }}.
          runbook_url: docs/runbook-alerts.md#chandlerawscallsfailing
      - alert: ChandlerAwsThrottled
        expr: sum by (namespace, account, region, service) (rate(chandler_aws_calls_total{result="throttled"}[10m])) / sum by (namespace, account, region, service) (rate(chandler_aws_calls_total[10m])) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: AWS throttles over a tenth of the calls to {{ $labels.service }} in account {{ $labels.account }}, {{ $labels.region }}.
          runbook_url: docs/runbook-alerts.md#chandlerawsthrottled
      - alert: ChandlerInventoryStale
        expr: max by (namespace, account, region, service) (chandler_aws_inventory_age_seconds) > 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.service }} has not been listed for 15 minutes in account {{ $labels.account }}, {{ $labels.region }}.'
          runbook_url: docs/runbook-alerts.md#chandlerinventorystale
      - alert: ChandlerSnapshotQuotaNearlyUsed
        expr: max by (namespace, account, region) (chandler_aws_snapshots) / max by (namespace, account, region) (chandler_aws_snapshot_quota) >= 0.8
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Manual RDS snapshots take 80% or more of the quota in account {{ $labels.account }}, {{ $labels.region }}.
          runbook_url: docs/runbook-alerts.md#chandlersnapshotquotanearlyused
  - name: chandler-postgres
    rules:
      - alert: ChandlerPostgresNoPrimary
        expr: max by (namespace, cluster_namespace, postgres_cluster) (chandler_postgres_unavailable) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.cluster_namespace }}/{{ $labels.postgres_cluster }} has no primary that takes writes.'
          runbook_url: docs/runbook-alerts.md#chandlerpostgresnoprimary
      - alert: ChandlerPostgresMemberDown
        expr: max by (namespace, cluster_namespace, postgres_cluster) (chandler_postgres_members_healthy) < max by (namespace, cluster_namespace, postgres_cluster) (chandler_postgres_members_desired)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.cluster_namespace }}/{{ $labels.postgres_cluster }} has fewer healthy members than it should.'
          runbook_url: docs/runbook-alerts.md#chandlerpostgresmemberdown
      - alert: ChandlerPostgresLag
        expr: max by (namespace, cluster_namespace, postgres_cluster) (chandler_postgres_member_lag_bytes) > 256 * 2 ^ 20
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A standby of {{ $labels.cluster_namespace }}/{{ $labels.postgres_cluster }} is over 256 MiB behind.
          runbook_url: docs/runbook-alerts.md#chandlerpostgreslag
      - alert: ChandlerPostgresBackupStale
        expr: max by (namespace, cluster_namespace, postgres_cluster) (chandler_postgres_backup_age_seconds) > 26 * 3600
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.cluster_namespace }}/{{ $labels.postgres_cluster }} has had no good backup for 26 hours.'
          runbook_url: docs/runbook-alerts.md#chandlerpostgresbackupstale
      - alert: ChandlerPostgresArchiveFailing
        expr: max by (namespace, cluster_namespace, postgres_cluster) (chandler_postgres_archive_failing) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.cluster_namespace }}/{{ $labels.postgres_cluster }} cannot archive WAL, which piles up on its primary.'
          runbook_url: docs/runbook-alerts.md#chandlerpostgresarchivefailing
