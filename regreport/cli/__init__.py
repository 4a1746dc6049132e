"""The `regreport` command."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from regreport.cli.arguments import parse_arguments
from regreport.errors import RegreportError


def program() -> int:
    """`main`, in a process of its own. The collector would search the imports again and again."""
    gc.set_threshold(500_000)
    status = main()
    gc.freeze()  # and once more at exit
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 if a flag reaches `--fail-on`, and 2 on bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parse_arguments(argv)
    try:
        # Only now, so that --help need not load pandas.
        status: int = import_module(f"regreport.cli.{arguments.command}").run(arguments)
        return status
    except RegreportError as error:
        print(f"regreport: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("regreport: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as after `| head`; keep Python from flushing to the pipe again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
