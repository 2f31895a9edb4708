# The hub decides what is an alert; these rules pass that on. They expect the job name `redtag-hub`.
groups:
  - name: redtag-hub
    rules:
      - alert: HubDown
        expr: up{job="redtag-hub"} == 0 or absent(up{job="redtag-hub"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The hub does not answer, so it raises no alert of its own."}
      - alert: HubChainBroken
        expr: redtag_hub_alerts{kind="chain_broken"} > 0
        labels: {severity: critical}
        annotations: {summary: "The hub's database failed its last verify."}
      - alert: FleetStationHalted
        expr: redtag_hub_alerts{kind=~"station_halted|station_damaged"} > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.station_id }} is halted."}
      - alert: FleetStationSilent
        expr: redtag_hub_alerts{kind="station_silent"} > 0
        # A hub that has just started has yet to hear its stations.
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.station_id }} has gone silent."}
      - alert: FleetNeedsAttention
        expr: redtag_hub_alerts{kind!~"chain_broken|station_damaged|station_halted|station_silent"} > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.kind }}: see the console, or `redtag-hub alerts`."}
