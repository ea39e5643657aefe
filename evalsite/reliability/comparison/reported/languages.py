"""One code for a language however people write it, so that `English`, `eng` and `en-US` are all `en`."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import cast


@lru_cache(1024)
def plain_language(text: str, *, is_pair: bool = False) -> str:
    """Regions and scripts are dropped. Only where `is_pair` is `en-de` two languages, not a regional one."""
    text = re.sub(r"\(.*?\)", "", text).strip()
    if whole := _codes().get(text.casefold()):
        return whole
    first, *others = re.split(r"\s+to\s+|[\s_/>→–-]+", text)
    code = _codes().get(first.casefold())
    if code is None:
        return text.casefold().replace("_", "-")
    if not is_pair:
        # Two names, as in `Norwegian Sign`, may be another language than the first alone.
        return text.casefold() if " " in text else code
    languages = [code]
    for part in others:
        is_region = len(part) == 2 and part.isupper() and not text.isupper()
        if not is_region and part.casefold() in _codes():
            languages.append(_codes()[part.casefold()])
    return "-".join(languages)


@cache
def _codes() -> dict[str, str]:
    """By English name, code or alias, from Unicode's CLDR."""
    from babel.core import Locale, get_global

    names = cast(Mapping[str, str], Locale("en").languages)
    codes = {name.casefold(): code.partition("_")[0] for code, name in names.items()}
    codes |= {alias: code.partition("_")[0] for alias, code in get_global("language_aliases").items()}
    return codes | {code: code for code in names if "_" not in code}
