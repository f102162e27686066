"""What meson install puts in place works from there."""
import json
import re
import shutil
from pathlib import Path

import pytest
from chroot import need, output_of
from harness import BUILD, ROOT, frame_count


def test_the_unit_runs_the_program_under_its_prefix(prefix):
    chosen = next(option["value"] for option in json.loads(output_of("meson", "introspect", "--buildoptions", BUILD))
                  if option["name"] == "prefix")
    unit = (prefix / "lib/systemd/system/framelathe.service").read_text()
    assert re.findall(r"^Exec\w+=(\S*framelathe) ", unit, re.M) == [f"{chosen}/bin/framelathe"] * 2
    assert (prefix / "lib/sysusers.d/framelathe.conf").read_text().startswith("u framelathe ")


@pytest.mark.parametrize("page", ["framelathe.1", "framelathe.conf.5", "framelathe-filters.7"])
def test_man_finds_each_page_and_groff_has_no_complaint(prefix, page):
    need("man", "man-db")
    name, number = page.rsplit(".", 1)
    shown = output_of("man", "-M", prefix / "share/man", number, name)
    assert re.search(rf"NAME\s+{name} - ", shown)
    assert not re.search(r"`|\]\(|\|---|\\f", shown)
    for device in ("utf8", "ps"):
        assert output_of("sh", "-c", f"groff -man -ww -z -T{device} man{number}/{page} 2>&1",
                         cwd=prefix / "share/man") == ""


def test_every_link_of_the_docs_leads_somewhere(prefix):
    links = [page.parent / target for page in (prefix / "share/doc/framelathe").rglob("*.md")
             for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())]
    assert len(links) > 30
    assert [link for link in links if not link.exists()] == []


def test_every_example_is_there_and_says_to_copy_it(prefix):
    examples = prefix / "share/doc/framelathe/config"
    names = {path.name for path in (ROOT / "config").glob("*.conf")} | {"framelathe.conf"}
    assert {path.name for path in examples.glob("*.conf")} == names, "list it in config/meson.build"
    for name in names:
        text = (examples / name).read_text()
        assert "Copy it" in text.splitlines()[0]
        assert not re.search("tools/|config/", text)


def test_a_copied_example_runs(prefix):
    shutil.copy(prefix / "share/doc/framelathe/config/several-outputs.conf", ".")
    output_of(prefix / "bin/framelathe", "run", "several-outputs.conf")
    assert frame_count(Path("out/street.mp4")) == 90
