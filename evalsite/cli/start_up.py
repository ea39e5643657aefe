"""Settings of the command's own process that shorten its start. A program that imports evalsite gets none."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from types import ModuleType

# Our libraries import these for work that we never ask of them.
UNUSED_MODULES = (
    # By sacrebleu, for its downloads and tables. The first brings in all of Redis.
    "portalocker",
    "colorama",
    "lxml.etree",
    "wcwidth",
    # By SciPy, which copies every name in NumPy.
    "numpy.f2py",
    "numpy.fft",
    "numpy.ma",
    "numpy.polynomial",
    "numpy.testing",
    # By PyArrow.
    "pydoc",
)


class _LoadOnUse:
    """An import hook. Each of `UNUSED_MODULES` runs only if one of its names is read."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in UNUSED_MODULES:
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


def collect_garbage_seldom() -> None:
    """Collecting while libraries load, and again at exit, takes a fifth of a short command's time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def load_libraries_lightly(arguments: Sequence[str]) -> None:
    sys.meta_path.insert(0, _LoadOnUse)
    # Our matrices are too small to repay BLAS's threads. A user's own scorer would inherit the setting.
    if not any(argument.startswith("--scorer") for argument in arguments):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
