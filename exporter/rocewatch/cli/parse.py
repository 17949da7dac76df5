import json
from pathlib import Path
from typing import BinaryIO

import click

from rocewatch.cli._common import config_option, json_option
from rocewatch.config.root import load_config
from rocewatch.errors import CommandError, RocewatchError
from rocewatch.metrics.exposition import render
from rocewatch.platforms import load_platform
from rocewatch.text import decode, printable

MAX_BYTES = 32 * 2**20


@click.command()
@click.argument("platform_name", metavar="PLATFORM")
@click.argument("device_command", metavar="COMMAND")
@click.argument("file", type=click.File("rb"))
@click.option("--device", default="saved", show_default=True, help="The value of the device label.")
@config_option()
@json_option
def command(
    platform_name: str, device_command: str, file: BinaryIO, device: str, config_path: Path | None, as_json: bool
) -> None:
    """Print the metrics that one saved output gives.

    \b
    rocewatch parse cloudengine "display dcb pfc" out.txt
    hccn_tool -i 0 -stat -g | rocewatch parse ascend "hccn_tool -i 0 -stat -g" -
    """
    load_config(config_path)
    platform = load_platform(platform_name)
    name = printable(str(getattr(file, "name", "<stdin>")))
    raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise RocewatchError(f"{name}: larger than {MAX_BYTES // 2**20} MiB")
    try:
        readings = platform.read_saved(device_command, decode(raw))
    except CommandError as error:
        raise RocewatchError(
            f"{name}: `{printable(device_command)}`: {error.reason}: {printable(str(error))}"
        ) from None
    common = {"role": platform.role, "device": device}
    if not as_json:
        click.echo(render(readings, common), nl=False)
        return
    series = [
        {
            "name": metric.name,
            "labels": common | {label: text for label, text in zip(metric.labels, labels, strict=True) if text},
            "value": value + 0,
        }
        for metric, labels, value in readings
    ]
    click.echo(json.dumps({"schema": 1, "metrics": series}, indent=2))
