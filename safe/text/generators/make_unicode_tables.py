"""python make_unicode_tables.py: writes the character classes that the installed `tokenizers` package applies.

That package's tables are several Unicode versions behind the JDK's, so token ids agree only if they are its own. Each
class is measured through a public normalizer or pre-tokenizer, for every code point.
"""

import unicodedata
from collections import defaultdict
from pathlib import Path

import tokenizers
from tokenizers import normalizers, pre_tokenizers

OUTPUT_FILE = Path(__file__).parent.parent / "src/main/resources/dev/tenon/text/internal/unicode/classes.txt"


def format_ranges(code_points: list[int]) -> str:
    ranges: list[list[int]] = []
    for code_point in code_points:
        if ranges and ranges[-1][1] == code_point - 1:
            ranges[-1][1] = code_point
        else:
            ranges.append([code_point, code_point])
    return " ".join(f"{first:x}" if first == last else f"{first:x}-{last:x}" for first, last in ranges)


def measure_classes() -> dict[str, list[int]]:
    clean = normalizers.BertNormalizer(True, False, False, False).normalize_str
    strip_nonspacing = normalizers.BertNormalizer(False, False, True, False).normalize_str
    strip_marks = normalizers.StripAccents().normalize_str
    nfd, nfkd = normalizers.NFD().normalize_str, normalizers.NFKD().normalize_str
    split_punctuation = pre_tokenizers.Punctuation("removed").pre_tokenize_str
    classes = defaultdict(list)
    for code_point in [*range(0xD800), *range(0xE000, 0x110000)]:
        character = chr(code_point)
        if not clean(character):
            classes["control"].append(code_point)
        if unicodedata.category(character) in ("Cn", "Co"):
            continue
        if not strip_nonspacing(character):
            classes["nonspacing"].append(code_point)
        if not strip_marks(character):
            classes["mark"].append(code_point)
        if not split_punctuation(character):
            classes["punctuation"].append(code_point)
        if nfkd(character) != character:
            classes["decomposable"].append(code_point)
        # U+0345 has the highest combining class and U+0334 the lowest: any other non-starter reorders one of them.
        probe = "\u0345" + character + "\u0334"
        if unicodedata.combining(character) and nfd(character) == character and nfd(probe) != probe:
            classes[str(unicodedata.combining(character))].append(code_point)
    return classes


if __name__ == "__main__":
    lines = [f"# Written by make_unicode_tables.py from tokenizers {tokenizers.__version__}. A number is a combining class."]
    lines += [f"{name} {format_ranges(code_points)}" for name, code_points in measure_classes().items()]
    OUTPUT_FILE.write_text("\n".join(lines) + "\n")
