"""Races Kiln against its peers, records the runs, and writes the speed page from them."""
