"""Races Kiln against its peers, and writes the performance page."""
