"""Is it the network, and where?

Graphs here read only series of which there is one a device or an incident. Series of ports are read at one instant.
"""

from dashboards import common
from dashboards.board import Board
from dashboards.panels import COUNT, PACKETS, SHARE, Column, Panel, figures, graph, listing, tile
from dashboards.queries import FABRIC, PAUSED, PAUSING, PORT, RETRANSMITS, ROWS, TOP, UNREAD, Scope, rate

_SWITCHES, _HOSTS = Scope('role="switch"'), Scope('role="host"')
_DEVICE = "role, device"
_FIRING = 'alertname=~"Roce.+", alertstate="firing"'
_PAGES = f'{_FIRING}, severity="page"'
_DROPS = rate("switch_dropped_packets")


def _switches(title: str, reading: str, metric: str) -> Panel:
    total = f"topk({TOP}, sum by ({_DEVICE}) ({_SWITCHES(metric)}))"
    return figures(title, f"{reading} Summed over all ports, now.", _DEVICE, Column("Rate", total, PACKETS))


def _hosts(title: str, reading: str, metric: str) -> Panel:
    worst = f"topk({TOP}, topk by (device) (1, {_HOSTS.by(PORT, metric)}))"
    return figures(title, f"{reading} Each host's worst NIC, now.", PORT, Column("Share", worst, SHARE))


def board() -> Board:
    alert = "severity, alertname, device, port, origin_device, origin_port"
    firing = FABRIC.by(alert, "ALERTS", _FIRING)
    incident = FABRIC.concluded(common.INCIDENT, "roce_incident")
    tiles = [
        common.incidents_tile(),
        common.findings_tile(FABRIC),
        tile(
            "Most paused NIC",
            "The share of time that the worst NIC cannot send. Some pausing is normal; over 5% slows a job.",
            _HOSTS.by("", PAUSED),
            SHARE,
            ((0, "green"), (0.05, "orange"), (0.5, "red")),
        ),
        tile(
            "Switch drops",
            "Packets dropped in the egress queues of all switches that are read, lossy queues included.",
            f"sum({FABRIC(_DROPS)})",
            PACKETS,
            ((0, "green"), (0.001, "orange")),
        ),
        common.devices_read("Hosts read", _HOSTS),
        common.devices_read("Switches read", _SWITCHES),
    ]
    alerts = listing(
        "Firing alerts",
        f"rocewatch's alerts, before silences and inhibition; at most {ROWS}, pages first. Most need no analyzer.",
        alert,
        f"topk({ROWS}, 2 * {FABRIC.by(alert, 'ALERTS', _PAGES)} or {firing})",
        "None listed. The tiles above say how much of the fabric is read.",
    )
    history = [
        graph(
            "Incidents over time",
            "Open incidents by cause. A gap is either none or no analyzer: see Monitoring health.",
            COUNT,
            {"{{cause}}": f"count by (cause) ({incident})"},
            "None recorded in this range.",
        ),
        graph(
            "Drops by switch",
            f"The {TOP} switches with the highest peaks in the range.",
            PACKETS,
            {"{{device}}": FABRIC.top(_DEVICE, _DROPS)},
        ),
        graph(
            "Share of devices read",
            "Where this dips, the other panels were missing devices.",
            SHARE,
            {"{{role}}": f"1 - avg by (role) ({FABRIC(UNREAD)})"},
        ),
    ]
    switches = [
        _switches("Switches that drop", "Packets lost in egress queues.", _DROPS),
        _switches("Switches that send pauses", "Congestion is here or further on.", rate("pfc_sent_frames")),
        _switches("Switches that mark", "ECN marks show where queues build.", rate("port_ecn_marked_packets")),
    ]
    hosts = [
        _hosts("Hosts that are paused", "Time unable to send: victims of the network.", PAUSED),
        _hosts("Hosts that pause", "Time stopping their leaf: the cause is in the host.", PAUSING),
        _hosts("Hosts that retransmit", "Packets sent again: loss somewhere on their paths.", RETRANSMITS),
    ]
    return Board(
        "roce-overview",
        "Fabric overview",
        "Is it the network, and where?",
        {
            "Is it the network?": [tiles, [common.incidents(), alerts]],
            "Worst leaves and spines": [switches],
            "Worst hosts": [hosts],
            "Since when?": [history],
        },
    )
