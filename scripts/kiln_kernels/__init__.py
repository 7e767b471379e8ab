"""The generator of Kiln's kernels, and its command line."""
