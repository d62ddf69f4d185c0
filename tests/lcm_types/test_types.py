import struct
import subprocess
from pathlib import Path

import pytest

import lcm_types
from tests import reference

FOLDER = Path(lcm_types.__file__).parent
ON_THE_WIRE = {  # fingerprint and bytes, as Cheetah-Software's programs send them
    "gamepad_lcmt": ("6f8e39912af60b9e", 80),
    "control_parameter_request_lcmt": ("d04fd3eca4a52d73", 146),
    "control_parameter_respones_lcmt": ("d04fd3eca4a52d73", 146),
    "cheetah_visualization_lcmt": ("d3d2413766de929f", 100),
    "leg_control_command_lcmt": ("277f792b531376cf", 488),
    "leg_control_data_lcmt": ("4fa4eeb480fbd94f", 248),
    "state_estimator_lcmt": ("86530874c8755cb7", 96),
    "spi_command_t": ("d991d54c6d3782cf", 264),
    "spi_data_t": ("3a5f506b524d7e4f", 124),
    "microstrain_lcmt": ("e21531ea1392faaa", 76),
    "vectornav_lcmt": ("eaf20dbd97efd7b9", 48),
    "ecat_command_t": ("5a07063dd28b1e69", 584),
    "ecat_data_t": ("5ba6fe073ab975f8", 368),
    "simulator_lcmt": ("938b89fe2704e97c", 872),
    "wbc_test_data_t": ("b46f86fce800feb2", 860),
    "velocity_visual_t": ("273ee2a800536f17", 56),
    "obstacle_visual_t": ("ee9e455ba06a6efb", 2452),
    "localization_lcmt": ("786805dcf8f7ae70", 32),
    "heightmap_t": ("3b90dc59b5359dcf", 80032),
    "traversability_map_t": ("0cb76b76a8383192", 40008),
    "rs_pointcloud_t": ("2c177920e1c6a13d", 120032),
    "qp_controller_data_t": ("510ae6e401bd809d", 1072),
    "two_contact_stand_data_t": ("3a474a5521a1b558", 1248),
}


@pytest.fixture(scope="module")
def vectors():
    return reference.vectors("lcm")


def as_lists(value):
    return [as_lists(each) for each in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("name", ON_THE_WIRE)
def test_fingerprint_and_size(name):
    message = getattr(lcm_types, name)().encode()
    assert (message[:8].hex(), len(message)) == ON_THE_WIRE[name]


def test_vectors_decode_and_encode_byte_for_byte(vectors):
    assert set(vectors["types"]) == {path.stem for path in FOLDER.glob("*.lcm")}
    for name, vector in vectors["types"].items():
        kind = getattr(lcm_types, name)
        declared = zip(kind.__slots__, kind.__typenames__, kind.__dimensions__, strict=True)
        assert [[f, t, d or []] for f, t, d in declared] == [row[:3] for row in vector["fields"]]
        if "hex" in vector:  # the three large types have no sample
            decoded, built = kind.decode(bytes.fromhex(vector["hex"])), kind()
            for field, value in vector["values"].items():
                assert as_lists(getattr(decoded, field)) == value
                setattr(built, field, value)
            assert decoded.encode().hex() == built.encode().hex() == vector["hex"]


@pytest.mark.parametrize("name", ["request", "respones"])
def test_parameter_requests_decode_and_encode_byte_for_byte(vectors, name):
    kind = getattr(lcm_types, f"control_parameter_{name}_lcmt")
    for vector in vectors["parameter_requests"]:
        message = kind.decode(bytes.fromhex(vector["hex"]))
        layout = ["<f", "<d", "<q", "<3d", "<3f"][message.parameterKind]
        value = struct.unpack_from(layout, struct.pack("64b", *message.value))
        assert bytes(message.name).rstrip(b"\0").decode() == vector["name"]
        assert (list(value) if len(value) > 1 else value[0]) == vector["value"]
        for field in ("requestNumber", "requestKind", "parameterKind"):
            assert getattr(message, field) == vector[field]
        assert message.encode().hex() == vector["hex"]


def test_the_bindings_are_current(tmp_path):
    script = Path(__file__).parents[2] / "scripts/make_types.sh"
    subprocess.run([script, tmp_path], check=True)
    made, kept = ({p.name: p.read_text() for p in at.glob("*.py")} for at in (tmp_path, FOLDER))
    assert made == kept, "run scripts/make_types.sh"
