"""Checking a report's page in Chromium, on screens and on paper.

With the variable SCREENSHOTS set, a picture at each width is left beside the PDFs.
"""

import unicodedata
from collections import Counter
from pathlib import Path

from javascript.running import node
from pypdf import PdfReader


def layout_faults(page, folder):
    """By width or paper, the cells that overlap or are cut off, and the text that a PDF lacks."""
    found = node(Path(__file__).with_name("layout.mjs"), page, folder)
    lines = "\n".join(found["texts"]).splitlines()
    faults, wanted = found["faults"], Counter(map(_letters, lines))
    for paper in ("A4", "Letter"):
        sheets = PdfReader(folder / f"{paper}.pdf").pages
        printed = _letters("".join(sheet.extract_text() for sheet in sheets))
        faults[paper] += [
            f"missing: {text}" for text, n in wanted.items() if printed.count(text) < n
        ]
    return {place: each for place, each in faults.items() if each}


def _letters(text):
    return "".join(unicodedata.normalize("NFKC", text).split())
