global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [/rules/*.rules.yml]
alerting:
  alertmanagers: [{static_configs: [{targets: ["alertmanager:9093"]}]}]
scrape_configs:
  - job_name: rocewatch-node
    file_sd_configs: [{files: [nodes.yml]}]
    # Your cluster's name, for every job. Left empty, it adds no label.
    relabel_configs: &cluster [{target_label: cluster, replacement: ""}]
  - job_name: rocewatch-switch
    http_sd_configs: [{url: "http://switch:14792/targets"}]
    relabel_configs: *cluster
  - job_name: rocewatch-switch-exporter
    static_configs: [{targets: ["switch:14792"]}]
    relabel_configs: *cluster
  - job_name: rocewatch-analyzer
    static_configs: [{targets: ["analyzer:14793"]}]
    relabel_configs: *cluster
