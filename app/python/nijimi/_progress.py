"""Where the core shows how far it is."""

import sys


def is_live() -> bool:
    """Whether a person watches, at a terminal or in a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def show(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
