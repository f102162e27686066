"""Turns plain text, and the little Markdown that the docs use, into the man macros."""
import re
import unicodedata


def plain(text: str) -> str:
    """Quotes and dashes stay ASCII, so that what is copied from a page works in a shell."""
    # Print fonts lack most raised digits.
    text = re.sub("[⁰¹²³]*[⁴-⁹][⁰¹²³⁴-⁹]*", lambda power: "^" + unicodedata.normalize("NFKC", power[0]), text)
    special = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    escaped = "".join(special.get(each, each) if each.isascii() else rf"\[u{ord(each):04X}]" for each in text)
    return re.sub(r"(?m)^\.", r"\\&.", escaped)


def bold(text: str) -> str:
    return rf"\fB{plain(text)}\fR"


def italic(text: str) -> str:
    return rf"\fI{plain(text)}\fR"


def inline(markdown: str) -> str:
    """Code is bold, and a link is its words."""
    text = re.sub(r"\[([^\[\]]+)\]\([^()]+\)", r"\1", " ".join(markdown.split()))
    pieces = re.sub(r"\\([|*])", r"\1", text).split("`")
    return "".join(bold(piece) if place % 2 else plain(piece) for place, piece in enumerate(pieces))


def heading(title: str) -> str:
    return f".SH {plain(title.upper())}"


def subheading(title: str) -> str:
    return f".SS {plain(title)}"


def paragraph(roff: str) -> str:
    return f".PP\n{roff}"


def item(term: str, roff: str) -> str:
    return f".TP\n{term}\n{roff}"


def example(text: str) -> str:
    return f".IP\n.EX\n{plain(text)}\n.EE"


def rows(markdown: str) -> list[list[str]]:
    """With the header, and without the rule under it."""
    header, _, *body = markdown.splitlines()
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in [header, *body]]


def table(markdown: str) -> str:
    """As a list, since its last column is too long for a terminal."""
    header, *body = rows(markdown)
    parts = [] if header[-1] else [subheading(header[0])]
    for term, *between, text in body:
        notes = [f"{title}: {cell}" for title, cell in zip(header[1:], between) if cell]
        parts.append(item(inline(term), inline(". ".join([text, *notes]))))
    return "\n".join(parts)


def block(markdown: str) -> str:
    if markdown.startswith("```"):
        return example("\n".join(markdown.splitlines()[1:-1]))
    if markdown.startswith("#"):
        return subheading(markdown.lstrip("# "))
    if markdown.startswith("|"):
        return table(markdown)
    if markdown.startswith("- "):
        return "\n".join(f".IP \\(bu 2\n{inline(each)}" for each in markdown[2:].split("\n- "))
    return paragraph(inline(markdown))
