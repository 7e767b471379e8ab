"""Fails if gen/ is not what the templates and specs give."""

import sys

sys.path.insert(0, "scripts")

from kiln_kernels.cli import main

sys.exit(main(["generate", "--check", "--root", "."]))
