"""The `everyfloat` command."""

import os
import signal
import sys

from ._program import locate


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited.
    os.execv(locate(), ["everyfloat", *sys.argv[1:]])


if __name__ == "__main__":
    main()
