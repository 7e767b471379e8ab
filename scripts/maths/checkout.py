"""Gives the scripts beside it the checkout's root, and lets them import its kiln_kernels."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))
