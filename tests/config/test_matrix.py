import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pinprobe.config.matrix import load
from pinprobe.environments.identity import pair_digest
from pinprobe.support.errors import BadInput

PAIR = '[[pair]]\ntensorflow = "2.12"\nplugin = "0.8.0"\n'


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "matrix.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(path)

    return read


def test_the_default_matrix_has_pairs_for_a_mac_and_for_linux():
    matrix = load(Path(__file__).parents[2] / "matrix.toml")
    assert list(matrix.by_id) == [
        *("2.8-0.5.0", "2.9-0.5.0", "2.12-0.8.0", "2.12-1.0.0", "2.14-1.1.0", "2.16.2-1.2.0"),
        *("2.19-1.2.0", "2.21-mac-cpu", "torch-2.13.0", "mlx-0.32.5"),
        *("2.15.1-cpu", "2.21.0-cpu", "2.15.1-itex", "2.21-zentf", "jax-0.10.2"),
    ]
    assert matrix.pair("2.14-1.1.0").baseline == "2.12-0.8.0"


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ('[[pair]]\ntensorflow = "2.20"', ["2.20.0-cpu"]),
        ('[[pair]]\ntensorflow = "tensorflow-macos==2.12.0"\nplugin = "0.8"', ["2.12-0.8.0"]),
        (
            '[[grid]]\ntensorflow = [2.10, "2.16.2"]\nplugin = "1.1.0"',
            ["2.10-1.1.0", "2.16.2-1.1.0"],
        ),
        (
            '[[grid]]\ntensorflow = "2.15"\npython = [3.9, 3.10]',
            ["2.15.0-cpu-py3.9", "2.15.0-cpu-py3.10"],
        ),
        ('[[grid]]\nid = "a"\ntensorflow = ["2.14", "2.15"]', ["a-2.14.0-cpu", "a-2.15.0-cpu"]),
        ('[[pair]]\nid = "new"\ntensorflow = "tensorflow>=2.19"', ["new"]),
    ],
)
def test_ids(read, text, ids):
    assert list(read(text).by_id) == ids


