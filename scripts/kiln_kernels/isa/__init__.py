"""Instruction sets, and the C that each gives for a word."""
