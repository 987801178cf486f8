import re

import pytest
from support.messages import catalogue, messages

import examgen
from examgen.api.samples import sample_names, sample_path
from examgen.document.mathml import check_maths
from examgen.exam.file import read_exam
from examgen.language import Text, language_codes, load_language

TRANSLATED = language_codes()[1:]
MESSAGES = messages()


def test_the_four_languages_and_their_habits():
    habits = {
        code: (language.decimal_mark, language.separator, language.code_page)
        for code in ("en", "sl", "ru", "de")
        for language in [load_language(code)]
    }
    assert habits == {
        "en": (".", ",", "cp1252"),
        "sl": (",", ";", "cp1250"),
        "ru": (",", ";", "cp1251"),
        "de": (",", ";", "cp1252"),
    }


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_is_translated_and_none_is_stale(code):
    known = load_language(code).catalogue
    assert [message for message in MESSAGES if message not in known] == []
    assert sorted(catalogue(code).keys() - set(MESSAGES)) == []


@pytest.mark.parametrize("code", TRANSLATED)
def test_translations_keep_their_places_and_their_maths(code):
    def parts(text):
        # Only the separator of a vector's entries may differ within maths.
        maths = {re.sub(r"[,;]", ",", tex) for tex in re.findall(r"\$(.+?)\$", text)}
        return set(re.findall(r"%\((\w+)\)s", text)), maths

    for message, translation in load_language(code).catalogue.items():
        assert parts(translation) == parts(message), translation
        check_maths(Text(re.sub(r"%\(\w+\)s", "1", translation)))


@pytest.mark.parametrize("code", TRANSLATED)
@pytest.mark.parametrize("sample", sample_names())
def test_a_ready_exam_starts_in_the_students_language(tmp_path, sample, code):
    english = read_exam(sample_path(sample))
    exam = read_exam(examgen.init(tmp_path / "exam.toml", sample, code))
    assert (exam.language, exam.problem) == (code, english.problem)
    assert exam.title != english.title
    assert exam.instructions != english.instructions
