"""File names that every engine and Windows can open."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from ..model.names import distinct_names
from .files import folded

MAX_STEM = 64  # leaves room for the game's folders in the 260 characters of a Windows path

_NUMBERED = "__"  # unlike one underscore, it can't be mistaken for a user's own Attack_2
_ILLEGAL = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff\ufffe\uffff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(?= *(?:\.|$))", re.IGNORECASE)
_LAYER = re.compile(r"(base ?|anim ?)?layer ?\d*|baseanimation", re.IGNORECASE)
_SYLLABLE = re.compile(r"(?:HANGUL SYLLABLE|(?:HIRAGANA|KATAKANA) LETTER(?: SMALL)?) ([A-Z]+)")


def safe_stem(name: str, ascii_only: bool = True) -> str:
    """A file name without its extension, as near to `name` as is legal. Korean and kana are romanised."""
    stem = _ILLEGAL.sub("_", name.lstrip(". ")[: 4 * MAX_STEM])
    if ascii_only and not stem.isascii():
        stem = _ILLEGAL.sub("_", "".join(map(_in_ascii, unicodedata.normalize("NFKC", stem))))
    stem = stem.lstrip(". ")[: MAX_STEM if ascii_only else MAX_STEM - 8].rstrip(". ") or "_"
    device = _DEVICE.match(stem)
    return f"{device[1]}_{stem[device.end() :]}"[:MAX_STEM].rstrip(". ") if device else stem


def is_named_after(stem: str, name: str) -> bool:
    """Whether an export could have given this file name to something called `name`."""
    stems = {stem, re.sub(rf"{_NUMBERED}\d+$", "", stem)}
    return bool(name) and not stems.isdisjoint(safe_stem(name, ascii_only) for ascii_only in (True, False))


def short_name(clip: str) -> str:
    """The take in a name that Blender's FBX importer made: `Run` for `Rig|Rig|Run` and for `Rig|Run|BaseLayer`."""
    parts = clip.split("|")
    if len(parts) > 2 and _LAYER.fullmatch(parts[-1]):
        parts.pop()
    return parts[-1] if parts[-1].strip(". ") else clip


def is_clip_named_after(stem: str, clip: str) -> bool:
    return is_named_after(stem, clip) or is_named_after(stem, short_name(clip))


def clip_stems(clips: Sequence[str], taken: Sequence[str], ascii_only: bool) -> list[str]:
    """A distinct file name for each clip: its short name, unless another clip or file has that too."""
    shorts = [safe_stem(short_name(clip), ascii_only) for clip in clips]
    uses = Counter(map(folded, [*shorts, *taken]))
    pairs = zip(clips, shorts, strict=True)
    return distinct_stems(
        [short if uses[folded(short)] == 1 else safe_stem(clip, ascii_only) for clip, short in pairs], taken
    )


def distinct_stems(wanted: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the stems that Windows would take for an earlier one or for one in `taken`."""
    return distinct_names(wanted, _NUMBERED, taken, folded)


def _in_ascii(character: str) -> str:
    if syllable := _SYLLABLE.fullmatch(unicodedata.name(character, "")):
        return syllable[1].lower()
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else f"u{ord(character):04x}"
