"""How C spells the names in a user's spec and formula.

Each ends in an underscore. No keyword does, no variable or function of Kiln's or of the system's,
and no macro but an include guard, which is in capitals. So none needs to be reserved.
"""

import re


def in_c(name: str) -> str:
    # A vendored copy's prefix replaces `kiln_` and `KILN_`, which could make two names one.
    return re.sub("(?i)kiln", "Kiln", name) + "_"


def is_users(c_name: str) -> bool:
    return c_name.endswith("_")


def as_written(operand: str) -> str:
    """The inverse, for an operand, whose name is in lower case. Kiln's own are unchanged."""
    return operand.removesuffix("_").lower()


def extended(name: str, ending: str) -> str:
    """A name that derives from this one. From a user's, it still ends in the underscore."""
    return f"{name[:-1]}{ending}_" if is_users(name) else name + ending
