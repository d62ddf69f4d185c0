"""Reading an MJCF file's robot, as MuJoCo's compiler has made it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.importing.fitting import fitted
from cheetah.model.importing.mujoco_model import compile_file, placement, torque_limits
from cheetah.model.importing.tree import MAX_LINKS, Joint, Link, Shape, Tree
from cheetah.model.transforms import transform

_GEOM = mujoco.mjtGeom
_JOINT = mujoco.mjtJoint
_DRAWN_GROUPS = 3  # MuJoCo's viewer shows the groups below this
_UNPAINTED = (0.5, 0.5, 0.5, 1.0)  # a geom of any other colour has it in place of its material's
_STANDING = ("home", "stand")  # how a keyframe's name begins
_LYING = ("rest",)


def read_mjcf(path: Path, notes: list[str]) -> Tree:
    """Return the file's robot: of the bodies in its world, that with the most joints."""
    return _Reader(path, notes).tree()


class _Reader:
    def __init__(self, path: Path, notes: list[str]) -> None:
        self._model, self._meshes, self._textures = compile_file(path, notes)
        self._efforts = torque_limits(self._model)
        self._home = _keyframe(self._model, _STANDING, otherwise=0)
        self._rest = _keyframe(self._model, _LYING, otherwise=None)

    def tree(self) -> Tree:
        model = self._model
        if not model.njnt or model.nbody > MAX_LINKS:
            raise InputError(
                f"has {model.nbody - 1} bodies and {model.njnt} joints; expected a quadruped, "
                f"of up to {MAX_LINKS} bodies"
            )
        trunk = int(np.bincount(model.body_rootid[model.jnt_bodyid]).argmax())
        links = {
            trunk: self._link(trunk)
        }  # its own joints, of any kind, are those that it floats on
        for body in np.flatnonzero(model.body_rootid == trunk)[1:]:
            links[body] = self._link(body)
            self._hang(body, links[body], links[model.body_parentid[body]])
        self._add_sites(links)
        name = model.names.partition(b"\0")[0].decode(errors="replace")
        name = "" if name == "MuJoCo Model" else name.removesuffix(" scene")
        return Tree(name, links[trunk], _ignored(model, trunk))

    def _link(self, body: int) -> Link:
        model = self._model
        R = placement(np.zeros(3), model.body_iquat[body])[:3, :3]
        inertia = R @ np.diag(model.body_inertia[body]) @ R.T
        name = model.body(body).name or f"body {body}"
        link = Link(name, float(model.body_mass[body]), model.body_ipos[body].copy(), inertia)
        paired = {*model.pair_geom1, *model.pair_geom2}
        for geom in np.flatnonzero(model.geom_bodyid == body).tolist():
            if not (shape := self._shape(geom)):
                continue
            if model.geom_contype[geom] or model.geom_conaffinity[geom] or geom in paired:
                link.shapes.append(shape)
            rgba, texture = self._paint(geom)
            if model.geom_group[geom] < _DRAWN_GROUPS and rgba[3] > 0:
                texture = texture if shape.file else None
                link.visuals.append(replace(shape, color=rgba[:3], texture=texture))
        return link

    def _hang(self, body: int, link: Link, parent: Link) -> None:
        """A body may have any number of joints, each off its origin, so each gets a link."""
        model = self._model
        pose = placement(model.body_pos[body], model.body_quat[body])
        for i in np.flatnonzero(model.jnt_bodyid == body).tolist():
            joint = self._joint(i, Link(link.name), pose @ transform(model.jnt_pos[i]))
            parent.joints.append(joint)
            parent = joint.child
            pose = transform(-model.jnt_pos[i])
        parent.joints.append(Joint(link.name, "fixed", link, pose))

    def _joint(self, i: int, child: Link, pose: Array) -> Joint:
        model = self._model
        name = model.joint(i).name or f"joint {i}"
        if model.jnt_type[i] == _JOINT.mjJNT_BALL:
            return Joint(name, "ball", child, pose)
        limited = model.jnt_limited[i]
        turning = "revolute" if limited else "continuous"
        dof = model.jnt_dofadr[i]
        place = model.jnt_qposadr[i]
        joint = Joint(
            name,
            turning if model.jnt_type[i] == _JOINT.mjJNT_HINGE else "prismatic",
            child,
            pose,
            model.jnt_axis[i].copy(),
            tuple(model.jnt_range[i].tolist()) if limited else None,
            effort=float(self._efforts[i]) if 0 < self._efforts[i] <= 1e5 else None,
            damping=float(model.dof_damping[dof]),
            friction=float(model.dof_frictionloss[dof]),
            armature=float(model.dof_armature[dof]),
            home=float((model.qpos0 if self._home is None else self._home)[place]),
            rest=None if self._rest is None else float(self._rest[place]),
        )
        joint.pose = pose @ joint.motion(-model.qpos0[place])  # the file shows it at its `ref`
        return joint

    def _shape(self, geom: int) -> Shape | None:
        model = self._model
        kind = model.geom_type[geom]
        pose = placement(model.geom_pos[geom], model.geom_quat[geom])
        if use := self._meshes.get(geom):
            if kind == _GEOM.mjGEOM_MESH:  # the compiler has centred it
                mesh = model.geom_dataid[geom]
                pose = pose @ np.linalg.inv(placement(model.mesh_pos[mesh], model.mesh_quat[mesh]))
            return Shape("mesh", pose @ use.pose, use.scale, use.file, own_colors=False)
        if kind == _GEOM.mjGEOM_MESH:  # whose vertices are in the file itself
            mesh = model.geom_dataid[geom]
            points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            return fitted(points, pose)
        x, y, z = 2 * model.geom_size[geom]
        primitives = {
            _GEOM.mjGEOM_SPHERE: ("sphere", (x, x, x)),
            _GEOM.mjGEOM_ELLIPSOID: ("sphere", (x, y, z)),
            _GEOM.mjGEOM_CAPSULE: ("capsule", (x, x, x + y)),
            _GEOM.mjGEOM_CYLINDER: ("cylinder", (x, x, y)),
            _GEOM.mjGEOM_BOX: ("box", (x, y, z)),
        }
        found = primitives.get(_GEOM(kind))
        return Shape(found[0], pose, np.array(found[1])) if found else None

    def _paint(self, geom: int) -> tuple[Array, Path | None]:
        model = self._model
        rgba = model.geom_rgba[geom]
        texture = None
        if (material := model.geom_matid[geom]) >= 0:
            rgba = model.mat_rgba[material] if tuple(rgba) == _UNPAINTED else rgba
            texture = self._textures.get(model.material(material).name)
        return rgba.astype(float).clip(0, 1), texture

    def _add_sites(self, links: dict[int, Link]) -> None:
        """A site is a link without mass, which may mark a foot or the IMU."""
        model = self._model
        sensing = model.sensor_objid[model.sensor_type == mujoco.mjtSensor.mjSENS_ACCELEROMETER]
        for site in range(model.nsite):
            if link := links.get(model.site_bodyid[site]):
                name = "imu" if site in sensing else model.site(site).name or f"site {site}"
                pose = placement(model.site_pos[site], model.site_quat[site])
                place = 0 if site in sensing else len(link.joints)  # the first "imu" counts
                link.joints.insert(place, Joint(name, "fixed", Link(name), pose))


def _keyframe(model: Any, beginnings: tuple[str, ...], otherwise: int | None) -> Array | None:
    named = (i for i in range(model.nkey) if model.key(i).name.lower().startswith(beginnings))
    key = next(named, otherwise)
    return model.key_qpos[key] if model.nkey and key is not None else None


def _ignored(model: Any, trunk: int) -> list[str]:
    floating = model.dof_bodyid == trunk
    losses = model.dof_damping + model.dof_frictionloss + model.dof_armature
    present = {
        "the rest of the scene": (model.body_rootid[model.geom_bodyid] != trunk).any(),
        "joints' springs": model.jnt_stiffness.any(),
        "the free joint's damping, friction and armature": losses[floating].any(),
        "tendons": model.ntendon,
        "equality constraints": model.neq,
        "gravity compensation": model.body_gravcomp.any(),
        "actuators' gains": model.actuator_biastype.any(),
        "contact and solver settings": True,
    }
    return [name for name, there in present.items() if there]
