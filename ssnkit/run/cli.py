"""The `ssnkit` command."""

import shutil
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from ssnkit import shipped

app = typer.Typer(
    help="Single-sample and ceRNA gene networks, from a parameter file to a report.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


@app.command()
def run(
    files: Annotated[list[Path], typer.Argument(help="Parameter files, or folders of them.", show_default=False)],
    out: Annotated[Path, typer.Option(help="The folder for the reports.")] = Path("reports"),
    jobs: Annotated[int, typer.Option(min=1, help="Studies to run at once; each needs its own memory.")] = 1,
    skip_missing_data: Annotated[
        bool, typer.Option("--skip-missing-data", help="Skip studies whose published data cannot be fetched.")
    ] = False,
) -> None:
    """Run studies, and write each one's report, notebook, tables and figures."""
    try:
        from ssnkit.run.batch import Batch  # loads Jupyter, which --help and init do without

        batch = Batch(out, skip_missing_data=skip_missing_data)
        batch.run(list(dict.fromkeys(file for path in files for file in _parameter_files(path))), jobs=jobs)
    except KeyboardInterrupt:
        _quit("Interrupted. Earlier reports are as they were.", 130)
    except OSError as error:
        _quit(str(error))
    raise typer.Exit(1 if batch.failed else 0)


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where to write them.")]) -> None:
    """Write the notebooks and example parameter files into a folder. Files that exist are left alone."""
    for source in sorted([*shipped.path("notebooks").glob("*.ipynb"), *shipped.path("params").rglob("*.yaml")]):
        target = folder / source.relative_to(shipped.path())
        if target.exists():
            typer.echo(f"Kept {target}, which exists.")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)  # not the permissions: the package may be read-only
        except OSError as error:
            _quit(str(error))
    typer.echo(f"The notebooks and parameter files are in {folder}. From there, try: ssnkit run params/null_model.yaml")
    typer.echo("To run a notebook that you have edited, give its path, as in 'notebook: notebooks/lioness.ipynb'.")


def _parameter_files(path: Path) -> list[Path]:
    found = sorted([*path.glob("*.yaml"), *path.glob("*.yml")]) if path.is_dir() else [path]
    return found or _quit(f"{path} holds no .yaml file.")


def _quit(message: str, code: int = 1) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(code)
