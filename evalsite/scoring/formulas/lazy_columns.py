"""Columns of counts that are counted when first read, so that one metric does not pay for the others."""

from collections.abc import Callable, Iterator, Mapping

from evalsite.scoring.counts import Column


class LazyColumns(Mapping[str, Column]):
    def __init__(self, counters: Mapping[str, Callable[[], Column]]) -> None:
        self._counters = counters
        self._counted: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._counted:
            self._counted[name] = self._counters[name]()
        return self._counted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counters)

    def __len__(self) -> int:
        return len(self._counters)
