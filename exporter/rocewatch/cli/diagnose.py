from __future__ import annotations

import json
from pathlib import Path

import click

from rocewatch.cli._common import Exit, config_option, json_option

_EXITS = {"healthy": Exit.OK, "found": Exit.FOUND, "too-little-data": Exit.TOO_LITTLE_DATA}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True))
@json_option
@config_option()
@click.pass_context
def command(ctx: click.Context, paths: list[Path], as_json: bool, config_path: Path | None) -> None:
    """Give a verdict on job logs and benchmark output."""
    from rocewatch.jobs.logs.reader import Source, files_in
    from rocewatch.jobs.logs.survey import Survey
    from rocewatch.jobs.logs.verdict import diagnose
    from rocewatch.report.diagnosis import diagnosis_json

    survey = Survey()
    for path in files_in(paths):
        survey.read(Source(path, lambda size: None))
    diagnosis = diagnose(survey)
    click.echo(json.dumps(diagnosis_json(diagnosis), indent=2))
    ctx.exit(_EXITS[diagnosis.status])
