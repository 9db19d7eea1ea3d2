"""The entry point of `uprof-profiler-mcp`: hotprof's server, under that name."""
import os
import sys

from hotprof.session import require_hotprof


def main() -> None:
    try:
        os.execv(require_hotprof(), ["uprof-profiler-mcp", *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"uprof-profiler-mcp: {error}")


if __name__ == "__main__":
    main()
