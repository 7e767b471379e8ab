"""`kiln tune`: times other tiles, and records the winners."""
