from random import Random

from examgen.exam.codes import ALPHABET, is_well_formed, make_code, tidy_code

CODES = [make_code(Random(seed).getrandbits(64)) for seed in range(50)]


def test_codes_start_with_a_letter_and_avoid_look_alikes():
    assert all(code[0].isalpha() and is_well_formed(code) for code in CODES)
    assert not set(ALPHABET) & set("0O1IL5S8BZGQU")


def test_every_wrong_character_and_every_swap_is_caught():
    for code in CODES:
        for i in range(len(code)):
            typos = {code[:i] + char + code[i + 1 :] for char in ALPHABET}
            typos |= {
                code[:j] + code[i] + code[j + 1 : i] + code[j] + code[i + 1 :] for j in range(i)
            }
            assert not any(map(is_well_formed, typos - {code}))


def test_case_spaces_and_cyrillic_twins_are_forgiven():
    assert tidy_code(" k7хm-2r dа ") == "K7XM2RDA"
