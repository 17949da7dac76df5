"""Metrics of NICs."""

from rocewatch.metrics.model import PORT, QUEUE, counter, gauge

PFC_WATCHDOG_EVENTS = counter(
    "pfc_watchdog_events_total",
    (*QUEUE, "level"),
    "pfc_duration",
    "Events of the NIC's storm watchdog; the level is warning or error.",
)

CNP_RECEIVED = counter("cnp_received_packets_total", PORT, "rdma", "CNPs received: this NIC is told to slow down.")
CNP_SENT = counter("cnp_sent_packets_total", PORT, "rdma", "CNPs sent: traffic to this NIC is congested.")
ECN_RECEIVED = counter("ecn_received_packets_total", PORT, "rdma", "Packets received with an ECN mark.")
RETRANSMITTED = counter("retransmitted_packets_total", PORT, "rdma", "RoCE packets sent again.")
OUT_OF_ORDER = counter("out_of_order_packets_total", PORT, "rdma", "RoCE packets received out of sequence.")
UNEXPECTED_ACKS = counter("unexpected_acks_total", PORT, "rdma", "Acknowledgements discarded as unexpected.")
RDMA_SENT_PACKETS = counter("rdma_sent_packets_total", PORT, "rdma", "RoCE packets sent.")
RDMA_RECEIVED_PACKETS = counter("rdma_received_packets_total", PORT, "rdma", "RoCE packets received.")
RDMA_RECEIVE_ERRORS = counter("rdma_receive_errors_total", PORT, "rdma", "RoCE packets received with errors.")
RDMA_QUEUE_PAIRS = gauge("rdma_queue_pairs", PORT, "Active queue pairs.")

DCQCN_ENABLED = gauge("dcqcn_enabled", PORT, "1 if DCQCN is on.")
CNP_DSCP = gauge("cnp_dscp", PORT, "The DSCP that this NIC puts on its CNPs.")
DSCP_TRAFFIC_CLASS = gauge("dscp_traffic_class", (*PORT, "dscp"), "The traffic class that the NIC gives this DSCP.")
PRIORITY_TRAFFIC_CLASS = gauge("priority_traffic_class", QUEUE, "The traffic class that the NIC gives this priority.")
DSCP_PRIORITY = gauge("dscp_priority", (*PORT, "dscp"), "The priority of this DSCP, on a NIC that maps it directly.")
TLS_ENABLED = gauge("tls_enabled", PORT, "1 if the NPU's TLS switch is on. All ranks of a job must agree.")

_LANE = (*PORT, "lane")
_BOUND = (*PORT, "bound")
OPTICS_PRESENT = gauge("optics_present", PORT, "1 if a module is plugged in.")
OPTICS_TEMPERATURE = gauge("optics_temperature_celsius", PORT, "The module's temperature.")
OPTICS_TEMPERATURE_LIMIT = gauge("optics_temperature_limit_celsius", _BOUND, "The module's own low and high limit.")
OPTICS_VOLTAGE = gauge("optics_supply_volts", PORT, "The module's supply voltage.")
OPTICS_VOLTAGE_LIMIT = gauge("optics_supply_limit_volts", _BOUND, "The module's own low and high limit.")
OPTICS_RECEIVE_POWER = gauge("optics_receive_power_watts", _LANE, "Light received.")
OPTICS_RECEIVE_POWER_LIMIT = gauge("optics_receive_power_limit_watts", _BOUND, "The module's own low and high limit.")
OPTICS_TRANSMIT_POWER = gauge("optics_transmit_power_watts", _LANE, "Light sent.")
OPTICS_TRANSMIT_POWER_LIMIT = gauge("optics_transmit_power_limit_watts", _BOUND, "The module's own low and high limit.")
