"""Reading somebody's MJCF file, down to its robot and what that needs in order to move."""

from pathlib import Path
from typing import Any

import mujoco

from cheetah.files.errors import InputError
from cheetah.model.importing.mujoco_model import mesh_file, read_spec, weighs

FLOOR_ONLY = 1 << 30  # the `contype` of a geom that met the file's floor through a <pair> alone


def read_robot(path: Path, notices: list[str]) -> tuple[Any, Any]:
    """Return the file's MjSpec and its robot's trunk. The rest of its scene is taken out."""
    spec = read_spec(path)
    floating = [body for body in spec.worldbody.bodies if _floats(body)]
    if not floating:
        raise InputError("no body of its world has a free joint; expected one, on the trunk")
    trunk = max(floating, key=lambda body: len(body.find_all("joint")))
    trunk.name = trunk.name or "the trunk"
    _drop_scene(spec, trunk, notices)
    _drop_pictures(spec, path.parent)
    return spec, trunk


def _floats(body: Any) -> bool:
    return any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in body.joints)


def _drop_scene(spec: Any, trunk: Any, notices: list[str]) -> None:
    """The ground is the scenario's terrain, which the start pose and the maps also go by."""
    own = {geom.name: geom for geom in trunk.find_all("geom") if geom.name}
    for pair in list(spec.pairs):
        members = [own[name] for name in (pair.geomname1, pair.geomname2) if name in own]
        if len(members) < 2:
            spec.delete(pair)
            for geom in members:
                geom.contype = geom.contype or FLOOR_ONLY
    others = [body for body in spec.worldbody.bodies if body is not trunk]
    terrain_arrays = [
        *spec.worldbody.geoms,
        *(geom for body in others for geom in body.find_all("geom")),
    ]
    solid = [geom for geom in terrain_arrays if geom.contype or geom.conaffinity]
    if count := sum(geom.type != mujoco.mjtGeom.mjGEOM_PLANE for geom in solid):
        notices.append(
            f"Warning: the MJCF file's scene has {count} shapes besides its floor. They are left "
            "out, as the ground is the scenario's `terrain`."
        )
    for element in (*spec.keys, *spec.worldbody.geoms, *spec.hfields, *others):
        spec.delete(element)


def _drop_pictures(spec: Any, folder: Path) -> None:
    """Take out textures, and the missing meshes that are only drawn."""
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    for texture in list(spec.textures):
        spec.delete(texture)
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    for mesh in list(spec.meshes):
        file = mesh_file(spec, mesh, folder)
        if not mesh.file or file.is_file():
            continue
        for geom in list(spec.geoms):
            if geom.meshname != (mesh.name or file.stem):
                continue
            if geom.contype or geom.conaffinity or geom.name in paired:
                raise InputError(f"the robot collides with the mesh {file}, which is missing")
            if weighs(spec, geom):
                raise InputError(f"a body takes its mass from the mesh {file}, which is missing")
            spec.delete(geom)
        spec.delete(mesh)
