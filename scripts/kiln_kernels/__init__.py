"""The generator of Kiln's kernels, and its command line."""

__version__ = "0.3.0"
