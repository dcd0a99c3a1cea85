"""Has a robot from a URDF file move in MuJoCo, in as many copies as its argument says.

The task, the joints' names and the substeps come as JSON on standard input. The run goes as JSON to standard output.
"""

import json
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from mujoco import rollout

RATE, SECONDS, SETTLING = 60, 2.0, 30
# A servo's damping as a multiple of its load's inertia for each substep, and the share of its error that it closes in one.
# The pair that gives the least error is used.
TUNINGS = [(damping, closing) for damping in (0.25, 1, 4, 32, 1024) for closing in (0.1, 0.3, 1)]
# So many copies times substeps are timed at once, which bounds the memory that their states take.
MOST_TIMED = 400_000

task, names, substeps = json.load(sys.stdin)
step = 1 / (RATE * substeps)


def read(file):
    """MuJoCo does not know packages, and needs no visuals."""
    robot = ElementTree.parse(file).getroot()
    for link in robot.iter("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for mesh in robot.iter("mesh"):
        path = mesh.get("filename").removeprefix("package://")
        mesh.set("filename", str(next(it / path for it in file.parents if (it / path).exists())))
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.strippath, spec.compiler.balanceinertia = False, True
    return spec


def build():
    spec = read(Path(task["file"]).resolve())
    spec.option.timestep, spec.option.integrator = step, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    if task["height"] is not None:
        base = spec.worldbody.first_body()
        base.pos = [0, 0, task["height"]]
        base.add_freejoint()
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for name in names:
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=1, kv=1)
    model = spec.compile()
    data = start(model)
    # As in fourfold, links that overlap to begin with do not collide.
    touching = {tuple(model.body(model.geom_bodyid[geom]).name for geom in contact.geom) for contact in data.contact}
    for first, second in touching:
        if task["height"] is None or "world" not in (first, second):
            spec.add_exclude(bodyname1=first, bodyname2=second)
    return spec.compile()


def start(model):
    data = mujoco.MjData(model)
    for name, position in zip(names, task["poses"][0]):
        data.joint(name).qpos = position
    mujoco.mj_forward(model, data)
    return data


def plan(times):
    """The curve of least jerk there and back, and its velocities and accelerations."""
    x, way = np.clip(1 - abs(times / SECONDS - 1), 0, 1), np.sign(SECONDS - times)
    first, last = map(np.array, task["poses"])
    shares = x**3 * (10 - 15 * x + 6 * x**2), way * 30 * (x * (1 - x)) ** 2 / SECONDS, 60 * x * (1 - x) * (1 - 2 * x) / SECONDS**2
    travel, velocities, accelerations = (np.outer(share, last - first) for share in shares)
    return first + travel, velocities, accelerations


mujoco.set_mju_user_warning(lambda message: None)
model = build()
data = start(model)
places, dofs = ([getattr(model.joint(name), field)[0] for name in names] for field in ("qposadr", "dofadr"))
first_state = np.zeros(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS))
mujoco.mj_getState(model, data, first_state, mujoco.mjtState.mjSTATE_FULLPHYSICS)
times = np.arange(-SETTLING * substeps, round(2 * SECONDS * RATE) * substeps) * step
goals, velocities, accelerations = plan(times)
speeds = (plan(times + step)[0] - goals) / step


def planned_efforts():
    """Inverse dynamics along the plan, with the joints' damping and friction."""
    scratch, efforts = start(model), np.zeros((len(times), model.nv))
    for index, effort in enumerate(efforts):
        scratch.qpos[places], scratch.qvel[dofs], scratch.qacc[dofs] = goals[index], velocities[index], accelerations[index]
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            stage(model, scratch)
        mujoco.mj_rne(model, scratch, 1, effort)
    return efforts[:, dofs] + model.dof_damping[dofs] * speeds + model.dof_frictionloss[dofs] * np.sign(speeds)


def tune(tuning):
    """Sets the servos' gains, and returns their controls."""
    kv = model.dof_M0[dofs] * tuning[0] / step
    kp = kv * tuning[1] / step
    model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1], model.actuator_biasprm[:, 2] = kp, -kp, -kv
    return goals + (kv * speeds + efforts) / kp


def positions(tuning):
    states, _ = rollout.rollout(model, data, first_state, tune(tuning))
    return states[0, (SETTLING + 1) * substeps - 1 :: substeps, 1:][:, places]


def rate(tuning, copies):
    """The fastest of three. Each copy has a state of its own, which is faster than one model that holds them all."""
    controls, best = tune(tuning), np.inf
    batch = max(1, min(copies, MOST_TIMED // len(controls)))
    states = np.tile(first_state, (batch, 1))
    for _ in range(3):
        began = time.perf_counter()
        rollout.rollout(model, data, states, controls)
        best = min(best, time.perf_counter() - began)
    return len(controls) / substeps / (best * copies / batch)


efforts, wanted = planned_efforts(), plan(np.arange(1, round(2 * SECONDS * RATE) + 1) / RATE)[0]
runs = {tuning: positions(tuning) for tuning in TUNINGS}
chosen = min(runs, key=lambda tuning: abs(runs[tuning] - wanted).max())
json.dump({"positions": runs[chosen].tolist(), "rate": rate(chosen, int(sys.argv[1]))}, sys.stdout)
