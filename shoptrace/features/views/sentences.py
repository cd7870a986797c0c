"""Text as sentences, in any script."""

import re

from shoptrace.basics.text import mask_numbers
from shoptrace.features.views.masking import Mask

_LONGEST_TEXT = 300_000  # characters
_LONGEST_SENTENCE = 400
# A full stop ends a sentence only before a space; those of Asian scripts need none.
_END = re.compile(r"[.!?؟։۔\n。！？।॥።။](?:(?<![.!?؟։۔])|[ \n])")


def sentences(text: str, mask: Mask) -> list[str]:
    """The distinct sentences in lower case, with the shop's name and all numbers masked."""
    lines = dict.fromkeys(text[:_LONGEST_TEXT].lower().split("\n"))
    text = "\n".join([" ".join(line.split()) for line in lines]) + "\n"
    parts = _END.split(mask_numbers(mask.in_prose(text)))
    return list(dict.fromkeys([part.strip()[:_LONGEST_SENTENCE] for part in parts if part]))
