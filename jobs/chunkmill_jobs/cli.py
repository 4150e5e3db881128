"""The command line. Its flags are made from the option models."""

import argparse
import io
import os
import re
import signal
import sys
import types
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any, Literal, NamedTuple, NoReturn, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

import chunkmill_jobs
from chunkmill.chunk.options import ChunkOptions
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError
from chunkmill_jobs import options
from chunkmill_jobs.errors import JobError


class Command(NamedTuple):
    """Runs the function of its name in `chunkmill_jobs`, and prints what that returns."""

    help: str
    model: type[BaseModel]
    positionals: tuple[str, ...] = ("output",)


_BOTH = ("input", "output")
COMMANDS = {
    "run": Command("convert and chunk; a rerun resumes or updates", options.JobOptions, _BOTH),
    "convert": Command("write documents/ and failures/ only", options.JobOptions, _BOTH),
    "chunk": Command(
        "chunk an earlier output or a docling2parquet folder", options.JobOptions, _BOTH
    ),
    "embed": Command("write embeddings/ for the chunks that have none", options.EmbedOptions),
    "show": Command("print a chunk with its citation", options.ShowOptions, ("output", "chunk_id")),
    "report": Command("write report.html", options.OutputOptions),
    "export": Command(
        "write one .chunks.jsonl a document", options.ExportOptions, ("output", "dir")
    ),
    "verify": Command("check an output", options.OutputOptions),
}
_GROUPS: dict[str, type[BaseModel]] = {"chunking": ChunkOptions, "conversion": ConvertOptions}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def flags(command: str) -> dict[str, FieldInfo]:
    """The options that a command takes, its positional ones included."""
    unused = [*ChunkOptions.model_fields, "tokens"] if command == "convert" else []
    return {
        k: field for k, field in COMMANDS[command].model.model_fields.items() if k not in unused
    }


def spellings(name: str) -> list[str]:
    names = [name, *(alias for alias, target in options.ALIASES.items() if target == name)]
    return [f"--{each.replace('_', '-')}" for each in names]


def _add_flag(group: Any, name: str, field: FieldInfo) -> None:
    kind: Any = field.annotation
    if isinstance(kind, types.UnionType) or type(None) in get_args(kind):
        kind = get_args(kind)[0]
    shown = field.default not in (None, "", [], {}, False) or field.default is True
    text = f"{field.description} (default: {field.default})" if shown else field.description or ""
    how: dict[str, Any] = {"metavar": "N" if kind in (int, float) else "TEXT"}
    if kind is bool:
        how = {"action": argparse.BooleanOptionalAction if field.default else "store_true"}
    elif get_origin(kind) is Literal:
        how = {"choices": get_args(kind)}
    elif get_origin(kind) is list:
        how["action"] = "append"
    group.add_argument(*spellings(name), help=text.replace("%", "%%"), **how)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="chunkmill", description="Documents in, Parquet chunks out.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in COMMANDS.items():
        usage = f"chunkmill {name} {' '.join(command.positionals).upper()} [options]"
        sub = commands.add_parser(
            name,
            prog=f"chunkmill {name}",
            usage=usage,
            help=command.help,
            description=command.help,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        fields = flags(name)
        for key in command.positionals:
            sub.add_argument(key, nargs="?", metavar=key.upper(), help=fields.pop(key).description)
        sub.add_argument("--config", metavar="FILE", help="a YAML job file; flags override it")
        groups = {title: sub.add_argument_group(title) for title in _GROUPS}
        for key, field in fields.items():
            title = next(
                (title for title, model in _GROUPS.items() if key in model.model_fields), ""
            )
            _add_flag(groups.get(title, sub), key, field)
    return parser


def parse(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> dict[str, Any]:
    """Flags may stand between positionals. No stray value is quoted: it may be a password."""
    found, left = parser.parse_known_args(arguments)
    given, name = vars(found), found.command
    see = f"See `chunkmill {name} --help`." if name else "See `chunkmill --help`."
    dashed = (word.partition("=")[0] for word in left if re.match(r"--|-\w$", word))
    if flag := next(dashed, None):
        known = [each for key in (flags(name) if name else ()) for each in spellings(key)]
        raise UsageError(f"{options.unknown(flag, ['--config', *known])} {see}")
    wanted = COMMANDS[name].positionals if name else ()
    open_ = [key for key in wanted if key not in given]
    if len(left) > len(open_) or any(word.startswith("-") for word in left):
        takes = " ".join([*map(str.upper, wanted), "and --flags only"])
        quote = " Put a glob, or a path with spaces, in quotes." if "input" in wanted else ""
        raise UsageError(f"Too many arguments: it takes {takes}.{quote} {see}")
    return given | dict(zip(open_, left, strict=False))


def execute(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    parser = build_parser()
    try:
        given = parse(parser, arguments)
        name = given.pop("command")
        if given.pop("version"):
            from importlib.metadata import version

            print(version("chunkmill"))
            return 0
        if not name:
            parser.print_help()
            return 2
        for key in given.keys() & {"input_options", "output_options", "dir_options"}:
            given[key] = options.parse_yaml(given[key], f"--{key.replace('_', '-')}")
        with redirect_stdout(io.StringIO()):  # Ray prints every lost node and retried task
            result = getattr(chunkmill_jobs, name)(**given)
        print(result)
        return getattr(result, "exit_status", 0)
    except UsageError as error:
        status, message = 2, str(error)
    except JobError as error:
        status, message = 1, f"{str(error).rstrip('.')}. Finished shards are kept: a rerun resumes."
    except KeyboardInterrupt:
        status, message = 1, "Stopped. Finished shards are kept: a rerun resumes."
    print(f"chunkmill: {message}", file=sys.stderr)
    return status


def main() -> NoReturn:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(execute(sys.argv[1:]))
