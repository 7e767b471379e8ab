"""What Kiln's own scripts share: the test matrix, the docs' tables, sweeps and loop models."""
