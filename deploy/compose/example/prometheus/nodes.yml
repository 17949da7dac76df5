# The training hosts, for example ["node-a0:14791"]. Prometheus follows changes to this file.
- targets: []
