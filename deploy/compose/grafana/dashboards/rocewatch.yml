apiVersion: 1
providers:
  - name: rocewatch
    folder: rocewatch
    type: file
    options: {path: /dashboards}
