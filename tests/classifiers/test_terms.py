from classifiers.terms import words_of


def test_an_accent_is_read_alike_however_it_is_encoded():
    assert words_of("Cafe\u0301 ferme\u0301") == words_of("caf\u00e9 ferm\u00e9")
