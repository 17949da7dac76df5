# Written by `rocewatch rules`. Change the configuration and run it again, rather than edit this file.
groups:
- name: roce-capacity
  interval: 20m
  rules:
  - record: roce_internal:rollup_link:time
    expr: topk without (peer_role, peer_device, peer_port) (1, count_over_time(roce:link:info[2h])) * 0 + time()
  - record: roce_internal:rollup_due:time
    expr: |-
      (((
        label_replace(group without (peer_role) (roce_internal:rollup_link:time{role="host"} == time()), "tier", "host", "", "")
      or
        label_replace(group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role!="switch"} == time()) and ignoring (port, peer_device, peer_port) (
          count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role="host"} == time()))
        or
          count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role=""} == time())) >= 0.25 * count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch"} == time()))
        ), "tier", "leaf-down", "", "")
      or
        label_replace(group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role="switch"} == time()) and ignoring (port, peer_device, peer_port) (
          count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role="host"} == time()))
        or
          count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role=""} == time())) >= 0.25 * count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch"} == time()))
        ), "tier", "leaf-up", "", "")
      or
        label_replace(group without (peer_role) (roce_internal:rollup_link:time{role="switch"} == time()) unless ignoring (port, peer_device, peer_port) (
          count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role="host"} == time()))
        or
          count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch", peer_role=""} == time())) >= 0.25 * count without (port, peer_device, peer_port) (group without (peer_role) (roce_internal:rollup_link:time{role="switch"} == time()))
        ), "tier", "spine", "", "")
      ) and ignoring (tier, peer_device, peer_port) (last_over_time((last_over_time(roce_internal:port_in_use:last_seen[1h]) or max_over_time(roce:port_sent_bytes:rate[1h]) > 0)[1h:1h]) * 0 + time())) * time()
      or ignoring (tier, peer_device, peer_port)
      label_replace(last_over_time((last_over_time(roce_internal:port_in_use:last_seen{role="host"}[1h]) or max_over_time(roce:port_sent_bytes:rate{role="host"}[1h]) > 0)[1h:1h]) * 0 + time(), "tier", "host", "", "")
      or ignoring (tier, peer_device, peer_port)
      label_replace((last_over_time((last_over_time(roce_internal:port_in_use:last_seen[1h]) or max_over_time(roce:port_sent_bytes:rate[1h]) > 0)[1h:1h]) * 0 + time()), "tier", "unknown", "", ""))
      unless ignoring (tier, peer_device, peer_port)
      max_over_time(roce_internal:rollup_due:time[1h]) >= time() - time() % 3600
  - record: roce:observed_seconds:sum1h
    expr: |-
      (
        last_over_time((60 * sum_over_time((avg_over_time(roce:port_sent_bytes:rate[1m]) ^ 0)[3570s:1m]))[1h:1h])
      or
        0 * group without (tier, peer_device, peer_port) (roce_internal:rollup_due:time)
      )
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:load:p95_1h
    expr: |-
      last_over_time((quantile_over_time(0.95, (avg_over_time(roce:port_sent_bytes:rate[1m]) / (max without (job, instance, pod, namespace, service, endpoint, container, node) (roce_port_speed_bytes) > 0))[3570s:1m])
        and count_over_time((avg_over_time(roce:port_sent_bytes:rate[1m]) / (max without (job, instance, pod, namespace, service, endpoint, container, node) (roce_port_speed_bytes) > 0))[3570s:1m]) >= 30)[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:sent_bytes:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((avg_over_time(roce:port_sent_bytes:rate[1m])
        and (max without (job, instance, pod, namespace, service, endpoint, container, node) (roce_port_speed_bytes) > 0))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:capacity_bytes:sum1h
    expr: |-
      last_over_time((60 * sum_over_time(((max without (job, instance, pod, namespace, service, endpoint, container, node) (roce_port_speed_bytes) > 0)
        and avg_over_time(roce:port_sent_bytes:rate[1m]))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:egress_dropped_packets:sum1h
    expr: |-
      last_over_time((60 * sum_over_time(((
        sum without (priority) (avg_over_time(roce:queue_dropped_packets:rate[1m]))
      or
        max without (job, instance, pod, namespace, service, endpoint, container, node) ((
          rate(roce_port_send_drops_total{role="switch"}[2m])
            / ignoring (collector, port) group_left ()
          (rate(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m]) > 0 < 100)
        or
          rate(roce_port_send_drops_total{role="switch"}[2m])
            unless ignoring (collector, port)
          count_over_time(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m])
        ))
      )
        and (
        avg_over_time(roce:port_sent_packets:rate[1m])
      or
        sum without (priority) (avg_over_time(roce:queue_sent_packets:rate[1m]))
      ))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:egress_offered_packets:sum1h
    expr: |-
      last_over_time((60 * sum_over_time(((
        avg_over_time(roce:port_sent_packets:rate[1m])
      or
        sum without (priority) (avg_over_time(roce:queue_sent_packets:rate[1m]))
      ) + (
        sum without (priority) (avg_over_time(roce:queue_dropped_packets:rate[1m]))
      or
        max without (job, instance, pod, namespace, service, endpoint, container, node) ((
          rate(roce_port_send_drops_total{role="switch"}[2m])
            / ignoring (collector, port) group_left ()
          (rate(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m]) > 0 < 100)
        or
          rate(roce_port_send_drops_total{role="switch"}[2m])
            unless ignoring (collector, port)
          count_over_time(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m])
        ))
      ))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:ingress_dropped_packets:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((avg_over_time(roce:port_receive_buffer_drops:rate[1m])
        and (
        avg_over_time(roce:port_received_packets:rate[1m])
      or
        max without (job, instance, pod, namespace, service, endpoint, container, node) ((
          rate(roce_port_received_packets_total{role="switch"}[2m])
            / ignoring (collector, port) group_left ()
          (rate(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m]) > 0 < 100)
        or
          rate(roce_port_received_packets_total{role="switch"}[2m])
            unless ignoring (collector, port)
          count_over_time(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m])
        ))
      ))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:ingress_offered_packets:sum1h
    expr: |-
      last_over_time((60 * sum_over_time(((
        avg_over_time(roce:port_received_packets:rate[1m])
      or
        max without (job, instance, pod, namespace, service, endpoint, container, node) ((
          rate(roce_port_received_packets_total{role="switch"}[2m])
            / ignoring (collector, port) group_left ()
          (rate(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m]) > 0 < 100)
        or
          rate(roce_port_received_packets_total{role="switch"}[2m])
            unless ignoring (collector, port)
          count_over_time(roce_collector_clock_seconds_total{role="switch", collector="port"}[2m])
        ))
      )
        and avg_over_time(roce:port_receive_buffer_drops:rate[1m]))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:ecn_marked_packets:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((avg_over_time(roce:port_ecn_marked_packets:rate[1m])
        and (
        avg_over_time(roce:port_sent_packets:rate[1m])
      or
        sum without (priority) (avg_over_time(roce:queue_sent_packets:rate[1m]))
      ))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:ecn_watched_packets:sum1h
    expr: |-
      last_over_time((60 * sum_over_time(((
        avg_over_time(roce:port_sent_packets:rate[1m])
      or
        sum without (priority) (avg_over_time(roce:queue_sent_packets:rate[1m]))
      )
        and avg_over_time(roce:port_ecn_marked_packets:rate[1m]))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:paused_seconds:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((max without (priority) (avg_over_time(roce:pfc_paused_by_peer:ratio[1m])))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:pause_timed_seconds:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((max without (priority) (avg_over_time(roce:pfc_paused_by_peer:ratio[1m])) ^ 0)[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:paused_at_most_seconds:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((clamp_max((max without (priority) (avg_over_time(roce:pfc_received_frames:rate[1m])) unless max without (priority) (avg_over_time(roce:pfc_paused_by_peer:ratio[1m]))) * 4194240 / (max without (job, instance, pod, namespace, service, endpoint, container, node) (roce_port_speed_bytes) > 0), 1))[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
  - record: roce:pause_counted_seconds:sum1h
    expr: |-
      last_over_time((60 * sum_over_time((clamp_max((max without (priority) (avg_over_time(roce:pfc_received_frames:rate[1m])) unless max without (priority) (avg_over_time(roce:pfc_paused_by_peer:ratio[1m]))) * 4194240 / (max without (job, instance, pod, namespace, service, endpoint, container, node) (roce_port_speed_bytes) > 0), 1) ^ 0)[3570s:1m]))[1h:1h])
        * ignoring (tier, peer_device, peer_port) group_left (tier, peer_device, peer_port)
      (roce_internal:rollup_due:time == time()) ^ 0
