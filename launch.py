"""Open the app: the same as `rankviz ui`."""

import sys

from rankviz.cli import main

if __name__ == "__main__":
    main(["ui", *sys.argv[1:]])
