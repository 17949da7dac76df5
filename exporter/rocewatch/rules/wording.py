"""Pieces of annotation templates. What may change while an alert fires is looked up here, not kept in its labels."""

from rocewatch.rules.topology import LINK

DEVICE = "{{ $labels.device }}"
PORT = "{{ $labels.port }}"
PRIORITY = "{{ $labels.priority }}"
HERE = f"{DEVICE} {PORT}"
QUEUE = f"{HERE} queue {PRIORITY}"
VALUE = '{{ printf "%.4g" $value }}'
PERCENT = "{{ humanizePercentage $value }}"

ITS_VALUE = "{{ humanize .Value }}"
ITS_PERCENT = "{{ humanizePercentage .Value }}"
ITS_SIZE = "{{ humanize1024 .Value }}B"

_NOT_OF_SERIES = ("__name__", "alertname", "alertgroup", "severity")
ORIGIN = ("origin_device", "origin_port")


def each(query: str, text: str, *without: str, otherwise: str = "") -> str:
    """`text` for each result of `query`, in which `@` stands for the alert's labels, less `without`, as matchers."""
    skipped = "|".join((*_NOT_OF_SERIES, *without))
    return (
        '{{ $own := "" }}{{ range $name, $text := $labels }}'
        f'{{{{ if not (match "^({skipped})$" $name) }}}}'
        '{{ $own = printf "%s%s=%q," $own $name $text }}{{ end }}{{ end }}'
        f"{{{{ range printf `{query.replace('@', '%[1]s')}` $own | query }}}}{text}"
        f"{'{{ else }}' + otherwise if otherwise else ''}{{{{ end }}}}"
    )


def figure(series: str, *without: str, text: str = ITS_VALUE) -> str:
    return each(f"max({series}{{@}})", text, *without, otherwise="(not read)")


def far_end(*without: str) -> str:
    peer = "{{ .Labels.peer_device }} {{ .Labels.peer_port }}"
    return f"Far end: {each(LINK + '{@}', peer, 'priority', *without, otherwise='not known')}."


def nic_commands(*getters: str, port: str = "$labels.port") -> str:
    npu = f'{{{{ reReplaceAll "^npu" "" {port} }}}}'
    on_npu = "; ".join(f"hccn_tool -i {npu} {getter}" for getter in getters)
    return f'{{{{ if match "^npu[0-9]+$" {port} }}}}{on_npu}{{{{ else }}}}ethtool -S {{{{ {port} }}}}{{{{ end }}}}'


def switch_commands(*displays: str, port: str = PORT) -> str:
    return "; ".join(f"display {display} {port}" for display in displays)


def by_role(on_host: str, on_switch: str) -> str:
    return f'{{{{ if eq $labels.role "host" }}}}{on_host}{{{{ else }}}}{on_switch}{{{{ end }}}}'


def next_steps(commands: str) -> str:
    return f"Next, on {DEVICE}: {commands}"


def lines(*parts: str) -> str:
    return "\n".join(parts)


def incident_url(analyzer_url: str) -> str:
    """The analyzer's page, opened at the alert's origin, or else at its port."""
    device, port = (
        f'{{{{ or $labels.origin_{name} $labels.{name} | urlquery | reReplaceAll "[+]" "%20" }}}}'
        for name in ("device", "port")
    )
    return f"{analyzer_url}/{{{{ if or $labels.origin_port $labels.port }}}}#{device}/{port}{{{{ end }}}}"
