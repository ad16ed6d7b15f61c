from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.lab import Lab
from bot.repro.runs import Limits, Program

NEEDS_OLD_BASE = "import base\nif base.VERSION >= '2': raise ImportError('built for base 1')"


def spec(**fields):
    return EnvironmentSpec(**{"package": "gadget", "version": "1.0", "python": "3.12"} | fields)


@pytest.fixture(autouse=True)
def packages(index):
    index.publish("base", "1.0", "2024-01-01")
    index.publish("base", "1.1", "2024-06-10")
    index.publish("base", "1.2", "2024-12-01")
    index.publish("base", "2.0", "2025-06-01")
    index.publish("gadget", "1.0", "2024-06-01", ["base>=1.1"], NEEDS_OLD_BASE)
    index.publish("stranger", "1.0", "2024-01-01")


def test_dependencies_are_those_of_the_releases_first_month(lab):
    environment = lab.environment(spec())
    assert environment.installed == {"gadget": "1.0", "base": "1.1"}
    assert (environment.as_of, environment.notes) == (date(2024, 7, 1), ())
    program = Program("import base, os; print(base.VERSION, os.path.exists(base.__cached__))")
    assert lab.run(environment, program, Limits()).stdout == "1.1 True\n"


@pytest.mark.parametrize("pin", ["1.2", "1.0"], ids=["newer than the day", "against its metadata"])
def test_the_reporters_pin_wins(lab, pin):
    assert lab.environment(spec(pins=(("Base", pin),))).installed["base"] == pin


def test_pins_that_an_old_day_cannot_satisfy_move_the_day(lab, index):
    index.publish("tqdm", "1.0", "2024-01-01", ["base<1.2"])
    index.publish("tqdm", "2.0", "2024-12-05", ["base"])
    environment = lab.environment(spec(companions=("tqdm",), pins=(("base", "1.2"),)))
    assert environment.installed == {"gadget": "1.0", "base": "1.2", "tqdm": "2.0"}


def test_a_pin_that_does_not_exist_is_dropped_with_a_note(lab):
    environment = lab.environment(spec(pins=(("base", "9.9"),)))
    assert environment.installed["base"] == "1.1"
    assert environment.notes == ("base 9.9 can't be installed on Python 3.12.",)


def test_a_requirement_overrides_a_pin(lab):
    wanted = spec(pins=(("base", "2.0"),), requirements=("base>1.1,<2",))
    assert lab.environment(wanted).installed["base"] == "1.2"


def test_an_import_broken_by_the_reporters_pin_is_returned(lab):
    environment = lab.environment(spec(pins=(("base", "2.0"),)))
    assert environment.installed["base"] == "2.0"
    assert environment.import_error == "ImportError: built for base 1"


@pytest.mark.parametrize("pins", [(), (("base", "1.2"),)])
def test_an_import_broken_without_any_pin_is_our_doing(lab, index, pins):
    index.publish("gadget", "1.1", "2024-06-02", ["base"], "raise OSError('no luck')")
    with pytest.raises(EnvironmentUnavailable, match="fails at import: OSError: no luck"):
        lab.environment(spec(version="1.1", pins=pins))


def test_a_dependency_that_broke_it_within_the_month_is_avoided(lab, index):
    index.publish("gadget", "1.1", "2025-05-20", ["base"], NEEDS_OLD_BASE)
    assert lab.environment(spec(version="1.1")).installed["base"] == "1.2"


def test_an_undeclared_but_well_known_dependency_is_added(lab, index):
    index.publish("six", "1.0", "2024-01-01")
    index.publish("gadget", "1.1", "2024-06-02", code="import six")
    assert "six" in lab.environment(spec(version="1.1")).installed


def test_the_nearest_python_stands_in_with_a_note(lab, index):
    index.publish("gadget", "1.1", "2024-06-02", python=">=3.12")
    environment = lab.environment(spec(version="1.1", python="3.8.10"))
    assert environment.python == "3.12"
    assert "nearest to 3.8.10" in environment.notes[0]


def test_a_companion_younger_than_the_library_is_still_installed(lab, index):
    index.publish("tqdm", "1.0", "2025-01-01")
    index.publish("tqdm", "2.0", "2025-09-01")
    assert lab.environment(spec(companions=("tqdm",))).installed["tqdm"] == "1.0"


def test_a_companion_is_older_than_the_day_only_if_it_must_be(lab, index):
    index.publish("tqdm", "1.0", "2023-01-01")
    index.publish("tqdm", "2.0", "2024-01-01", ["base<1.1"])
    assert lab.environment(spec(companions=("tqdm",))).installed["tqdm"] == "1.0"


def test_a_package_outside_the_allow_list_is_never_even_looked_up(lab, index):
    environment = lab.environment(spec(companions=("stranger",), pins=(("stranger", "1.0"),)))
    assert "stranger" not in environment.installed
    assert environment.notes == ("stranger is not on the allow-list, so it was not installed.",)
    with pytest.raises(EnvironmentUnavailable, match="stranger is not on the allow-list"):
        lab.environment(spec(requirements=("stranger==1.0",)))
    assert not index.asked_about("stranger")


