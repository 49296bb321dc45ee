"""Text copied from a PDF, made into paragraphs again. Code, lists and logs are told by their shape."""

import re
from itertools import pairwise

import regex

from tokviz.shorten.prompt import Prompt
from tokviz.unicode.edits import replaced
from tokviz.unicode.forms import normalize

Edit = tuple[int, int, str]

# A font's glyphs in place of letters: Latin ligatures, Arabic presentation forms and Kangxi radicals.
_GLYPH = re.compile("[\ufb00-\ufb06\ufb50-\ufbff\ufc00-\ufc5d\ufe80-\ufefc\u2f00-\u2fd5]")
_PARAGRAPH = re.compile(r"(?:[^\S\n]*+\S[^\n]*+\n?)++|\s++")
_STARTS_ANEW = re.compile(r"[ \t]{2}|\t|[-*+•·–—>#|]|\(?(?:\d+|[a-z])[.)]\s|\w+:\s")
# Braces, `a=1`, `f(x)`, `a_b`, `a,b`, `a/b/c` and ` -v`; not a paper's `n = 120` or `p < 0.05`.
_IN_CODE = re.compile(
    r"[{}|\t&=<>(_,/-](?:(?<=[{}|\t])|(?<=&)&|(?<=\w[=<>(_])|(?<=,)[A-Za-z]|(?<=/)\w+/|(?<= -)[-a-z])"
)
_STARTS_CODE = re.compile(
    r"(?:import|def|class|from \S+ import) \S+(?:$|[(:,]| as )|(?i:select .* from )|\S+ = "
    r"|(?:sudo|cd|git|pip|npm|docker|curl|\$) |\d{2,4}[-:/]\d\d|#|  "
)
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}:][\p{Pf}\p{Pe}\"']*\Z")
_BROKEN_WORD = regex.compile(r"(?r)([\p{L}\p{M}\d-]*[\p{L}\p{M}\d])([-\u2010\xad])\Z")
_WORD = regex.compile(r"[\p{L}\p{M}-]*")
_COMPOUND = regex.compile(r"-(?<=(\p{L}+)-)(\p{L}+)")
_CONJUNCTIONS = ("and", "und", "oder", "bzw", "sowie", "och", "og", "eller")  # as in `Ein- und Ausfuhr`
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\u3000-\u303f\uff01-\uff60ー]")
_SHORTEST_WRAPPED = 20


def joined_lines(prompt: Prompt) -> str:
    r"""
    >>> joined_lines(Prompt("The ﬁrst of these inter-\nnational rules was made\nin Geneva.\n- a list"))
    'The first of these international rules was made in Geneva.\n- a list'
    """
    text = prompt.text
    edits = [(*found.span(), normalize("NFKC", found[0])) for found in _GLYPH.finditer(text)]
    compounds = {f"{left}-{right}".lower() for left, right in _COMPOUND.findall(text)}
    for paragraph in _PARAGRAPH.finditer(text):
        if "\n" in paragraph[0].strip() and not prompt.verbatim[slice(*paragraph.span())].all():
            edits += _joins(paragraph, compounds)
    return replaced(text, (edit for edit in sorted(edits) if not prompt.verbatim[edit[0]]))


def _joins(paragraph: re.Match[str], compounds: set[str]) -> list[Edit]:
    """A break before a capital is joined only if its line is full, and the paragraph is surely wrapped."""
    lines, start = paragraph[0].removesuffix("\n").split("\n"), paragraph.start()
    is_code = [bool(_STARTS_CODE.match(line) or _IN_CODE.search(line)) for line in lines]
    if 2 * sum(is_code) >= len(lines):
        return []
    full, joins = 0.8 * max(map(len, lines)), []
    # German starts many lines with a capital: full lines that make one sentence are wrapped too.
    is_wrapped = len(lines) > 2 and _ends_sentence(lines[-1])
    is_wrapped = is_wrapped and all(len(line) >= full and not _ends_sentence(line) for line in lines[:-1])
    for (whole, following), in_code in zip(pairwise(lines), pairwise(is_code), strict=True):
        line, rest = whole.rstrip(), following.lstrip()
        end, start = start + len(line), start + len(whole) + 1
        if any(in_code) or _STARTS_ANEW.match(following):
            continue
        resumes = start + len(following) - len(rest)
        if broken := line[-1] in "-\u2010\xad" and _BROKEN_WORD.search(line):
            joins.append(
                (end - 1, resumes, _joint(broken[1], broken[2], _WORD.findall(rest[:40])[0], compounds))
            )
            is_wrapped = True
            continue
        unspaced = not rest[0].isascii() and bool(_UNSPACED.match(line[-1]) and _UNSPACED.match(rest))
        if len(line) < _SHORTEST_WRAPPED // (1 + unspaced) or not (unspaced or " " in line):
            continue
        goes_on = rest[0].isalpha() and not rest[0].isupper() and not _ends_sentence(line)
        if len(line) >= full or (goes_on and rest[0].islower()):
            joins.append((end, resumes, "" if unspaced else " "))
            is_wrapped |= goes_on
    return joins if is_wrapped else []


def _ends_sentence(line: str) -> bool:
    return not line[-1].isalpha() and bool(_SENTENCE_END.search(line[-5:].rstrip()))


def _joint(before: str, hyphen: str, after: str, compounds: set[str]) -> str:
    """What is left of a hyphen at the end of a line. `compounds` are the text's hyphenated words."""
    word = f"{before}-{after}"
    if hyphen == "\xad":
        return ""
    if after in _CONJUNCTIONS:
        return f"{hyphen} "
    is_real = (
        word.count("-") > 1 or before[-1].isdigit() or not after[:1].islower() or word.lower() in compounds
    )
    return hyphen * is_real
