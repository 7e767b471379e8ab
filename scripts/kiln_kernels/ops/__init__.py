"""Ops: their specs, and finding them by name."""
