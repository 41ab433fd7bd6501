import pytest

from blender_animator.formats.text import decode_text
from tests.support.engine_files import material_file

KOREAN = ("발", "노드", "앞Run", "똠방", "ㅋㅋ 달리기", "攻擊 동작", "몬스터 이동 속도")
WESTERN = ("Größe", "Tête", "Épée", "Rücken", "Señor", "coração", "Übergröße", "5 €")


@pytest.mark.parametrize(("name", "encoding"), [*((n, "cp949") for n in KOREAN), *((n, "cp1252") for n in WESTERN)])
@pytest.mark.parametrize("padding", [0, 50])
def test_one_name_tells_an_undeclared_code_page(name, encoding, padding):
    text = material_file("Skin") * padding + material_file(name)
    assert decode_text(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize(("name", "declared"), [("走る", "Shift_JIS"), ("Бег", "windows-1251"), ("Füße", "ISO-8859-1")])
def test_a_declared_code_page_is_believed(name, declared):
    text = f'<?xml version="1.0" encoding="{declared}"?><a>{name}</a>'
    assert decode_text(text.encode(declared))[0] == text


def test_any_bytes_decode_and_come_back():
    data = b"<a>" + bytes(range(1, 256))
    text, encoding = decode_text(data)
    assert text.encode(encoding) == data
