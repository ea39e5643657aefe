"""Where the templates are, and the Jinja engine for those that must render without Django."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

_PACKAGE = Path(__file__).parents[1]
# The wheel carries them inside the package; a checkout has them beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(name: str, /, **context: object) -> str:
    """Render a report or a chart. All values are escaped, and what SVG cannot hold is replaced."""
    return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", _engine().get_template(name).render(context))


@cache
def _engine() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