CLEAN = (
    '[[pair]]\npython = "3.10"\ntensorflow = "tensorflow-cpu==2.20.0"\nextra = ["numpy<2", "six"]\n'
)


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"3.10"', "3.10"),
        CLEAN.replace("tensorflow-cpu==2.20.0", " TensorFlow_CPU == 2.20 "),
        CLEAN.replace("tensorflow-cpu==2.20.0", "tensorflow.cpu (==v2.20.0)"),
        CLEAN.replace('"numpy<2", "six"', '"six", "NumPy < 2"'),
    ],
)
def test_a_file_as_users_save_it_means_the_same(read, text):
    [clean], [other] = read(CLEAN).pairs, read(text).pairs
    assert (other.id, pair_digest(other, [])) == (clean.id, pair_digest(clean, []))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[pair]]\ntensorflow = 2.16.2", ["line 2", "quotes"]),
        ("[[pair]]\ntensorflow = \u201c2.16\u201d", ["line 2", "curly"]),
        (PAIR.encode("utf-16"), ["UTF-8"]),
        (PAIR + 'plugn = "1"', ["[[pair]] number 1", "'plugn'", "Did you mean 'plugin'?"]),
        ('baselin = "x"\n' + PAIR, ["Did you mean 'baseline'?"]),
        (PAIR + 'checks = ["ops"]', ["'checks'", "above the first table"]),
        (PAIR + "[limits]\nslowdwon = 1", ["[limits]", "'slowdown'"]),
        (PAIR + "[limits]\nslowdown = nan", ["'slowdown'", "finite"]),
        (PAIR + "[convergence]\nbatch_sizes = [0]", ["'batch_sizes'", "greater"]),
        (PAIR + PAIR, ["duplicate id '2.12-0.8.0'", "number 2"]),
        (PAIR + 'id = "A"\n' + PAIR + 'id = "a"', ["duplicate id"]),
        ('baseline = "2.12-0.8"\n' + PAIR, ["unknown baseline", "'2.12-0.8.0'"]),
        ('checks = ["numeric"]\n' + PAIR, ["'checks'", "'numerics'"]),
        (PAIR + 'expect = ["diverge"]', ["'expect'", "'diverges'"]),
        (PAIR + 'extra = ["--index-url=x"]', ["'extra'", "an option"]),
        (PAIR + 'extra = ["a\\n--pre"]', ["'extra'", "line break"]),
        (PAIR + 'extra = ["a @ https://me:hunter22@localhost/a.whl"]', ["credentials"]),
        (PAIR + 'id = "../up"', ["'../up'", "folder"]),
        (PAIR + 'id = ".."', ["folder"]),
        (PAIR + 'python = "2.7"', ["'python'", "3.7"]),
        ('[[pair]]\ntensorflow = "tensorflow>=2"', ["exact", "'id'"]),
        ('[[pair]]\ntensorflow = "2.15"\nplugin = "gone-1-py3-none-any.whl"', ["no wheel"]),
        ('[[pair]]\nplugin = "1.0"', ["'tensorflow' is missing"]),
        ('[pair]\ntensorflow = "2.15"', ["[[pair]]"]),
        ('find_links = ["nowhere"]\n' + PAIR, ["'find_links'"]),
        ("", ["no pairs"]),
        (
            f"[[grid]]\ntensorflow = {list(range(900))}\nplugin = {list(range(900))}",
            ["1,000"],
        ),
        (PAIR + "#" * 1_000_000, ["1 MB"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_names_the_file_the_place_and_the_fix(read, text, words):
    with pytest.raises(BadInput) as caught:
        read(text)
    assert "hunter22" not in str(caught.value)
    for word in ["matrix.toml", *words]:
        assert word in str(caught.value)


def test_a_wheel_is_known_by_its_content(read, tmp_path):
    def digest_of(content):
        with zipfile.ZipFile(tmp_path / "p-1.0-py3-none-any.whl", "w") as wheel:
            wheel.writestr(zipfile.ZipInfo("p.py"), content)
        by_path = read('[[pair]]\ntensorflow = "2.15"\nplugin = "p-1.0-py3-none-any.whl"')
        by_name = read('find_links = ["."]\n[[pair]]\ntensorflow = "2.15"\nplugin = "p==1.0"')
        return [pair_digest(m.pairs[0], m.find_links) for m in (by_path, by_name)]

    first, rebuilt = digest_of("a"), digest_of("b")
    assert not set(first) & set(rebuilt)
    assert digest_of("a") == first


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 8), st.text('[]="\n\\.-,{}@;/<0a ', max_size=5))
def test_no_typo_gives_a_traceback(tmp_path_factory, place, cut, typed):
    path = tmp_path_factory.getbasetemp() / "typo.toml"
    path.write_text(CLEAN[:place] + typed + CLEAN[place + cut :])
    try:
        assert pair_digest(load(path).pairs[0], [])
    except BadInput as error:
        assert "typo.toml" in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[limits]\nslowdown = 5\n[[pair]]\ntensorflow = "2.19"', 'write "5%"'),
        ('[[pair]]\ntensorflow = "2.19"\nplugin = "none"', "leave the key out"),
        ('[[pair]]\ntensorflow = "latest"\nid = "x"', "would install a package of that name"),
        ('[[pair]]\nbackend = "jax"\ntensorflow = "2.19"', "give its version as 'framework'"),
        ('[[pair]]\nframework = "jax==0.10.2"', "needs a 'backend'"),
        ('[[pair]]\nbackend = "jax"\nframework = "latest"', "isn't jax"),
        ('workloads = [{whole = true}]\n[[pair]]\ntensorflow = "2.19"', "'path' or 'module'"),
    ],
)
def test_a_slip_is_refused_with_its_fix(tmp_path, text, words):
    (tmp_path / "matrix.toml").write_text(text)
    with pytest.raises(BadInput, match=words):
        load(tmp_path / "matrix.toml")


def test_a_slowdown_may_be_a_percentage_and_a_pair_another_back_ends(tmp_path):
    text = '[limits]\nslowdown = "8%"\n[[pair]]\nbackend = "jax"\nframework = "0.10.2"'
    (tmp_path / "matrix.toml").write_text(text)
    matrix = load(tmp_path / "matrix.toml")
    assert matrix.file.limits.slowdown == 0.08
    assert (matrix.pairs[0].id, matrix.pairs[0].framework.text) == ("jax-0.10.2", "jax==0.10.2")
