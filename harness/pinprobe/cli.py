"""The `pinprobe` command: parse, call one command, and turn errors into exit codes."""

import argparse
import contextlib
import importlib
import io
import pkgutil
import signal
import sys
from collections.abc import Sequence
from types import FrameType

import pinprobe
from pinprobe import commands
from pinprobe.errors import Incomplete, PinprobeError
from pinprobe.render.text import printable

EXAMPLES = """\
examples:
  pinprobe doctor                      is the environment that I have sound?
  pinprobe init && pinprobe run        which pairs work on this machine?
  pinprobe run --workload train.py     and with my own script?
  pinprobe diagnose 2.14-1.1.0         why does this one fail, and what cures it?
  pinprobe grid                        which TensorFlow and Metal releases load together?
"""


def build_parser() -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        "pinprobe", description=pinprobe.__doc__, epilog=EXAMPLES, formatter_class=formatter
    )
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "execute"):
            summary, _, examples = (module.__doc__ or "").partition("\n\n")
            command = choices.add_parser(
                found.name,
                help=summary,
                description=summary,
                epilog=examples,
                formatter_class=formatter,
                allow_abbrev=False,
            )
            module.configure(command)
            command.set_defaults(execute=module.execute)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON is UTF-8 in any locale. Other text makes do with what the terminal can show.
        as_json = getattr(args, "json", False)
        sys.stdout.reconfigure(encoding="utf-8" if as_json else None, errors="replace")
    before = {number: signal.signal(number, _interrupt) for number in _stop_signals()}
    try:
        code: int = args.execute(args)
    except PinprobeError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(
            f"This machine failed: {error}. Stored results are safe.", Incomplete.exit_code
        )
    except KeyboardInterrupt as stop:
        number = stop.args[0] if stop.args else signal.SIGINT
        return _fail("Stopped. What was finished is stored; go on with --resume.", 128 + number)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return code


def _stop_signals() -> list[signal.Signals]:
    """SIGHUP comes when the terminal closes. Under nohup it is ignored, and stays so."""
    hangups = [s for s in signal.Signals if s.name == "SIGHUP"]  # Windows has none.
    heeded = [s for s in hangups if signal.getsignal(s) != signal.SIG_IGN]
    return [signal.SIGINT, signal.SIGTERM, *heeded]


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt(number)


def _fail(message: str, code: int) -> int:
    with contextlib.suppress(OSError):  # The terminal may have closed.
        print("pinprobe:", printable(message, keep="\n"), file=sys.stderr)
    return code
