from pathlib import Path

import click

from ..classroom.handout import write_handout
from ..classroom.notebooks import CourseError


@click.command()
@click.argument("masters", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace a notebook in --out even if it was edited.")
def handout(masters: tuple[Path, ...], out: Path, force: bool) -> None:
    """Make students' notebooks from masters, or from a folder of masters."""
    for place in masters:
        if not (paths := sorted(place.glob("*.ipynb")) if place.is_dir() else [place]):
            raise CourseError(f"No notebooks in {place}.")
        for master in paths:
            click.echo(f"Wrote {write_handout(master, out, force)}")
