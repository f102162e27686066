"""Asks the built program for its commands, flags and filters."""
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Flag:
    name: str
    letter: str  # Empty if it has none, as is `value` for a switch.
    value: str
    help: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]

    @property
    def choices(self) -> list[str]:
        """Help lists them as "a, b or c": before the default, or at its start if other names work too."""
        listed = r"((?:[\w-]+, )*[\w-]+ or [\w-]+)"
        found = re.search(rf"\({listed}; default: ", self.help) or re.match(rf"{listed} \(", self.help)
        return re.split(", | or ", found[1]) if found and self.value else []


@dataclass(frozen=True)
class Command:
    name: str
    operands: list[str]
    summary: str
    flags: list[Flag]
    details: str


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    values: str
    default: str
    choices: list[str]


@dataclass(frozen=True)
class Filter:
    name: str
    help: str
    details: str
    options: list[Option]


@dataclass(frozen=True)
class Program:
    version: str
    commands: list[Command]
    filters: list[Filter]


def ask(program: str, *words: str) -> str:
    return subprocess.check_output([Path(program).absolute(), *words], encoding="utf-8")


def read_flag(entry: str) -> Flag:
    found = re.fullmatch(r"  (?:-(\w), )?--([\w-]+) (\S*) +(.+)", entry, re.S)
    if not found:
        sys.exit(f"cannot read '{entry}' as a flag; make {__file__} agree with daemon/cli/help.c")
    return Flag(found[2], found[1] or "", found[3], " ".join(found[4].split()))


def read_command(program: str, name: str) -> Command:
    head, table, *details = ask(program, name, "--help").split("\n\n", 2)
    usage, summary = head.splitlines()
    entries = re.split(r"\n(?=  -)", table)[1:]
    return Command(name, usage.split()[3:-1], summary.removesuffix("."), [*map(read_flag, entries)], "".join(details))


def read_option(option: dict[str, Any]) -> Option:
    default = option["default"]
    if isinstance(default, (bool, float)):
        default = json.dumps(default).removesuffix(".0")
    choices = ["true", "false"] if option["type"] == "switch" else option.get("choices", [])
    return Option(option["name"], option["help"], option["values"], str(default), choices)


def describe(program: str) -> Program:
    listed = ask(program, "--help").split("Commands:\n")[1].split("\n\n")[0]
    commands = [read_command(program, line.split()[0]) for line in listed.splitlines()]
    filters = [Filter(each["name"], each["help"], each["details"], [*map(read_option, each["options"])])
               for each in json.loads(ask(program, "filters", "--json"))["filters"]]
    return Program(ask(program, "--version").split()[1], commands, filters)
