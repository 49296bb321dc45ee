"""A project's translation files, sorted into bundles: each is one file with its translations."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tokviz.errors import InputError
from tokviz.files.localization.formats import GENERAL, SUFFIXES, read_strings
from tokviz.files.localization.locale_paths import Place, is_english, places, tag_for
from tokviz.files.localization.strings import Strings, Text
from tokviz.files.reading import File
from tokviz.files.sources import suffix_of
from tokviz.files.translations import check_size

_OTHERS_CODE = re.compile(r"/(\.[^/]+|node_modules|bower_components|vendor|Pods|site-packages)/")
_FOR_TRANSLATIONS = re.compile(r"locale|i18n|l10n|lang|translat|strings|messages", re.IGNORECASE)
_KEY = re.compile(r"[A-Za-z]\w*([._-]\w+)+|[a-z]+[A-Z]\w*")
_WORDS = re.compile(r"\w\s+\w|^[A-Z][a-z]+\W*$|[^\0-\x7f]")

Texts = dict[str, Text]


@dataclass
class Bundle:
    name: str
    source: Texts = field(default_factory=dict)
    """What a file with no marker holds, or the source side of gettext and XLIFF."""
    source_language: str = ""
    translations: dict[str, Texts] = field(default_factory=dict)
    """By code, as the project spells it."""
    files: int = 0

    def add(self, sides: Sequence[Strings], place: Place, file_name: str) -> None:
        self.files += bool(sides)
        has_one_target = sum(not side.is_source for side in sides) == 1
        for side in sides:
            stated = side.language if tag_for(side.language) else ""
            # A header is often left as it was copied, so the path has the last word if its word is clear.
            code = place.language if has_one_target and (place.has_siblings or not stated) else ""
            is_unmarked = len(sides) == 1 and not place.language and (place.has_siblings or not stated)
            if side.is_source or is_unmarked:
                self.source = side.texts | self.source
                self.source_language = self.source_language or stated
            elif code or stated or filled(side.texts):
                self.translations.setdefault(code or stated or file_name, {}).update(side.texts)

    @property
    def has_english(self) -> bool:
        return any(map(is_english, self.translations))

    @property
    def is_translated(self) -> bool:
        """`tsconfig.es.json` beside `tsconfig.json` is not: settings are no words."""
        sides = list(filter(None, map(filled, (self.source, *self.translations.values()))))
        is_in_doubt = self.name.rpartition(".")[2] in GENERAL and not self.has_english
        texts = [text for side in sides for text in side]
        return len(sides) > 1 and not (is_in_doubt and _share(_WORDS.search, texts) < 0.3)

    def settle_source(self) -> None:
        """Some projects use the source text as the key, and some put a key where the source text belongs."""
        keys = [key for texts in self.translations.values() for key in texts]
        if not (self.source or self.has_english) and _share(lambda key: " " in key, keys) > 0.4:
            self.source = {key: key for key in keys}
        elif self.translations and _share(_KEY.fullmatch, filled(self.source)) > 0.8:
            self.source = {}


def filled(texts: Texts) -> list[str]:
    return [text for text in texts.values() if isinstance(text, str)]


def read_bundles(files: Sequence[File]) -> tuple[list[Bundle], list[str]]:
    """The bundles that hold translations, and why some translation files in a folder could not be read."""
    top = posixpath.commonprefix([f"/{file.path}" for file in files]).rpartition("/")[0]
    by_path = {
        file.path.removesuffix(".gz"): file
        for file in files
        if suffix_of(file.source) in SUFFIXES
        and not (file.in_folder and _OTHERS_CODE.search(f"/{file.path}".removeprefix(top)))
    }
    bundles: dict[str, Bundle] = {}
    damaged, entries = [], 0
    for path, place in places(by_path).items():
        file, nearby = by_path[path], f"/{path}".removeprefix(posixpath.dirname(top))
        is_sure = place.has_siblings or not file.in_folder or suffix_of(file.source) not in GENERAL
        if not (is_sure or place.language or _FOR_TRANSLATIONS.search(nearby)):
            continue
        try:
            sides = read_strings(file.source, file.choices.encoding, place.language)
        except InputError as error:
            if not file.in_folder:
                raise
            damaged += [str(error)] * is_sure
            continue
        bundles.setdefault(place.bundle, Bundle(place.bundle)).add(sides, place, posixpath.basename(path))
        entries += sum(len(side.texts) for side in sides if not side.is_source)
        check_size(f"With {path}, the project", 1, entries)
    joined = sorted(_joined(list(bundles.values())), key=lambda bundle: bundle.name)
    for bundle in joined:
        bundle.settle_source()
    return [bundle for bundle in joined if bundle.is_translated], damaged


def _joined(bundles: list[Bundle]) -> list[Bundle]:
    """Files whose paths do not show that they belong together, but whose keys do."""
    joined: list[tuple[Bundle, set[str]]] = []
    for bundle in sorted(bundles, key=lambda bundle: (not bundle.has_english, not bundle.source)):
        keys = set(bundle.source).union(*bundle.translations.values())
        for home, its_keys in joined:
            if (
                2 * len(keys & its_keys) > len(keys)
                and bundle.translations.keys().isdisjoint(home.translations)
                and bundle.source.items() <= home.source.items()
            ):
                home.translations |= bundle.translations
                home.files += bundle.files
                break
        else:
            joined.append((bundle, keys))
    return [bundle for bundle, _ in joined]


def _share(holds: Callable[[str], object], texts: Sequence[str]) -> float:
    return sum(bool(holds(text)) for text in texts) / max(len(texts), 1)
