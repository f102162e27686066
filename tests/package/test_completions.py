"""Presses Tab in the real shells, and looks at the command that they then run."""
import os
from pathlib import Path

import pexpect
import pytest
from chroot import need, output_of

TYPED = {
    "conv\t": "convert",
    "--vers\t": "--version",
    "check --pro\t": "check --probe",
    "check --overw\t": "check --overw",
    "run cam\t": "run cameras.conf",
    "convert my\t": "convert my film.mp4",
    "convert a b --backend cu\t": "convert a b --backend cuda",
    "convert a b --audio=co\t": "convert a b --audio=copy",
    "convert a b --codec he\t": "convert a b --codec hevc",
    "convert a b --frames cam\t": "convert a b --frames cam",
    "status --token-file cam\t": "status --token-file cameras.conf",
    "devices cam\t": "devices cam",
    "filters gau\t": "filters gaussian",
    "bench -f gau\t": "bench -f gaussian",
    "bench --filters=gau\t": "bench --filters=gaussian",
    "bench -f gaussian=2,sca\t": "bench -f gaussian=2,scale",
    "bench -f gray,gaussian=si\t": "bench -f gray,gaussian=sigma=",
    "bench -f scale=640:method=la\t": "bench -f scale=640:method=lanczos",
}


def start_of(shell, share):
    """The shell's arguments, and what makes it look under this prefix as it does under /usr."""
    Path("fish/generated_completions").mkdir(parents=True)  # Or fish would read all man pages in the background.
    return {
        "bash": (["--norc"], "source /usr/share/bash-completion/bash_completion"),
        "zsh": (["-f"], f"fpath=({share}/zsh/* $fpath); autoload compinit; compinit -u -D"),
        "fish": ([], "set fish_autosuggestion_enabled 0"),
    }[shell]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes(prefix, shell, own):
    need(shell, shell)
    here = Path.cwd()
    for name in ("cameras.conf", "my film.mp4"):
        Path(name).touch()
    Path("bin").mkdir()
    Path("bin/framelathe").write_text('#!/bin/sh\necho "ran<$*>"\n')
    Path("bin/framelathe").chmod(0o755)
    arguments, preparation = start_of(shell, prefix / "share")
    terminal = own(pexpect.spawn(shell, arguments, encoding="utf-8", dimensions=(50, 200), env={
        "PATH": f"{here}/bin:{os.defpath}", "HOME": str(here), "XDG_DATA_HOME": str(here), "TERM": "xterm",
        "XDG_DATA_DIRS": str(prefix / "share"), "LANG": "C.UTF-8"}))
    terminal.sendline(preparation)
    results = {}
    for keys in TYPED:
        terminal.expect_exact("\x1b[?2004h")  # The line editor is reading keys.
        terminal.send(f"framelathe {keys}\r")
        terminal.expect("ran<(.*?)>")
        results[keys] = terminal.match[1]
    assert results == TYPED


def test_the_bash_script_passes_shellcheck(prefix):
    need("shellcheck", "shellcheck")
    assert output_of("shellcheck", prefix / "share/bash-completion/completions/framelathe") == ""
