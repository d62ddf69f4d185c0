"""Compiling somebody's MJCF file, whether or not its meshes and textures came with it."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.meshes import check_mesh_file
from cheetah.model.transforms import transform

_SPECK = 1e-4  # [m] the radius of the sphere that keeps a mesh's place


class MeshUse(NamedTuple):
    """The mesh file of a geom."""

    file: Path
    scale: Array  # (3,)
    pose: Array  # (4, 4) of the file's scaled frame, in the geom's as its author placed it


class Compiled(NamedTuple):
    """A model, and the files that it names."""

    model: Any  # MjModel
    meshes: dict[int, MeshUse]  # by geom
    textures: dict[str, Path]  # by material


def compile_file(path: Path, notes: list[str]) -> Compiled:
    """Return a file's model. MuJoCo reads only the meshes that give a body its mass or a size."""
    try:
        return _compile(path, notes, read_meshes=True)
    except InputError as error:
        lighter = _compile(path, [], read_meshes=False)
        notes.append(f"No body has the mass of its meshes, as {error}.")
        return lighter


def read_spec(path: Path) -> Any:
    """Return the MjSpec, or raise InputError with MuJoCo's reason."""
    try:
        if path.suffix == ".xml":
            return mujoco.MjSpec.from_file(str(path))
        alias = f"{path}.xml"  # MuJoCo goes by the suffix
        return mujoco.MjSpec.from_file(alias, {alias: path.read_bytes()})
    except ValueError as error:
        raise refused(error) from None


def compiled(spec: Any) -> Any:
    """Return the MjModel, or raise InputError with MuJoCo's reason."""
    try:
        return spec.compile()
    except ValueError as error:
        raise refused(error) from None


def refused(error: ValueError) -> InputError:
    """Return MuJoCo's complaint on one line."""
    return InputError(f"MuJoCo cannot use it: {' '.join(str(error).split())}")


def mesh_file(spec: Any, mesh: Any, folder: Path) -> Path:
    """Return where MuJoCo looks for a mesh of the file in `folder`."""
    return folder / mesh.compiler.meshdir / (Path(mesh.file).name if spec.strippath else mesh.file)


def weighs(spec: Any, geom: Any) -> bool:
    """Return whether a geom's body takes mass from it."""
    source = spec.compiler.inertiafromgeom
    first, last = spec.compiler.inertiagrouprange
    ways = mujoco.mjtInertiaFromGeom
    from_geoms = source == ways.mjINERTIAFROMGEOM_TRUE or (
        source == ways.mjINERTIAFROMGEOM_AUTO and not geom.parent.explicitinertial
    )
    return from_geoms and first <= geom.group <= last and geom.mass != 0 and geom.density != 0


def torque_limits(model: Any) -> Array:
    """Return what the file lets its actuators give at each joint [N·m], or infinity."""
    limits = np.where(model.jnt_actfrclimited, np.abs(model.jnt_actfrcrange).max(axis=1), np.inf)
    given = np.zeros(model.njnt)
    for i in np.flatnonzero(model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT):
        force = (
            np.abs(model.actuator_forcerange[i]).max() if model.actuator_forcelimited[i] else np.inf
        )
        is_motor = model.actuator_biastype[i] == mujoco.mjtBias.mjBIAS_NONE
        if is_motor and model.actuator_ctrllimited[i]:  # a servo's range is one of angles
            force = min(
                force, np.abs(model.actuator_gainprm[i, 0] * model.actuator_ctrlrange[i]).max()
            )
        given[model.actuator_trnid[i, 0]] += force * abs(model.actuator_gear[i, 0])
    least: Array = np.minimum(limits, np.where(given > 0, given, np.inf))
    return least


def placement(position: Array, quat: Array) -> Array:
    """Return the pose (4, 4) of a position and a quaternion (w, x, y, z)."""
    R = np.zeros(9)
    mujoco.mju_quat2Mat(R, quat / np.linalg.norm(quat))
    return transform(position, R.reshape(3, 3))


def _compile(path: Path, notes: list[str], read_meshes: bool) -> Compiled:
    spec = read_spec(path)
    folder = path.resolve().parent
    textures = _take_textures(spec, folder)
    for geom in spec.geoms:
        if geom.type == mujoco.mjtGeom.mjGEOM_HFIELD:
            _shrink(geom)
    for element in (*spec.hfields, *spec.skins):
        spec.delete(element)
    uses = []
    faults = []
    for mesh in [mesh for mesh in spec.meshes if mesh.file]:
        file = mesh_file(spec, mesh, folder)
        geoms = [geom for geom in spec.geoms if geom.meshname == (mesh.name or file.stem)]
        drawn = [geom for geom in geoms if geom.type == mujoco.mjtGeom.mjGEOM_MESH]
        use = MeshUse(Path(os.path.realpath(file)), mesh.scale.copy(), _reference(mesh))
        uses += [(geom, use) for geom in drawn]
        if read_meshes and (len(drawn) < len(geoms) or any(weighs(spec, geom) for geom in geoms)):
            try:
                check_mesh_file(file)
                continue
            except InputError as error:
                faults.append(str(error))
        for geom in geoms:
            _shrink(geom)
        spec.delete(mesh)
    model = compiled(spec)
    if faults:
        more = f" So does that of {len(faults) - 1} more." if len(faults) > 1 else ""
        notes.append(f"The mass or size that a mesh would give is lacking: {faults[0]}.{more}")
    return Compiled(model, {geom.id: use for geom, use in uses}, textures)


def _reference(mesh: Any) -> Array:
    """MuJoCo moves a mesh into its reference frame before it scales it.

    This is exact unless a mesh is both turned and stretched.
    """
    pose = np.linalg.inv(placement(mesh.refpos, mesh.refquat))
    signs = np.where(mesh.scale < 0, -1.0, 1.0)
    return transform(mesh.scale * pose[:3, 3], np.outer(signs, signs) * pose[:3, :3])


def _shrink(geom: Any) -> None:
    """A geom that is deleted would take with it the pairs and sensors that name it."""
    geom.type = mujoco.mjtGeom.mjGEOM_SPHERE
    geom.size = (_SPECK, 0, 0)
    geom.meshname = ""
    geom.hfieldname = ""


def _take_textures(spec: Any, folder: Path) -> dict[str, Path]:
    files = {
        texture.name or Path(texture.file).stem: folder / spec.texturedir / texture.file
        for texture in spec.textures
        if texture.file and texture.type == mujoco.mjtTexture.mjTEXTURE_2D
    }
    textures = {}
    for material in spec.materials:
        if file := files.get(material.textures[int(mujoco.mjtTextureRole.mjTEXROLE_RGB)]):
            textures[material.name] = file
        material.textures = [""] * len(material.textures)
    for texture in list(spec.textures):
        spec.delete(texture)
    return textures
