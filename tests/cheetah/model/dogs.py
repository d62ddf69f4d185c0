"""Small robot files of each kind."""

import itertools

CORNERS = list(zip("abcd", *zip(*itertools.product((1, -1), (1, -1)), strict=True), strict=True))
BALL = '<sphere radius="0.02"/>'
TRUNK = '<box size="0.4 0.18 0.12"/>'


def link(name, mass, z=0, moment=0.001, collision="", visual=""):
    parts = [f'<inertial><origin xyz="0 0 {z}"/><mass value="{mass}"/>']
    parts += [f'<inertia ixx="{moment}" iyy="{moment}" izz="{moment}"/></inertial>']
    turned = '<origin rpy="1.5707963267948966 0 0"/>' * ("cylinder" in collision)
    parts += [f"<collision>{turned}<geometry>{collision}</geometry></collision>"] * bool(collision)
    parts += [f"<visual><geometry>{visual}</geometry></visual>"] * bool(visual)
    return f'<link name="{name}">{"".join(parts)}</link>'


def joint(parent, child, xyz, axis="0 1 0", limits=(0, 0), kind="revolute"):
    return (
        f'<joint name="to_{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}"/><axis xyz="{axis}"/>'
        f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="20" velocity="20"/></joint>'
    )


def leg(n, x, y, foot=BALL, tip="fixed", shank="", moment=0.001, hips=(0.8, 3.0)):
    return "".join(
        [
            link(f"{n}1", 0.5, 0, moment),
            link(f"{n}2", 0.7, -0.04, moment),
            link(f"{n}3", 0.2, -0.1, moment, shank),
            joint("trunk", f"{n}1", f"{x} {y} 0", "1 0 0", (-hips[0], hips[0])),
            joint(f"{n}1", f"{n}2", f"0 {y} 0", limits=(-1.0, hips[1])),
            joint(f"{n}2", f"{n}3", "0 0 -0.2", limits=(-2.6, -0.5)),
            link(f"{n}4", 0.05, 0, moment / 100, foot) * bool(foot),
            joint(f"{n}3", f"{n}4", "0 0 -0.2", kind=tip) * bool(foot),
        ]
    )


def urdf(path, trunk=TRUNK, visual="", more="", moment=0.001, **legs):
    body = link("trunk", 6, 0, 50 * moment, trunk, visual)
    body += "".join(leg(n, 0.19 * x, 0.065 * y, moment=moment, **legs) for n, x, y in CORNERS)
    path.write_text(f'<robot name="dog">{body}{more}</robot>')
    return path


def mjcf(path, assets="", on_trunk=""):
    """It has degrees, classes, joints off their bodies' origins, a `ref`, an arm and a keyframe."""
    legs = "".join(
        f"""<body name="{n}1" pos="{0.19 * x} {0.05 * y} 0" euler="0 0 2">
          <joint name="{n}_roll" axis="1 0 0" range="-45 45" pos="0.01 0 0"/>
          <geom size="0.04" mass="0.5" contype="0" conaffinity="0"/>
          <body pos="0 {0.08 * y} 0"><joint name="{n}_hip" range="-90 170" ref="10"/>
            <geom type="capsule" fromto="0 0 0 0 0 -0.2" size="0.015" mass="0.7"/>
            <body pos="0 0 -0.21">
              <joint name="{n}_knee" range="-155 155" pos="0 0 0.01" armature="0.03"/>
              <geom type="capsule" fromto="0 0 0 0 0 -0.17" size="0.01" mass="0.2"/>
              <body pos="0 0 -0.19"><geom size="0.02" mass="0.05"/></body>
        </body></body></body>"""
        for n, x, y in CORNERS
    )
    motors = [f"{n}_{kind}" for n, *_ in CORNERS for kind in ("roll", "hip", "knee")]
    actuators = "".join(f'<motor joint="{name}" gear="2" ctrlrange="-11 11"/>' for name in motors)
    path.write_text(
        f"""<mujoco model="dog"><asset>{assets}</asset>
        <default><joint axis="0 1 0" armature="0.01" damping="0.05" frictionloss="0.1"/></default>
        <worldbody><body name="trunk" pos="0 0 0.4"><freejoint/>
          <geom type="box" size="0.2 0.07 0.05" mass="6" rgba="1 0 0 1"/>{on_trunk}
          <site name="unit" pos="0.03 0 0.02"/>{legs}
          <body pos="0.1 0 0.06"><joint name="pan" axis="0 0 1"/><joint name="lift" stiffness="3"/>
            <geom type="capsule" fromto="0 0 0 0.2 0 0" size="0.01" mass="0.4"/></body>
        </body></worldbody>
        <actuator>{actuators}</actuator><sensor><accelerometer site="unit"/></sensor>
        <keyframe><key name="home" qpos="0 0 0.3 1 0 0 0 {"0 -0.6 1.55 " * 4} 0.5 -1"/></keyframe>
        </mujoco>"""
    )
    return path


def mujoco_error(robot, model, locked=None):
    """Return the largest relative difference of our dynamics from those of MuJoCo's `model`."""
    import mujoco
    import numpy as np

    from cheetah import FloatingBaseModel, RobotState

    joints = [model.joint(name) for name in robot.joint_names]
    free = model.body(int(model.body_rootid[joints[0].bodyid[0]]))
    first, place = free.dofadr[0], model.jnt_qposadr[free.jntadr[0]]
    ours, data, random = FloatingBaseModel(robot), mujoco.MjData(model), np.random.default_rng(0)
    errors = []
    for _ in range(3):
        quat, q, nu, nu_dot = (random.normal(size=n) for n in (4, 12, 18, 18))
        quat /= np.linalg.norm(quat)
        data.qpos[:] = model.key_qpos[0] if model.nkey else model.qpos0
        for name, angle in (locked or {}).items():
            data.joint(name).qpos = angle
        data.qpos[place : place + 7] = 0, 0, 0, *quat
        data.qpos[[joint.qposadr[0] for joint in joints]] = robot.joint_signs * q
        R = np.zeros(9)
        mujoco.mju_quat2Mat(R, quat)
        # Their velocity is S ν. Its linear part is in the world's axes.
        S = np.zeros((model.nv, 18))
        S[first : first + 3, 3:6], S[first + 3 : first + 6, :3] = R.reshape(3, 3), np.eye(3)
        S[[joint.dofadr[0] for joint in joints], range(6, 18)] = robot.joint_signs
        data.qvel[:] = S @ nu
        for step in ("kinematics", "comPos", "tendon", "makeM", "comVel"):
            getattr(mujoco, f"mj_{step}")(model, data)
        bias, moved = np.zeros(model.nv), np.zeros(model.nv)
        mujoco.mj_rne(model, data, 0, bias)
        turning = np.r_[0, 0, 0, np.cross(nu[:3], nu[3:6]), np.zeros(12)]
        mujoco.mj_mulM(model, data, moved, S @ (nu_dot + turning))
        ours.set_state(RobotState((0, 0, 0), quat, nu[:3], nu[3:6], q, nu[6:]))
        expected = S.T @ (moved + bias)
        errors.append(np.abs(ours.inverse_dynamics(nu_dot) - expected).max() / abs(expected).max())
    return max(errors)
