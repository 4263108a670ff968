import json
import shutil

import imageio.v3 as iio
import pytest

from hspace_gen.builtin.motions import generated_motion
from hspace_gen.catalogue.folder import Catalogue
from hspace_gen.errors import InputError
from hspace_gen.formats.gltf_writer import encode_glb
from hspace_gen.pipeline.assets import add_assets, list_assets, prepare_all, show_asset
from hspace_gen.pipeline.generate import generate
from hspace_gen.pipeline.regenerate import Wish, regenerate
from hspace_gen.planning.jobs import load_job
from hspace_gen.records.asset import Provenance
from hspace_gen.records.overrides import Overrides
from tests.running import SMALL_CHANGES, run, serial
from tests.shapes import sphere


@pytest.fixture
def takes(body, tmp_path):
    for name, gait in (("a/take.bvh", "walk"), ("b/take.BVH", "wave"), ("b/copy.bvh", "walk")):
        # At a rate of their own, or they would be the built-in motions.
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(generated_motion(body, gait).replace(b"0.03333333", b"0.0334"))
    return tmp_path / "in"


def add(kind, path, folder, overrides=None, **provenance):
    return add_assets(serial(), kind, [path], folder, Provenance(**provenance), overrides or Overrides())


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_equal_bytes_enter_once_equal_stems_both_and_adding_twice_changes_nothing(takes, tmp_path):
    added, refused = add("motion", takes, tmp_path / "cat", licence="MIT")
    assert [(one.manifest.id[:5], one.is_new) for one in added] == [("take", True), ("take", False), ("take-", True)]
    assert not refused
    before = snapshot(tmp_path / "cat")
    add("motion", takes, tmp_path / "cat")
    assert snapshot(tmp_path / "cat") == before
    assert {(asset["licence"], asset["subject"]) for asset in list_assets(Catalogue.open(tmp_path / "cat"))} == {
        ("MIT", "take")
    }


def test_one_bad_file_does_not_stop_the_rest(takes, tmp_path):
    (takes / "a/broken.bvh").write_text("HIERARCHY\nROOT")
    result = run("assets", "add", "motion", takes, "--catalogue", tmp_path / "cat", "--tag", "test", status=1)
    assert "broken.bvh, line 2" in result.stderr
    listed = json.loads(run("assets", "list", "--json", "--catalogue", tmp_path / "cat").stdout)
    assert [(asset["kind"], asset["tags"], asset["facts"]["seconds"]) for asset in listed] == [
        ("motion", ["test"], 8.0)
    ] * 2


def test_an_edited_manifest_is_prepared_again_from_the_catalogues_own_copy(takes, tmp_path):
    add("motion", takes / "a", tmp_path / "cat")
    shutil.rmtree(takes)
    with (tmp_path / "cat/assets/take.yaml").open("a") as manifest:
        manifest.write("overrides: {fps: 60}\n")
    catalogue = Catalogue.open(tmp_path / "cat")
    assert prepare_all(serial(), [(catalogue, catalogue.manifest("take"))], "anny")[0].facts["seconds"] == 4


def test_a_dataset_regenerates_after_its_catalogue_changed_and_moved(demo, takes, tmp_path):
    add("motion", takes, tmp_path / "cat", tags=("mine",), credit="A | <b>B</b>")
    job = load_job(
        "demo", [*SMALL_CHANGES, "sequences=1", f"catalogues=[builtin, {tmp_path / 'cat'}]", "motions.use=mine"]
    )
    generate(serial(), job, tmp_path / "out")
    assert r"| A \| \<b\>B\</b\> |" in (tmp_path / "out/CREDITS.md").read_text()
    Catalogue.open(tmp_path / "cat").remove("take")
    (tmp_path / "cat").rename(tmp_path / "moved")
    with pytest.raises(InputError, match=r"the asset 'take.*\n.*--catalogue"):
        regenerate(serial(), tmp_path / "out", "s000000", tmp_path / "again", Wish())
    wish = Wish(frames="0", views=False)
    assert not regenerate(serial(), tmp_path / "out", "s000000", tmp_path / "again", wish, [tmp_path / "moved"]).members


def test_a_scan_with_a_missing_texture_enters_only_when_allowed(assets, tmp_path):
    added, (refusal,) = add("scan", assets / "scans/nathan_rigged", tmp_path)
    assert not added
    assert "baseColor.jpeg, which is missing" in refusal.problem
    assert (
        add("scan", assets / "scans/nathan_rigged", tmp_path, Overrides(allow_missing_texture=True))[0][0].facts[
            "metres_per_unit"
        ]
        == 0.01
    )


def test_a_poor_fit_and_a_file_with_no_person_stay_out(assets, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/ball.glb").write_bytes(encode_glb(sphere()))
    shutil.copy(assets / "scans/statue_Maria.obj", tmp_path / "in")
    added, (ball, statue) = add("scan", tmp_path / "in", tmp_path / "cat")
    assert "ball.glb shows no person" in ball.problem
    assert "statue_Maria.obj fits poorly" in statue.problem
    assert len(list((tmp_path / "cat/refused").glob("*.png"))) == 1
    assert added == Catalogue.open(tmp_path / "cat").manifests() == []


@pytest.mark.parametrize("name", ["builtin_person_0", "builtin_walk", "builtin_courtyard"])
def test_each_kind_of_asset_can_be_shown(demo, cache, tmp_path, name):
    picture = iio.imread(show_asset(serial(), Catalogue.open(next(cache.glob("builtin-*"))), name, tmp_path))
    assert len({tuple(pixel) for pixel in picture[::5, ::5].reshape(-1, 3)}) > 3


def test_a_folder_with_other_things_does_not_become_a_catalogue(takes):
    with pytest.raises(InputError, match="not a catalogue"):
        add("motion", takes / "a", takes / "b")
