"""The entry point of `python -m raglan`, which embeds and searches the lines of a text file."""

import sys

from raglan._text.cli import main

if __name__ == "__main__":
    sys.exit(main())
