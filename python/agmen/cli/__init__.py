"""The ``agmen`` command. Each public module here is a subcommand, defined by its ``command``."""

import io
import pkgutil
import sys
from importlib import import_module

import typer


def build_app() -> typer.Typer:
    """The Typer application with every subcommand."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def agmen() -> None:
        """Crowds, battles and flown missions on a SIMD simulation kernel."""

    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command(module.name)(import_module(f"{__name__}.{module.name}").command)
    return app


def main() -> None:
    """Run the command line; bad input ends it with one line and status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Some terminals take only ASCII.
    try:
        build_app()(prog_name="agmen")
    except (ValueError, OSError) as error:
        sys.exit(f"agmen: {error}")
    except OverflowError:
        sys.exit("agmen: a number is too large for this")
    except MemoryError:
        sys.exit("agmen: there is not enough memory for this")
