import pytest

from bot.repro.profiles import Profiles, shipped_profiles
from bot.repro.workspace.preparing import usual_imports
from classifiers.profile import Profile
from classifiers.reading.code.stand_ins import with_profile_repairs, with_stand_ins
from classifiers.reading.code.syntax import parse, undefined_names
from classifiers.reading.workspace import Workspace


def imports_for(code, package, own=None):
    return list(usual_imports(code, undefined_names(code), package, Profiles(own)).values())


def completed(code, text=""):
    profiles = [shipped_profiles()[name] for name in ("tensorflow", "keras")]
    return with_stand_ins(with_profile_repairs(Workspace(code), profiles), text, profiles)


@pytest.mark.parametrize(
    ("package", "code", "statement"),
    [
        ("keras", "layers.Dense(1)", "from keras import layers"),
        ("tensorflow", "layers.Dense(1)", "from tensorflow.keras import layers"),
        ("torch", "F.relu(1)", "import torch.nn.functional as F"),
        ("shop", "np.ones(1)", "import numpy as np"),
        ("shop", "shop.Cart()", "import shop"),
    ],
)
def test_usual_imports_follow_the_library_under_test(package, code, statement):
    assert imports_for(code, package) == [statement]


def test_a_repository_teaches_its_own_alias():
    assert imports_for("sh.Cart()", "shop") == []
    own = Profile(aliases={"sh": "import shop as sh"})
    assert imports_for("sh.Cart()", "shop", own) == ["import shop as sh"]


def test_every_shipped_import_and_definition_is_python():
    for profile in shipped_profiles().values():
        defines = [repair.define for repair in profile.repairs if repair.define]
        for code in (*profile.aliases.values(), *profile.imports.values(), *defines):
            assert parse(code), (profile.package, code)


@pytest.mark.parametrize(
    ("code", "text", "made_up"),
    [
        ("net.fit(clips)", "clips is an array of shape (9, 4)", "random_sample((9, 4))"),
        ("net.fit(tags)", "tags has shape (9,), integers from 0 to 5", "randint(0, 6, (9,))"),
        ("net = Input((7,))\nnet.fit(x_train)", "", "random_sample((256, 7))"),
        ("data = keras.datasets.cifar10.load_data()", "", "stand_in_data(keras.datasets.cifar10"),
        ("keras.Input(tile_size + (3,))", "", "tile_size = (8, 8)"),
        ("tfds.load('mnist', split='train')", "", "stand_in_load('mnist', split="),
        ("keras.applications.VGG16(include_top=False)", "", "weights=None"),
    ],
)
def test_stand_in_data_is_disclosed(code, text, made_up):
    workspace = completed(code, text)
    assert made_up in workspace.code
    assert workspace.stand_in == "stand-in data"
    assert workspace.repairs


def test_fewer_epochs_are_not_called_stand_in_data():
    workspace = completed("net.fit([1], epochs=300)")
    assert (workspace.code, workspace.stand_in) == ("net.fit([1], epochs=2)", "shorter training")
