import pytest

from classifiers.signatures.fingerprint import signature_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Shapes (None, 1) and (8, 3) differ", "Shapes (32, 2, 2) and (5,) differ"),
        ("Input 0 of layer dense_3 is wrong", 'Input 1 of layer "head" is wrong'),
        ("<tf.Tensor 'a/b:0' shape=()> is gone", "<tf.Tensor 'c:0' shape=(2,)> is gone"),
        ("no file at /home/ada/a.h5", r"no file at C:\models\b.h5"),
        ("object at 0x7f00aa was freed", "object at 0x55beef was freed"),
        ("The dial does not turn. Try oil.", "The dial does not turn. See the guide."),
    ],
)
def test_the_same_error_has_one_signature(one, other):
    assert signature_of("ValueError", one) == signature_of("ValueError", other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("'Dial' object has no attribute 'turn'", "'Dial' object has no attribute 'push'"),
        ("No module named 'dials'", "No module named 'knobs'"),
        ("`turn` is not allowed here", "`push` is not allowed here"),
    ],
)
def test_names_that_say_which_error_it_is_are_kept(one, other):
    assert signature_of("ValueError", one) != signature_of("ValueError", other)
