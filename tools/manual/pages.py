"""What each man page holds."""
import itertools
import os
import re
import textwrap
import time

from manual import roff
from manual.docs import section
from manual.program import Command, Filter, Flag, Program

TITLES = {"framelathe": 1, "framelathe.conf": 5, "framelathe-filters": 7}


def page(program: Program, docs: str, name: str, summary: str, body: list[str]) -> str:
    others = ", ".join(f"{roff.bold(other)}({number})" for other, number in TITLES.items() if other != name)
    date = time.strftime("%Y-%m-%d", time.gmtime(float(os.environ.get("SOURCE_DATE_EPOCH", time.time()))))
    text = "\n".join([
        f'.TH {roff.plain(name.upper())} {TITLES[name]} {date} "framelathe {program.version}"',
        ".nr HY 0", ".nh", ".ad l",  # Keys and paths must not be hyphenated.
        roff.heading("Name"), roff.plain(f"{name} - {summary}"), *body, roff.heading("See also"), others,
        roff.paragraph(f"The whole manual and example configs are in {roff.italic(docs)}."), "",
    ])
    return re.sub(r"(?m)^(\.S[HS] .*\n)\.PP\n", r"\1", text)  # A heading begins a paragraph itself.


def passages(path: str, *titles: str) -> list[str]:
    return [part for title in titles for part in [roff.heading(title), *map(roff.block, section(path, title))]]


def flag_item(flag: Flag) -> str:
    term = ", ".join(map(roff.bold, flag.spellings)) + (f" {roff.italic(flag.value)}" if flag.value else "")
    return roff.item(term, roff.plain(flag.help))


def usage(command: Command) -> str:
    return " ".join([roff.bold(f"framelathe {command.name}"), *map(roff.italic, command.operands), "[options]"])


def details(command: Command) -> list[str]:
    """In help, examples are indented."""
    runs = [(is_example, "\n".join(lines)) for text in command.details.split("\n\n")
            for is_example, lines in itertools.groupby(text.splitlines(), lambda line: line.startswith(" "))]
    return [roff.example(textwrap.dedent(text)) if is_example else roff.paragraph(roff.plain(text))
            for is_example, text in runs]


def commands(program: Program, docs: str) -> str:
    shared = [flag for flag in program.commands[0].flags if all(flag in each.flags for each in program.commands)]
    usages = [*map(usage, program.commands), roff.bold("framelathe --version")]
    body = [roff.heading("Synopsis"), "\n.br\n".join(usages),
            roff.heading("Description"), roff.block(section("README.md", "framelathe")[0]),
            roff.heading("Options"), "Every command takes these.", *map(flag_item, shared), roff.heading("Commands")]
    for command in program.commands:
        body += [roff.subheading(" ".join([command.name, *command.operands])), roff.plain(f"{command.summary}."),
                 *(flag_item(flag) for flag in command.flags if flag not in shared), *details(command)]
    body += passages("docs/reference.md", "Inputs and outputs", "Folders")
    statuses = itertools.dropwhile(lambda block: not block.startswith("| Exit status"),
                                   section("docs/reference.md", "Commands"))
    body += [roff.heading("Exit status"), *map(roff.block, statuses)]
    return page(program, docs, "framelathe", "filter cameras, videos and pictures on a GPU or the CPU", body)


def keys(block: str) -> str:
    """The reference lists flags beside keys. Only the keys belong here."""
    if not block.startswith("| Of `convert` |"):
        return roff.block(block)
    return "\n".join(roff.item(roff.inline(key), roff.inline(f"{meaning}. As {flag}" if flag else meaning))
                     for flag, key, meaning in roff.rows(block)[1:] if key)


def config(program: Program, docs: str) -> str:
    body = [roff.heading("Synopsis"), roff.italic("/etc/framelathe/framelathe.conf"),
            roff.heading("Description"), *map(roff.block, section("docs/reference.md", "Configs")),
            roff.heading("Options"), *map(keys, section("docs/reference.md", "Options")),
            *passages("docs/reference.md", "Live pipelines", "Segments", "Clips", "Mosaics"),
            *passages("docs/integrations.md", "MQTT"), *passages("docs/service.md", "Reloading")]
    return page(program, docs, "framelathe.conf", "the pipelines that framelathe runs", body)


def filter_parts(described: Filter) -> list[str]:
    return [roff.subheading(described.name), roff.inline(f"{described.help}. {described.details}"),
            *(roff.item(roff.bold(each.name),
                        roff.inline(f"{each.help} ({each.values or 'text'}; default: {each.default})"))
              for each in described.options)]


def filters(program: Program, docs: str) -> str:
    # A man page has no pictures to speak of.
    introduction = [re.sub(r"The\s+pictures\s[^.]*\.", "", block) for block in section("docs/filters.md", "Filters")]
    body = [roff.heading("Description"), *map(roff.block, introduction), roff.heading("Filters"),
            *(part for each in program.filters for part in filter_parts(each))]
    return page(program, docs, "framelathe-filters", "the filters of framelathe, and their options", body)
