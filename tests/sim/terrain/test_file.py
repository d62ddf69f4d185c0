import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah.files.errors import InputError
from cheetah.files.shipped import shipped_names
from sim.terrain import load_terrain
from tests.reference import shared_file

MESH = "m: {type: mesh, grid: 0.5, left_corner_loc: [1, 2, 3], heightmap_file_name: h.txt}"


def load_map(folder, content):
    (folder / "h.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "t.yaml").write_text(MESH)
    return load_terrain("t.yaml", folder)


@pytest.mark.parametrize("name", shipped_names("terrain"))
def test_shipped_terrains_are_flat_at_the_start_and_uneven_ahead(name):
    terrain = load_terrain(name)
    assert terrain.warning is None
    assert np.abs(terrain.height_at(*np.mgrid[-0.7:0.7:0.05, -0.7:0.7:0.05])).max() < 1e-9
    assert np.abs(terrain.height_at(np.arange(0, 4, 0.05), 0)).max() > 0.03


@pytest.mark.parametrize(
    "resave",
    [str, lambda text: "\ufeff# 地形文件\r\n\r\n" + text.replace("\n", "\r\n\r\n")],
    ids=["as shipped", "on Windows"],
)
def test_the_originals_default_is_one_plane(tmp_path, resave):
    text = shared_file("original-config/default-terrain.yaml").read_text()
    (tmp_path / "t.yaml").write_bytes(resave(text).encode())
    terrain = load_terrain(tmp_path / "t.yaml")
    (plane,) = terrain.planes
    assert (plane.height, plane.friction, plane.restitution) == (0, 0.5, 0)
    assert terrain.boxes == terrain.height_maps == ()
    assert len(terrain.warning) < 160


@pytest.mark.parametrize(
    ("name", "span"), [("heightmap.txt", (-1.94, 0.90)), ("heightmap_demo.txt", (-0.59, 0.68))]
)
def test_the_originals_examples_load_once_their_headings_are_uncommented(tmp_path, name, span):
    text = shared_file("original-config/default-terrain.yaml").read_text()
    text = re.sub(r"#((mesh|box|stairs)-\d:)", r"\1", text)
    text = re.sub(r'"\.\./algorithms.*"', str(shared_file(f"original-config/{name}")), text)
    (tmp_path / "t.yaml").write_text(text)
    terrain = load_terrain(tmp_path / "t.yaml")
    heights = terrain.height_maps[0].heights
    assert heights.shape == (333, 333)
    assert (heights.min(), heights.max()) == pytest.approx(span, abs=0.006)
    assert [box.center[2] + box.size[2] / 2 for box in terrain.boxes] == pytest.approx(
        [0.38, 0.1, 0.2, 0.3, 0.4, 0.5]
    )
    assert terrain.warning is None


def test_stairs_climb_along_their_own_x_from_the_foot_of_the_first_riser():
    rpy, foot = [0.2, -0.4, 1.5], [1, -2, -0.5]
    stairs = {"steps": 3, "rise": 0.1, "run": 0.3, "width": 1, "position": foot, "orientation": rpy}
    terrain = load_terrain({"s": {"Type": "Stairs", **stairs}})
    treads = [(0.15, 0, 0.1), (0.45, 0.4, 0.2), (0.75, -0.4, 0.3)]
    x, y, z = (foot + Rotation.from_euler("xyz", rpy).apply(treads)).T
    assert terrain.height_at(x, y) == pytest.approx(z)
    assert terrain.height_at(9, 9) == -np.inf


@pytest.mark.parametrize(
    "content",
    [
        "0 0.5 1\n2 2.5 4",
        "\ufeff# 高度\r\n\r\n0\t0.5\t1 \r\n\r\n2  2.5 4e0 # 行\r\n",
        "0,0.5,1,\n,,\n2, 2.5, 4\n",
        "0;0.5;1\r2;2.5;4\r",
        "0;0,5;1\n;;\n2;2,5;4",
        "0\t0,5\t1\n2\t2,5\t4",
        '"0","0.5","1"\n"2","2.5","4"',
    ],
)
def test_lines_of_a_height_map_run_along_x_however_it_was_saved(tmp_path, content):
    terrain = load_map(tmp_path, content)
    x, y = [1, 1, 1.5, 1.25, 1.25, 0.99], [2, 3, 2.5, 2.25, 2.75, 2]
    assert terrain.height_at(x, y) == pytest.approx([3, 4, 5.5, 4.25, 5.25, -np.inf])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0 0 0\n\n0 0", "line 3: got 2 heights; expected 3"),
        ("0 0\n0 nan", "line 2: column 2: got 'nan'"),
        ("0 1e999\n0 0", "line 1: column 2"),
        ("0,,0\n0,0,0", "line 1: column 2"),
        ("my map\n0 0\n0 0", "line 1: column 1: got 'my'"),
        ("0 0 0", "at least 2 rows"),
        ("", "at least 2 rows"),
        ("0 " * 5000, "limit of 4097"),
        ("0 0\n" * 5000, "limit of 4097"),
        (b"\xff\xfe0\x00", "UTF-8"),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_a_bad_height_map_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"h.txt: .*{cause}"):
        load_map(tmp_path, content)


FLIGHT = {"type": "stairs", "steps": 4000, "rise": 1, "run": 1, "width": 1, "position": [0, 0, 0]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({}, "no shapes"),
        ({"type": "box"}, "type: got 'box'; expected indented keys"),
        ({"a": {"mu": 1}}, "a: type: is missing"),
        ({"a": {"type": "stair"}}, "Did you mean 'stairs'"),
        ({"a": {"type": "infinite-plane", "mu": -1}}, "a: mu: got -1"),
        ({"a": FLIGHT | {"rise": None}}, "a: rise: got nothing"),
        ({"a": FLIGHT, "b": FLIGHT}, "limit of 4096"),
        ({"a": {"type": "mesh", "grid": 1, "left_corner_loc": [0, 0, 0]}}, "expected `height_map`"),
        ("stares", "Did you mean 'stairs'"),
    ],
)
def test_a_bad_terrain_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        load_terrain(content)


def test_a_second_element_of_one_name_is_left_out_with_a_warning(tmp_path):
    plane = "floor: {{type: infinite-plane, height: {}}}\n"
    (tmp_path / "t.yaml").write_text(plane.format(1) + plane.format(2))
    terrain = load_terrain("t.yaml", tmp_path)
    assert terrain.height_at(0, 0) == 1
    assert terrain.warning == "t.yaml: ignored a second element named: 'floor'"
