# A start for a site's own alerts. It expects the stations under the job name `redtag`.
groups:
  - name: redtag-stations
    rules:
      - alert: StationDown
        expr: up{job="redtag"} == 0
        for: 5m
      - alert: StationHalted
        expr: redtag_halted == 1
      - alert: StoreDamaged
        expr: redtag_store_damaged == 1
      - alert: InterlockFailed
        expr: redtag_interlock_failed == 1
      - alert: HotFolderFailing
        expr: redtag_failing_hot_folders > 0
        for: 5m
      - alert: StationNotSyncing
        expr: redtag_oldest_unsynced_age_seconds > 3600
      - alert: StationClockWrong
        expr: redtag_clock_trusted == 0
        for: 15m
      - alert: StationStoreFilling
        expr: redtag_store_used_bytes / redtag_store_quota_bytes > 0.9
      - alert: StationReloadRefused
        expr: redtag_reload_failed == 1
      - alert: StationCertificateEnding
        expr: redtag_certificate_end_timestamp_seconds - time() < 14 * 86400
      - alert: QuarantineUnattended
        expr: redtag_oldest_open_entry_age_seconds > 7 * 86400
