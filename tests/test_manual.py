"""The manual's links lead somewhere, its messages are the program's, and its commands run."""

import functools
import os
import re
import subprocess
from pathlib import Path

from harness import BUILD, NO_GPU, ROOT, ffmpeg, framelathe, pattern, tone

DOCS = ROOT / "docs"
STRING = r'"((?:\\.|[^"\\\n])*)"'
CONVERSION = r"%[-+ #0-9.*]*[hlz]*[a-zA-Z]"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def quoted_in_column(page, heading):
    """Each piece of code in the cells under `heading`, in all tables of the page."""
    for table in re.findall(r"(?:^\|.*\n)+", prose(page), re.M):
        head, _, *rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in table.splitlines()]
        if heading in head:
            for row in rows:
                yield from re.findall(r"`([^`]+)`", row[head.index(heading)])


@functools.cache
def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}


def test_links_lead_somewhere():
    links = [(page, link) for page in [ROOT / "README.md", *DOCS.glob("*.md")]
             for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link]
    assert len(links) > 50

    def is_sound(page, link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))
    assert [f"{page.name}: {link}" for page, link in links if not is_sound(page, link)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[docs/(.*?)\]", (ROOT / "README.md").read_text(), re.M)
    assert {page.name for page in DOCS.glob("*.md")} <= set(listed)


def program_texts():
    """The sources' strings, with adjacent ones joined, and with … for each of printf's conversions."""
    comment_or_character = r"/\*(?s:.*?)\*/|//.*|'(?:\\.|[^'\\])'"
    for path in [*ROOT.glob("daemon/**/*.c"), *ROOT.glob("kernels/**/*.c")]:
        for found in re.finditer(rf"{comment_or_character}|(?P<strings>(?:{STRING}\s*)+)", path.read_text()):
            if found["strings"]:
                text = "".join(re.findall(STRING, found["strings"])).replace('\\"', '"')
                yield re.sub(f"%%|{CONVERSION}", lambda match: "%" if match[0] == "%%" else "…", text)


def test_troubleshooting_quotes_the_programs_own_messages():
    messages = list(quoted_in_column(DOCS / "troubleshooting.md", "Message"))
    assert len(messages) > 30
    # A … may also stand for several conversions, such as a size, or for a beginning that another string gives.
    texts = re.sub("…(x?…)+", "…", "\n".join(program_texts()))
    assert [message for message in messages if message.removeprefix("…") not in texts] == []


def make_inputs(folder):
    """The files that from-ffmpeg.md names."""
    (folder / "frames").mkdir(parents=True)
    still = "-frames:v 1 -update 1"
    ffmpeg(f"{pattern(20, '64x48', 10)} {tone(2)} -preset ultrafast", folder / "in.mp4", folder / "in.y4m",
           "-frames:v", 2, folder / "frames/%04d.png", *still.split(), folder / "in.jpg", *still.split(),
           folder / "logo.png")
    corners = [f"{red} {green} {blue}\n" for blue in (0, 1) for green in (0, 1) for red in (0, 1)]
    (folder / "look.cube").write_text("LUT_3D_SIZE 2\n" + "".join(corners))


def test_the_commands_for_ffmpegs_users_run():
    commands = [words for words in quoted_in_column(DOCS / "from-ffmpeg.md", "`framelathe convert`")
                if "://" not in words]
    assert len(commands) > 10
    make_inputs(Path("inputs"))
    for number, words in enumerate(commands):
        folder = Path(str(number))
        folder.mkdir()
        for path in Path("inputs").resolve().iterdir():
            (folder / path.name).symlink_to(path)
        done = subprocess.run(f"framelathe convert {words}", shell=True, cwd=folder, stdin=subprocess.DEVNULL,
                              env=os.environ | NO_GPU | {"PATH": str(BUILD.resolve())}, capture_output=True, timeout=60)
        assert done.returncode == 0, f"{words}: {done.stderr.decode()}"
        results = [path for path in [*folder.glob("out*"), *folder.glob("out/*")] if path.is_file()]
        assert done.stdout or results and all(path.stat().st_size for path in results), words


def test_the_chains_for_ffmpegs_users_run():
    chains = list(quoted_in_column(DOCS / "from-ffmpeg.md", "`-f`"))
    assert len(chains) > 10
    make_inputs(Path())
    for chain in chains:
        framelathe("convert", "in.y4m", "null:", "--frames", 2, "-f", chain, env=NO_GPU)
