"""What the two generators of the manual's export recipes share."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path

from cases import Case, Maker


def in_directory(recipe: Callable[[], Case]) -> Maker:
    """A recipe saves into the current directory, as it does in the manual."""

    @functools.wraps(recipe)
    def make(directory: Path) -> Case:
        with contextlib.chdir(directory):
            return recipe()

    return make
