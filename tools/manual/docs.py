"""Finds the passages of the docs that the man pages repeat."""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def section(page: str, title: str) -> list[str]:
    """The paragraphs, tables and examples between a heading and the next."""
    blocks: list[str] = re.findall(r"(?ms)^```.*?^```$|^\S.*?(?=\n\n|\n?\Z)", (ROOT / page).read_text("utf-8"))
    headings = [place for place, block in enumerate(blocks) if re.match("##? ", block)]
    for start, end in zip(headings, [*headings[1:], len(blocks)]):
        if blocks[start].lstrip("# ") == title:
            return [block for block in blocks[start + 1:end] if not block.startswith(("![", "<!--"))]
    sys.exit(f"{page} has no heading '{title}'; give tools/manual/pages.py its new name or page")
