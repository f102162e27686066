"""The man pages and completions that the build makes hold all that the program offers."""
import json
import re

import pytest
from harness import BUILD, ROOT, framelathe


def made(name):
    return (BUILD / "tools" / name).read_text().replace(r"\-", "-")


@pytest.fixture(scope="module")
def flags():
    commands = re.findall(r"^  ([a-z]+) {2,}\S", framelathe("--help").stdout.decode(), re.M)
    found = {command: re.findall(r"^  (?:-., )?--([a-z-]+)", framelathe(command, "--help").stdout.decode(), re.M)
             for command in commands}
    assert "overwrite" in found["convert"]
    return found


@pytest.fixture(scope="module")
def options():
    filters = json.loads(framelathe("filters", "--json").stdout)["filters"]
    found = {each["name"]: [option["name"] for option in each["options"]] for each in filters}
    assert "sigma" in found["gaussian"]
    return found


def test_the_man_pages_hold_every_command_flag_filter_and_key(flags, options):
    common, *parts = made("framelathe.1").split("\n.SS ")
    parts = {part.split()[0]: part for part in parts}
    for command, names in flags.items():
        for name in names:
            assert rf"\fB--{name}\fR" in common + parts[command], (command, name)
    parts = {part.split()[0]: part for part in made("framelathe-filters.7").split("\n.SS ")}
    for filter_name, names in options.items():
        assert re.findall(r"^\.TP\n\\fB(\w+)", parts[filter_name], re.M) == names
    keys = re.findall(r"FL_OPTION_\w+\(\w+, (\w+)", (ROOT / "daemon/config/keys.c").read_text())
    assert len(keys) > 15
    for key in keys:
        assert re.search(rf"\\fB(\w+\.)?{key}\\fR", made("framelathe.conf.5")), key


@pytest.mark.parametrize("script, flag_pattern, filter_pattern, option_pattern", [
    ("framelathe", r" {}\) flags=\([^)]*--{}[ )]", r"local filters=.*\b{}\b", r" {}\) offers=.*\b{}="),
    ("_framelathe", r" {}\) specs=\(\n(?: +'.*\n)*? +'\*?--{}=?\[", " '{}:", r" {}\) settings=.*\b{}="),
    ("framelathe.fish", "_after {}' .*-l {} ", "printf .* {} '", r"case {}; .*\b{}="),
], ids=["bash", "zsh", "fish"])
def test_the_completions_hold_every_command_flag_and_filter(flags, options, script, flag_pattern, filter_pattern,
                                                            option_pattern):
    text = made(script)
    for command, names in flags.items():
        for name in names:
            assert re.search(flag_pattern.format(command, name), text), (command, name)
    for filter_name, names in options.items():
        assert re.search(filter_pattern.format(filter_name), text), filter_name
        for name in names:
            assert re.search(option_pattern.format(filter_name, name), text), (filter_name, name)
