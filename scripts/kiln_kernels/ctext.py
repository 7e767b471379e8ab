"""Small rules for writing readable C."""

import math
import re
import struct
import textwrap

COLUMNS = 100
# Its type, its declarator and its name.
_DECLARATION = re.compile(r"( +const \w+) ((\w+) = .*;)")
IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
KEYWORDS = frozenset(
    """alignas alignof and asm auto bool break case catch char class const constexpr continue
    default delete do double else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not nullptr operator or private protected public
    register restrict return short signed sizeof static struct switch template this throw true try
    typedef typeid typename union unsigned using virtual void volatile while xor and_eq bitand bitor
    compl concept consteval constinit const_cast co_await co_return co_yield decltype dynamic_cast
    not_eq or_eq reinterpret_cast requires static_assert static_cast thread_local typeof
    typeof_unqual wchar_t xor_eq""".split()
)


def is_reserved(name: str) -> bool:
    """Whether compilers, their headers or Kiln may use it for a type, a function or a macro."""
    macros = "linux unix i386 mips errno stdin stdout stderr".split()
    return (
        name in KEYWORDS
        or name in macros
        or bool(re.match(r"_|(?i:kiln_)|\w+\d_t$|size_t$|[A-Z][A-Z0-9_]+$", name))
    )


def names_in(code: str) -> set[str]:
    return set(IDENTIFIER.findall(re.sub(r"//.*", "", code)))


def to_f32(value: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def literal(value: float, element: str = "f64") -> str:
    """The shortest decimal that reads back as `value`, once rounded to `element`."""
    rounded = to_f32(value) if element == "f32" else float(value)
    if not math.isfinite(rounded):
        return {"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN"}[repr(rounded)]
    if element != "f32":
        return repr(rounded)
    if rounded.is_integer() and abs(rounded) < 2**24:
        return f"{rounded!r}f"
    candidates = (float(f"{rounded:.{digits}g}") for digits in range(1, 10))
    return f"{next(short for short in candidates if to_f32(short) == rounded)!r}f"


def int_literal(value: int) -> str:
    """Large numbers are bit patterns, which read best in hexadecimal."""
    if value == -(2**31):
        return "INT32_MIN"
    return str(value) if abs(value) <= 1024 else f"{'-' * (value < 0)}0x{abs(value):X}"


def times(count: int, unit: str | int) -> str:
    """`count * unit`, as short as it can be."""
    if str(unit).isdigit():
        return str(count * int(unit))
    return {0: "0", 1: str(unit)}.get(count, f"{count} * {unit}")


def plus(a: str | int, b: str | int) -> str:
    """`a + b`, as short as it can be."""
    if f"{a}{b}".isdigit():
        return str(int(a) + int(b))
    return " + ".join(str(term) for term in (a, b) if str(term) != "0")


def numbered(stem: str, count: int, ending: str = "") -> list[str]:
    return [f"{stem}{index}{ending}" for index in range(count)]


def indented(code: str) -> str:
    """Indents lines by their braces. Blank lines stay only between statements."""
    code = re.sub(r"\n\s*\n", "\n\n", code)
    code = re.sub(r"\}\s+else\b", "} else", re.sub(r"(?<=\{)\n\n|\n\n(?=\s*\})", "\n", code))
    lines, depth = [], 0
    for line in map(str.strip, code.splitlines()):
        depth -= line.startswith("}")
        lines.append("  " * depth + line if line else "")
        depth += line.endswith("{") and not line.startswith("//")
    return "\n".join(lines)


def comment(text: str) -> str:
    """Any text as `//` lines. None can end in a backslash and swallow the code below it."""
    lines = []
    for paragraph in text.strip().splitlines():
        printable = "".join(c if c.isprintable() else " " for c in paragraph)
        lines += textwrap.wrap(printable, COLUMNS - 4, break_on_hyphens=False) or [""]
    safe = (re.sub(r"(\\|\?\?/)$", r"\1.", line) for line in lines)
    return "\n".join(f"// {line}".rstrip() for line in safe)


def wrap_lines(source: str) -> str:
    """Breaks long statements at their outermost commas and operators."""
    return "\n".join(_wrap(line) for line in re.split(r"(?<!\\)\n", source))


def join_declarations(source: str) -> str:
    """Puts those of one type on a line, as far as they fit and do not use each other."""
    lines: list[str] = []
    previous, declared = None, set[str]()
    for line in source.split("\n"):
        match = _DECLARATION.fullmatch(line)
        fits = match and match[1] == previous and len(lines[-1]) + len(match[2]) < COLUMNS
        if match and fits and not declared & names_in(match[2]):
            lines[-1] = f"{lines[-1].removesuffix(';')}, {match[2]}"
            declared.add(match[3])
        else:
            lines.append(line)
            declared = {match[3]} if match else set()
        previous = match[1] if match else None
    return "\n".join(lines)


def _wrap(line: str) -> str:
    if len(line) <= COLUMNS or line.lstrip().startswith(("//", "#")):
        return line
    margin = " " * (len(line) - len(line.lstrip()) + 4)
    lines = []
    while len(line) > COLUMNS:
        breaks = [
            (max(index, COLUMNS // 2) > COLUMNS // 2 or line[index - 1] == "=", -depth, index)
            for index, character, depth in _scan(line[:COLUMNS])
            if character == " " and index > len(margin) and line[index - 1] in ",=|&"
        ]
        if not breaks:
            break
        index = max(breaks)[2]
        lines.append(line[:index])
        line = margin + line[index + 1 :]
    return "\n".join([*lines, line])


def _scan(text: str) -> list[tuple[int, str, int]]:
    """Index, character and bracket depth of everything outside string literals."""
    found, depth, quoted = [], 0, False
    for index, character in enumerate(text):
        quoted ^= character == '"'
        if not quoted:
            depth += (character in "([{") - (character in ")]}")
            found.append((index, character, depth))
    return found
