"""Runs the command line as `python -m scriptid`."""

from scriptid.cli import main

if __name__ == "__main__":
    main()
