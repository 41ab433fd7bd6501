"""Text files in the encodings that editors save them in."""

import codecs
import math
import re
from contextlib import suppress

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']\s*([\w.-]+)""", re.IGNORECASE)
_DECLARABLE = {
    **dict.fromkeys(("euckr", "cp949", "uhc", "ksc56011987", "windows949"), "cp949"),
    **dict.fromkeys(("shiftjis", "sjis", "cp932", "windows31j"), "cp932"),
    **dict.fromkeys(("gb2312", "gbk", "gb18030"), "gb18030"),
    **dict.fromkeys(("iso88591", "latin1"), "cp1252"),
    **{f"windows{page}": f"cp{page}" for page in range(1250, 1259)},
    "big5": "cp950",
    "eucjp": "euc_jp",
}
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_COMMON_HANGUL = re.compile(rb"[\xb0-\xc8][\xa1-\xfe]")


def decode_text(data: bytes) -> tuple[str, str]:
    """The text, with its byte order mark if it has one, and its encoding. Raises UnicodeDecodeError for cut UTF-16.

    The bytes count for more than an XML declaration, because editors change the one and not the other.
    """
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding), encoding
    if b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
        return data.decode(encoding), encoding
    match = _DECLARED.match(data)
    declared = _DECLARABLE.get(re.sub(r"[-_.]", "", match[1].decode().lower()), "") if match else ""
    for encoding in filter(None, (declared if data.isascii() else "", "utf-8", declared)):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding), encoding
    encoding = _code_page(data)
    return data.decode(encoding), encoding


def _code_page(data: bytes) -> str:
    """Korean or Western Windows. Latin-1, which reads any bytes, where it is neither."""
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    # The detector samples a few stretches, and in markup would miss the one name that tells.
    words = b" ".join(word for word in dict.fromkeys(_WORD.findall(data)) if not word.isascii())
    if _COMMON_HANGUL.sub(b"", words).isascii():  # a syllable or two are too few for the detector
        return "cp949"
    best = from_bytes(words, cp_isolation=["cp949", "cp1252"], threshold=math.inf).best()
    return best.encoding if best else "latin-1"
