"""Tells the old program's own code from that of the packages that it uses."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from types import FrameType

import attrs


@attrs.frozen
class OwnCode:
    """The target's package, and what lies beside it in a checkout.

    Attributes:
        package: The first part of the name of the target's module.
        folders: Where the program's other modules may lie. An installed program has no such folder.
    """

    package: str
    folders: list[str]

    def has(self, frame: FrameType) -> bool:
        package = package_of(frame)
        if package == self.package:
            return True
        if package == "flagkit":
            return False
        file = frame.f_code.co_filename
        for folder in self.folders:
            top = os.path.join(folder, package)
            if file == top + ".py" or file.startswith(top + os.sep):
                return True
        return False

    def frames_behind(self, frame: FrameType | None) -> list[FrameType]:
        """Return the program's own frames that led to this one, with the nearest first.

        What another package does as it is imported is its own business, so that has none.
        """
        own = []
        for caller in callers(frame):
            if self.has(caller):
                own.append(caller)
            elif caller.f_code.co_name == "<module>":
                break
        return own

    def is_importing_another_package(self, frame: FrameType) -> bool:
        for caller in callers(frame):
            if self.has(caller) or package_of(caller) == "__main__":
                return False
            if caller.f_code.co_name == "<module>":
                return True
        return False


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_standard_library(frame: FrameType) -> bool:
    return package_of(frame) in sys.stdlib_module_names


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back
