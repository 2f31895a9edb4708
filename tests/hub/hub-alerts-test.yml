# For `promtool test rules`.
rule_files: [../../config/prometheus/hub-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="redtag-hub"}', values: 1+0x10 0+0x10}
      - {series: 'redtag_hub_alerts{kind="chain_broken"}', values: 0+0x4 1x5}
      - {series: 'redtag_hub_alerts{kind="station_halted",station_id="bay"}', values: 0+0x4 1x5}
      - {series: 'redtag_hub_alerts{kind="station_silent",station_id="dock"}', values: 0+0x4 1x5}
      - {series: 'redtag_hub_alerts{kind="gap",station_id="bay"}', values: 0+0x4 1x5}
      - {series: 'redtag_hub_alerts{kind="clash"}', values: 0+0x10}
    promql_expr_test:
      - {eval_time: 3m, expr: ALERTS, exp_samples: []}
      - eval_time: 8m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HubChainBroken"}', value: 1}
          - {labels: '{alertname="FleetStationHalted"}', value: 1}
          - {labels: '{alertname="FleetStationSilent"}', value: 1}
          - {labels: '{alertname="FleetNeedsAttention"}', value: 1}
      - eval_time: 18m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="HubDown"}', value: 1}]
