"""Typed values, formulas, and the builder that turns them into C."""
