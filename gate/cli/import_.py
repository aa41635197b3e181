"""`gate import`."""

from pathlib import Path

import click

from gate.cli.options import FILE, FOLDER


@click.command("import")
@click.argument("file", type=FILE)
@click.option("--out", type=FOLDER, required=True, help="Where cases.jsonl and the outputs go.")
@click.option("--select", metavar="SYSTEM", help="The system to take, if the file holds several.")
@click.option(
    "--map",
    "maps",
    metavar="COLUMN=FIELD",
    multiple=True,
    help="Read one of the file's columns as a field, such as `answer=output`. May be repeated.",
)
@click.option(
    "--as",
    "name",
    type=click.Choice(["outputs", "baseline", "candidate"]),
    default="outputs",
    show_default=True,
    help="The name of the outputs' file, so that one folder can hold both sides.",
)
@click.option("--force", is_flag=True, help="Replace outputs, and the text of cases, that differ.")
def command(
    file: Path, out: Path, select: str | None, maps: tuple[str, ...], name: str, force: bool
) -> None:
    """Turn another tool's file into cases and outputs.

    Reads promptfoo results, Inspect logs, AlpacaEval and Arena-Hard answers, and any table.
    """
    from gate.files import Source
    from gate.importers import folder, formats, samples
    from gate.importers.mapping import Mapping
    from gate.text import code, log_safe

    found = formats.read(Source.of(file), Mapping.parse(maps))
    chosen = samples.number_repeats(str(file), samples.select(str(file), found.samples, select))
    told = folder.save(file, chosen, out, name, force=force)
    system = f", system {code(chosen[0].system)}" if chosen[0].system else ""
    for line in (f"Read {file} as {found.kind}{system}.", *told, *found.notes):
        click.echo(log_safe(line))
