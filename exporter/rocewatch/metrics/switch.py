"""Metrics of switches."""

from rocewatch.metrics.model import PORT, QUEUE, counter, gauge

PFC_DEADLOCKS = counter(
    "pfc_deadlocks_total", QUEUE, "pfc", "Times that the watchdog found the queue paused too long. No proof of a cycle."
)
PFC_DEADLOCK_RECOVERIES = counter(
    "pfc_deadlock_recoveries_total", QUEUE, "pfc", "Times that the watchdog recovered the queue."
)
PFC_TURNED_OFF = gauge("pfc_turned_off", QUEUE, "1 if the watchdog has switched PFC off or shut the port.")
PFC_XON = gauge("pfc_xon_bytes", QUEUE, "Ingress buffer use at which pausing stops.")
PFC_XOFF = gauge("pfc_xoff_bytes", QUEUE, "Ingress buffer use at which pausing starts.")
PFC_XOFF_ALPHA = gauge("pfc_xoff_alpha", QUEUE, "A dynamic XOFF, as the device prints it. Not a size.")
PFC_HEADROOM = gauge("pfc_headroom_bytes", QUEUE, "Buffer kept for what arrives after a pause is sent.")

PORT_ECN_MARKED = counter("port_ecn_marked_packets_total", PORT, "ecn", "Packets marked on the way out.")
QUEUE_ECN_MARKED = counter(
    "queue_ecn_marked_packets_total", QUEUE, "queue_ecn", "Packets marked on the way out, by queue."
)
ECN_MIN = gauge("ecn_min_bytes", QUEUE, "Queue depth at which marking starts.")
ECN_MAX = gauge("ecn_max_bytes", QUEUE, "Queue depth above which every packet is marked.")
ECN_PROBABILITY = gauge("ecn_mark_probability_ratio", QUEUE, "Share of packets marked at ECN Max.")
ECN_ADAPTIVE = gauge("ecn_adaptive", QUEUE, "1 if the switch moves the thresholds itself (AI ECN).")

QUEUE_DEPTH = gauge("queue_depth_bytes", QUEUE, "Egress buffer in use at the moment of the poll.")
QUEUE_PEAK_DEPTH = gauge("queue_peak_depth_bytes", QUEUE, "The most egress buffer that the queue has used.")
QUEUE_SENT_PACKETS = counter("queue_sent_packets_total", QUEUE, "queues", "Packets that the egress queue passed.")
QUEUE_SENT_BYTES = counter("queue_sent_bytes_total", QUEUE, "queues", "Bytes that the egress queue passed.")
QUEUE_DROPPED_PACKETS = counter(
    "queue_dropped_packets_total", QUEUE, "queues", "Packets that the egress queue dropped."
)
QUEUE_DROPPED_BYTES = counter("queue_dropped_bytes_total", QUEUE, "queues", "Bytes that the egress queue dropped.")
VOQ_DROPPED_PACKETS = counter(
    "voq_dropped_packets_total", (*QUEUE, "slot", "chip", "voq"), "voq", "Drops, by virtual output queue."
)

DOMAIN_DSCP_PRIORITY = gauge(
    "domain_dscp_priority", ("domain", "dscp"), "The queue that a DiffServ domain gives this DSCP."
)
PORT_QOS_INFO = gauge(
    "port_qos_info", (*PORT, "domain", "trust"), "The port's DiffServ domain, and the field that it trusts."
)
