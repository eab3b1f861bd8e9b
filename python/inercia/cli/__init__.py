"""The ``inercia`` command. The analysis is imported late, so that ``--help`` is quick."""

import sys
from collections.abc import Sequence

from ._parser import parse
from ._wording import in_options


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = parse(argv)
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
