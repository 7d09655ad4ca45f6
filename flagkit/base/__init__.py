"""What every stage uses: limits, safe text, problems, locations and the disk."""

import gc


class CollectorPaused:
    """A context manager for work that makes many objects and no garbage, as a start does.

    The garbage collector would look at those objects again and again. It is left as it was found.
    """

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        if self._was_enabled:
            gc.disable()

    def __exit__(self, *exception: object) -> None:
        if self._was_enabled:
            gc.enable()
