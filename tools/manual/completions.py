"""Fills each shell's script in shells/ with the program's commands, flags and filters."""
import re
from pathlib import Path
from shlex import join, quote

from manual.program import Command, Filter, Flag, Program

# By the name that help gives an operand or a flag's value. Others are not completed, unless they have choices.
FILES = {"INPUT", "OUTPUT", "CONFIG", "FILE", "FOLDER"}
CHAIN = "CHAIN"
FILTER = "[NAME]"


def filled(template: str, **tables: list[str]) -> str:
    """A line that holds only `# @name@` gives way to that table, at its indent."""
    text = (Path(__file__).parent / "shells" / template).read_text("utf-8")
    return re.sub(r"(?m)^( *)# @(\w+)@$", lambda mark: "\n".join(mark[1] + line for line in tables[mark[2]]), text)


def brief(text: str) -> str:
    return re.split(r"; |\. | \(", text)[0]


def settings(described: Filter) -> str:
    """What may follow `name=` or a colon in a chain."""
    return " ".join(f"{option.name}={value}" for option in described.options for value in option.choices or [""])


def takes_files(command: Command) -> bool:
    return any(operand.strip("[].") in FILES for operand in command.operands)


def bash_value(flag: Flag) -> str:
    if flag.choices:
        return f"_framelathe_offer {join(flag.choices)}"
    return "_filedir" if flag.value in FILES else "_framelathe_chain" if flag.value == CHAIN else ":"


def bash_operand(command: Command) -> str:
    if FILTER in command.operands:
        return '_framelathe_offer "${filters[@]}"'
    return "_filedir" if takes_files(command) else '_framelathe_offer "${flags[@]}"'


def bash(program: Program) -> str:
    return filled(
        "bash",
        names=[f"local commands=({join(each.name for each in program.commands)})",
               f"local filters=({join(each.name for each in program.filters)})"],
        settings=[f"{each.name}) offers=({settings(each)}) ;;" for each in program.filters if each.options],
        flags=[f"{each.name}) flags=({join(word for flag in each.flags for word in flag.spellings)}) ;;"
               for each in program.commands],
        values=[" | ".join(f"{each.name},{word}" for word in flag.spellings) + f") {bash_value(flag)} ;;"
                for each in program.commands for flag in each.flags if flag.value],
        operands=[f"{each.name},*) {bash_operand(each)} ;;" for each in program.commands])


def zsh_flag(flag: Flag, word: str) -> str:
    meaning = re.sub(r"[][\\:]", r"\\\g<0>", brief(flag.help))
    repeats = "*" if "repeatable" in flag.help else ""
    if not flag.value:
        return f"{repeats}{word}[{meaning}]"
    action = (f"({' '.join(flag.choices)})" if flag.choices else "_files" if flag.value in FILES
              else "_framelathe_chain" if flag.value == CHAIN else " ")
    name = flag.value.replace(":", r"\:")
    return f"{repeats}{word}{'=' if word.startswith('--') else ''}[{meaning}]:{name}:{action}"


def zsh_command(command: Command) -> list[str]:
    action = "_framelathe_filters" if FILTER in command.operands else "_files" if takes_files(command) else " "
    specs = [*(zsh_flag(flag, word) for flag in command.flags for word in flag.spellings),
             *(f":{operand.strip('[]')}:{action}" for operand in command.operands)]
    return [f"{command.name}) specs=(", *(f"    {quote(spec)}" for spec in specs), ") ;;"]


def zsh(program: Program) -> str:
    return filled(
        "zsh",
        commands=[quote(f"{each.name}:{each.summary}") for each in program.commands],
        filters=[quote(f"{each.name}:{each.help}") for each in program.filters],
        settings=[f"{each.name}) settings=({settings(each)}) ;;" for each in program.filters if each.options],
        specs=[line for each in program.commands for line in zsh_command(each)])


def fish_flag(flag: Flag) -> list[str]:
    value = (["-xa", " ".join(flag.choices)] if flag.choices else ["-rF"] if flag.value in FILES
             else ["-xa", "(__framelathe_chain)"] if flag.value == CHAIN else ["-x"] if flag.value else [])
    return [*(["-s", flag.letter] if flag.letter else []), "-l", flag.name, *value, "-d", brief(flag.help)]


def fish_command(command: Command) -> list[str]:
    rules = [*map(fish_flag, command.flags)]
    if FILTER in command.operands:
        rules.append(["-a", "(__framelathe_filters)"])
    if takes_files(command):
        rules.append(["-F"])
    return [f"complete -c framelathe -n '__framelathe_after \"\"' -a {command.name} -d {quote(command.summary)}",
            *(f"complete -c framelathe -n '__framelathe_after {command.name}' {join(rule)}" for rule in rules)]


def fish(program: Program) -> str:
    return filled(
        "fish",
        filters=[f"printf '%s\\t%s\\n' {each.name} {quote(each.help)}" for each in program.filters],
        settings=[f"case {each.name}; set settings {settings(each)}" for each in program.filters if each.options],
        rules=[line for each in program.commands for line in fish_command(each)])
