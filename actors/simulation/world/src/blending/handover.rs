//! Changing who moves a node, with no jump in its place or its velocity.

use fourfold_core::{NodeId, Result, require};
use fourfold_graph::{Authority, SceneGraph};
use fourfold_motion::ReferenceFrame;
use fourfold_solver::{Body, BodyKind, Push};

use crate::component::Components;
use crate::physics::{Character, Physics};
use crate::targets::{Blend, Coast};
use crate::{frames, movers, targets};

fn check_seconds(seconds: f32) -> Result<()> {
    require!(seconds >= 0.0 && seconds.is_finite(), "{seconds} s is negative or not finite");
    Ok(())
}

pub(crate) fn hand_over(
    graph: &mut SceneGraph,
    physics: &mut Physics,
    node: NodeId,
    to: Authority,
    seconds: f32,
) -> Result<()> {
    let slot = graph.nodes.slot(node)?;
    let checked = check_handover(graph, physics, node, to).and(check_seconds(seconds));
    checked.map_err(|error| error.context(format_args!("cannot hand {} over", graph.describe(node))))?;
    if to == Authority::Physics && graph.nodes.owner(slot) == Some(to) && is_dynamic(graph, node) {
        graph.nodes.hand_to(slot, to);
        return Ok(());
    }
    let (in_space, own) = (frames::seen_in_space(graph, physics, slot), frames::motion_in_parent(graph, physics, slot));
    let (transform, target) = (graph.nodes.local(slot), targets::target_transform(graph, slot));
    let before = targets::blend_of(graph, slot).copied();
    // A character starts from where it is, and a body from where a handover that it interrupts has got to.
    let is_coasting = before.is_some_and(|blend| blend.coast.is_some());
    let is_sudden =
        if to == Authority::Physics { is_coasting } else { to == Authority::Kinematic && graph.has::<Character>(node) };
    let seconds = if is_sudden { 0.0 } else { seconds };
    if let Some(blend) = before.filter(|blend| to == Authority::Physics && seconds > 0.0 && blend.is_simulated()) {
        let fade = Some(blend.fade_to(0.0, seconds));
        graph.put(node, Blend { fade, heir: Some(to), ..blend });
        return Ok(());
    }
    let mut blend = Blend { heir: Some(to), writer: Some(to), ..Blend::new(transform, 0.0) };
    if to == Authority::Physics {
        let body = dynamic_body(graph, node);
        blend.writer = before.map_or(graph.nodes.owner(slot), |blend| blend.writer);
        graph.nodes.hand_to(slot, to);
        graph.put_with(physics, node, body);
        (blend.share, blend.target) = (1.0, target);
    } else {
        blend.coast = Some(Coast { transform, velocity: own.0, spin: own.1 });
        movers::set_own_motion(graph, node, own, to == Authority::Kinematic);
    }
    if seconds > 0.0 {
        blend.fade = Some(blend.fade_to(1.0 - blend.share, seconds));
        graph.put(node, blend);
    } else {
        _ = graph.stores.take::<Blend>(node);
    }
    graph.nodes.hand_to(slot, if seconds > 0.0 { Authority::Blended } else { to });
    physics.launch(graph, node, in_space);
    if to == Authority::Kinematic {
        let place = frames::seen_in_space(graph, physics, slot).origin.as_vec3();
        physics.launch_character(graph, node, place, in_space.velocity.as_vec3(), None);
    }
    physics.sync(graph);
    Ok(())
}

fn check_handover(graph: &SceneGraph, physics: &Physics, node: NodeId, to: Authority) -> Result<()> {
    require!(to != Authority::Blended, "a blend needs its share. Use `set_blend`");
    require!(
        to != Authority::Frame && !graph.has::<ReferenceFrame>(node),
        "a reference frame moves by its own component"
    );
    if to == Authority::Physics {
        require!(!graph.has::<Character>(node), "it is a character. Remove that first");
        dynamic_body(graph, node).check(physics.settings_of(graph, node.slot()))?;
    }
    Ok(())
}

/// The body that a node has once it is handed to physics.
fn dynamic_body(graph: &SceneGraph, node: NodeId) -> Body {
    graph.get::<Body>(node).copied().unwrap_or(Body::dynamic()).kind(BodyKind::Dynamic)
}

fn is_dynamic(graph: &SceneGraph, node: NodeId) -> bool {
    graph.get::<Body>(node).is_ok_and(|body| body.kind == BodyKind::Dynamic)
}

/// The dynamic bodies on and below a node, parents first.
fn blendable(graph: &SceneGraph, node: NodeId) -> Result<Vec<NodeId>> {
    let bodies: Vec<_> =
        graph.traverse(node)?.filter(|&node| is_dynamic(graph, node) && !graph.has::<ReferenceFrame>(node)).collect();
    if bodies.is_empty() { Err(graph.lacks(node, "dynamic Body on or below it, to blend")) } else { Ok(bodies) }
}

pub(crate) fn set_blend(
    graph: &mut SceneGraph,
    physics: &mut Physics,
    node: NodeId,
    share: f32,
    seconds: f32,
) -> Result<()> {
    require!((0.0..=1.0).contains(&share), "{}: the blend {share} is not from 0 to 1", graph.describe(node));
    check_seconds(seconds).map_err(|error| error.context(graph.describe(node)))?;
    let bodies = blendable(graph, node)?;
    let motions: Vec<_> = bodies.iter().map(|body| frames::seen_in_space(graph, physics, body.slot())).collect();
    let mut retyped = Vec::new();
    for (body, motion) in bodies.into_iter().zip(motions) {
        let (slot, was_simulated) = (body.slot(), physics.moves(body));
        let mut blend = match targets::blend_of(graph, slot) {
            Some(&blend) if blend.coast.is_none() => blend,
            coasting => Blend::new(
                targets::target_transform(graph, slot),
                if was_simulated || coasting.is_some() { 0.0 } else { 1.0 },
            ),
        };
        let drops = seconds == 0.0 && share == 0.0 && blend.share > 0.0;
        let fade = (seconds > 0.0 && share != blend.share).then_some(blend.fade_to(share, seconds));
        blend = Blend {
            fade,
            rate: fade.map_or(0.0, |fade| fade.rate),
            share: fade.map_or(share, |fade| fade.from),
            heir: None,
            writer: None,
            ..blend
        };
        graph.put(body, blend);
        graph.nodes.hand_to(slot, Authority::Blended);
        if was_simulated && !blend.is_simulated() {
            graph.nodes.write(slot, blend.target);
            graph.nodes.snap(slot);
        }
        retyped.extend((drops || was_simulated != blend.is_simulated()).then_some((body, motion)));
    }
    retyped.into_iter().for_each(|(body, motion)| physics.launch(graph, body, motion));
    physics.sync(graph);
    Ok(())
}

pub(crate) fn set_pose_stiffness(
    graph: &mut SceneGraph,
    physics: &mut Physics,
    node: NodeId,
    stiffness: f32,
) -> Result<()> {
    require!(
        (0.0..=1e6).contains(&stiffness),
        "{}: the stiffness {stiffness} is not from 0 to a million",
        graph.describe(node)
    );
    let blended: Vec<_> =
        graph.traverse(node)?.filter(|node| targets::blend_of(graph, node.slot()).is_some()).collect();
    if blended.is_empty() {
        return Err(graph.lacks(node, "blended body on or below it. Call `set_blend` first"));
    }
    for node in blended {
        graph.stores.edit(node, |blend: &mut Blend| blend.stiffness = stiffness);
        physics.push(node, Push::Wake);
    }
    Ok(())
}
