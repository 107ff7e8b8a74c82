"""Text that is safe to print. A colour code can stand inside a token, so this comes before masking."""

import re

_TERMINAL_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SURROGATES = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """The text without lone surrogates, which no encoder takes."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def plain(text: str) -> str:
    """Text that any encoder takes, and that cannot steer a terminal. Nothing is masked."""
    return well_formed(_TERMINAL_CONTROLS.sub("", text))
