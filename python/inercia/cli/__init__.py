"""The ``inercia`` command. The analysis is imported late, so that ``--help`` is quick."""

import atexit
import gc
import sys
from collections.abc import Sequence

from ._parser import parse
from ._wording import in_options

_OBJECTS_PER_COLLECTION = 500_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = parse(argv)
    if argv is None:
        # The process is ours. Searching the imported modules for garbage would take a tenth of a short run.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
    try:
        from ._session import run

        run(options)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        message = in_options(str(error) or "There is not enough memory.", options)
        print("inercia:", *message.splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
