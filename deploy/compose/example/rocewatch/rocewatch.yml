credentials:
  monitor: {username: monitor, password_file: switch-password}
switch_defaults:
  platform: cloudengine
  credential: monitor
  known_hosts: /var/lib/rocewatch/known_hosts
switches:
  # - {name: leaf-1, address: 192.0.2.1}
