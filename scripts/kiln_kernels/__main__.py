import sys

from kiln_kernels.cli import main

sys.exit(main())
