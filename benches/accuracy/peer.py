"""Runs a scene in MuJoCo, with the settings that its argument names: "plain" or "tuned".

The scene comes as JSON on standard input, and its frames go as JSON to standard output. They end early if it is unstable.
"""

import json
import sys

import mujoco
import numpy as np

RATE = 60
IS_TUNED = {"plain": False, "tuned": True}[sys.argv[1]]
SUBSTEPS = 64 if IS_TUNED else 8
# A servo is computed torque, with its poles at this many radians a second.
SERVO_FREQUENCY = 100.0
# A motor is a velocity actuator that would take its load to its speed in this many seconds.
MOTOR_TIME = 0.002
JOINTS = {"Hinge": mujoco.mjtJoint.mjJNT_HINGE, "Slider": mujoco.mjtJoint.mjJNT_SLIDE, "Ball": mujoco.mjtJoint.mjJNT_BALL}


def add_geom(body, part):
    ((form, size),) = part["form"].items()
    geom = body.add_geom(contype=int(part["collides"]), conaffinity=int(part["collides"]))
    if form == "Cuboid":
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, np.array(size) / 2
    elif form == "Sphere":
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_SPHERE, [size, 0, 0]
    else:
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_CYLINDER, [size[0], size[1] / 2, 0]
    geom.friction[0] = part["friction"]
    geom.condim = 3 if part["friction"] > 0 else 1
    if part["mass"] > 0:
        geom.mass = part["mass"]
    if part["is_elastic"]:
        # This is the manual's way to ask for a bounce: a spring with no damping.
        geom.solref, geom.priority = [-1e5, 0], 1
    if any(part["surface_velocity"]):
        geom.surfacevel[:3] = part["surface_velocity"]


def build(scene):
    spec = mujoco.MjSpec()
    spec.option.timestep = 1 / (RATE * SUBSTEPS)
    spec.option.gravity = scene["gravity"]
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    if IS_TUNED:
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_RK4
        spec.option.cone, spec.option.noslip_iterations = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        for part in (spec.default.geom, spec.default.equality):
            part.solref, part.solimp[:2] = [0.002, 1], [0.99, 0.999]
    parts, links, bodies = scene["parts"], scene["links"], []
    hangs = {link["body"]: index for index, link in reversed(list(enumerate(links)))}
    for index, part in enumerate(parts):
        link = links[hangs[index]] if index in hangs else None
        base = link and link["base"]
        parent, origin = (spec.worldbody, 0) if base is None else (bodies[base], np.array(parts[base]["position"]))
        body = parent.add_body(name=f"part{index}", pos=np.array(part["position"]) - origin)
        bodies.append(body)
        add_geom(body, part)
        if link is None and part["mass"] > 0:
            body.add_freejoint()
        elif link and link["kind"] != "Weld":
            body.add_joint(
                name=f"link{hangs[index]}",
                type=JOINTS[link["kind"]],
                pos=np.array(link["anchor"]) - part["position"],
                axis=link["axis"],
                frictionloss=link["friction"],
                damping=link["damping"],
                armature=link["rotor_inertia"],
            )
    for index, link in enumerate(links):
        if hangs[link["body"]] != index:
            pin = spec.add_equality(type=mujoco.mjtEq.mjEQ_CONNECT, objtype=mujoco.mjtObj.mjOBJ_BODY)
            pin.name1, pin.name2 = f"part{link['body']}", "world" if link["base"] is None else f"part{link['base']}"
            pin.data[:3] = np.array(link["anchor"]) - parts[link["body"]]["position"]
        elif "Motor" in link["drive"]:
            most = link["drive"]["Motor"]["max_effort"]
            motor = spec.add_actuator(name=f"link{index}", target=f"link{index}", trntype=mujoco.mjtTrn.mjTRN_JOINT)
            motor.set_to_velocity(kv=1)
            motor.forcelimited, motor.forcerange = True, [-most, most]
    return spec.compile()


def start(scene, model, data):
    """Gives each joint the speed that gives the parts their velocities, and tunes the motors."""
    mujoco.mj_forward(model, data)
    rows, wanted = [], []
    for index, part in enumerate(scene["parts"]):
        jacobian = np.zeros((6, model.nv))
        mujoco.mj_jacBodyCom(model, data, jacobian[:3], jacobian[3:], model.body(f"part{index}").id)
        rows.append(jacobian)
        wanted += part["velocity"] + part["spin"]
    data.qvel = np.linalg.lstsq(np.vstack(rows), wanted, rcond=None)[0]
    for index, link in enumerate(scene["links"]):
        if "Motor" in link["drive"]:
            motor, joint = model.actuator(f"link{index}"), model.joint(f"link{index}")
            gain = model.dof_M0[joint.dofadr[0]] / MOTOR_TIME
            motor.gainprm[0], motor.biasprm[2], data.ctrl[motor.id] = gain, -gain, link["drive"]["Motor"]["speed"]
        elif "Effort" in link["drive"]:
            data.joint(f"link{index}").qfrc_applied = link["drive"]["Effort"]


def frame(scene, model, data):
    mujoco.mj_forward(model, data)
    parts, joints = [], []
    for index in range(len(scene["parts"])):
        body, motion = data.body(f"part{index}"), np.zeros(6)
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_BODY, body.id, motion, 0)
        state = {"position": body.xpos, "rotation": np.roll(body.xquat, -1), "velocity": motion[3:], "spin": motion[:3]}
        parts.append({name: value.tolist() for name, value in state.items()})
    for index in range(len(scene["links"])):
        found = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, f"link{index}")
        joint = data.joint(found) if found >= 0 else None
        joints.append([joint.qpos[0], joint.qfrc_applied[0] + joint.qfrc_actuator[0]] if joint else [0, 0])
    return {"parts": parts, "joints": joints}


def run(scene):
    model = build(scene)
    data = mujoco.MjData(model)
    start(scene, model, data)
    servos = {
        model.joint(f"link{index}").dofadr[0]: link["drive"]["Servo"]
        for index, link in enumerate(scene["links"])
        if "Servo" in link["drive"]
    }
    speeds = {dof: np.gradient(servo["goals"]) * RATE for dof, servo in servos.items()}
    frames = [frame(scene, model, data)]
    for step in range(scene["steps"]):
        for substep in range(SUBSTEPS):
            if servos:
                mujoco.mj_forward(model, data)
            wanted, torque, share = np.zeros(model.nv), np.zeros(model.nv), substep / SUBSTEPS
            for dof, servo in servos.items():
                goal, speed = (np.interp(share, [0, 1], it[step : step + 2]) for it in (servo["goals"], speeds[dof]))
                error = SERVO_FREQUENCY * (goal - data.qpos[dof]) + 2 * (speed - data.qvel[dof])
                wanted[dof] = SERVO_FREQUENCY * error + (speeds[dof][step + 1] - speeds[dof][step]) * RATE
            if servos:
                mujoco.mj_mulM(model, data, torque, wanted)
            for dof, servo in servos.items():
                data.qfrc_applied[dof] = np.clip(torque[dof] + data.qfrc_bias[dof], -servo["max_effort"], servo["max_effort"])
            mujoco.mj_step(model, data)
        if data.warning.number.any():
            break
        frames.append(frame(scene, model, data))
    return frames


mujoco.set_mju_user_warning(lambda message: None)
json.dump(run(json.load(sys.stdin)), sys.stdout)