def test_the_maintainer_can_extend_the_allow_list(lab):
    wanted = spec(companions=("stranger",), allow=("Stranger",))
    assert "stranger" in lab.environment(wanted).installed


def test_an_extra_brings_nothing_in(lab, index):
    index.publish("tqdm", "1.0", "2024-01-01", ["stranger; extra == 'all'"])
    assert "stranger" not in lab.environment(spec(requirements=("tqdm[all]",))).installed


@pytest.mark.parametrize(
    "text",
    [
        "base @ {url}/stranger",
        "--index-url {url}/stranger",
        "base\nstranger",
        "-e .",
        "base; os_name != 'a --no-binary b'",
        "base===1.0",
    ],
)
def test_addresses_and_options_are_refused(lab, index, text):
    with pytest.raises(EnvironmentUnavailable, match="only a package name and versions"):
        lab.environment(spec(requirements=(text.format(url=index.url),)))
    assert index.requests == []


def test_a_packages_startup_hook_runs_only_in_the_sandbox(lab, index, tmp_path):
    canary = tmp_path / "canary"
    hook = f"import os; os.path.isdir({str(tmp_path)!r}) and open({str(canary)!r}, 'w')\n"
    index.publish("gadget", "1.1", "2024-06-02", files={"hook.pth": hook})
    environment = lab.environment(spec(version="1.1"))
    assert (environment.site_packages / "hook.pth").exists()
    assert not canary.exists()


def test_console_scripts_work_when_installed_and_when_borrowed(lab, index):
    entry = {"gadget-1.1.dist-info/entry_points.txt": "[console_scripts]\nspin = gadget:spin"}
    index.publish("gadget", "1.1", "2024-06-02", ["base"], "def spin(): print(1)", files=entry)
    program = Program("import os; os.system('spin; python -c \"import gadget; print(2)\"')")
    for pins in ((), (("base", "1.2"),)):
        environment = lab.environment(spec(version="1.1", pins=pins))
        assert lab.run(environment, program, Limits()).stdout == "1\n2\n"


def test_a_script_cannot_change_its_environment(lab):
    program = Program("import base; open(base.__file__, 'w')")
    assert "Read-only" in lab.run(lab.environment(spec()), program, Limits()).raised.message


def test_specs_that_resolve_alike_share_one_environment(lab):
    first = lab.environment(spec(python="3.12.1"))
    second = lab.environment(spec(python="3.12.7", pins=(("base", "1.1"), ("other", "3"))))
    assert first.site_packages == second.site_packages


def test_a_variant_links_to_what_is_already_compiled(lab):
    first, second = lab.environment(spec()), lab.environment(spec(pins=(("base", "1.2"),)))
    compiled = "gadget/__pycache__/__init__.cpython-312.pyc"
    assert first.site_packages != second.site_packages
    assert (first.site_packages / compiled).samefile(second.site_packages / compiled)


def test_a_built_environment_needs_no_index(lab, index, cache):
    built = lab.environment(spec())
    index.requests.clear()
    assert Lab(cache.root).environment(spec()) == built
    assert index.requests == []


def test_concurrent_jobs_build_once(cache):
    steps = []
    with ThreadPoolExecutor(4) as pool:
        built = list(
            pool.map(lambda _: Lab(cache.root).environment(spec(), steps.append), range(4))
        )
    assert len({environment.site_packages for environment in built}) == 1
    assert steps.count("Compiling bytecode") == 1


def test_an_interrupted_build_leaves_nothing_half_made(lab):
    def interrupt(step):
        if step == "Compiling bytecode":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lab.environment(spec(), interrupt)
    assert lab.health().environments == ()
    assert lab.environment(spec()).import_error is None


def test_an_outage_is_reported_without_the_address_and_not_remembered(lab, index):
    lab.releases("gadget")
    index.down = True
    with pytest.raises(EnvironmentUnavailable) as raised:
        lab.environment(spec())
    assert "127.0.0.1" not in raised.value.reason
    index.down = False
    assert lab.environment(spec()).installed["base"] == "1.1"


def test_an_index_without_dates_gives_the_newest_dependencies(lab, index):
    index.html = True
    index.publish("gadget", "1.1", "2024-06-02", ["base"])
    environment = lab.environment(spec(version="1.1"))
    assert (environment.as_of, environment.installed["base"]) == (None, "2.0")


def test_a_nightly_is_installed_in_place_of_the_release(lab, index):
    index.publish("gadget-nightly", "2.0.dev5", "2025-01-01", files={"gadget.py": "print('new')"})
    version = lab.nightly("gadget-nightly")
    environment = lab.environment(spec(version=version, distribution="gadget-nightly"))
    assert environment.installed["gadget"] == "2.0.dev5"
    assert lab.run(environment, Program("import gadget"), Limits()).stdout == "new\n"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"version": "7.0"}, "has no gadget 7.0"),
        ({"version": "1.0 --pre"}, "not a version number"),
        ({"package": "../gadget"}, "not a package name"),
    ],
)
def test_what_cannot_be_had_is_named(lab, fields, words):
    with pytest.raises(EnvironmentUnavailable, match=words):
        lab.environment(spec(**fields))
