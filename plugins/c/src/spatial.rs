//! Many transforms and rays at once.

use fourfold::commands::SetTransforms;
use fourfold::glam::{Quat, Vec3};
use fourfold::{NodeId, QueryOptions, Ray, Result, Transform, World};

use crate::boundary::{FourfoldStatus, Output, guarded, list};
use crate::handles::{FourfoldNode, FourfoldRuntime, Instance, node_id, node_number};
use crate::nodes::node_ids;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FourfoldTransform {
    pub position: [f32; 3],
    /// A quaternion's x, y, z and w.
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FourfoldRay {
    pub origin: [f32; 3],
    pub direction: [f32; 3],
}

/// Where a ray met a collider. If it met none, every field is 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FourfoldHit {
    pub node: FourfoldNode,
    /// The node with the collider's body, or 0.
    pub body: FourfoldNode,
    pub distance: f32,
    pub point: [f32; 3],
    pub normal: [f32; 3],
}

fn transform_of(world: &World, node: NodeId, in_world: bool) -> Result<FourfoldTransform> {
    let (scale, rotation, position) = match in_world {
        true => world.world_matrix(node)?.to_scale_rotation_translation(),
        false => world.transform(node).map(|own| (own.scale, own.rotation, own.position))?,
    };
    Ok(FourfoldTransform { position: position.into(), rotation: rotation.into(), scale: scale.into() })
}

/// Reads the transforms of some nodes, all from one step. They are in the world's space, or else each in its parent's. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_get_transforms(
    runtime: FourfoldRuntime,
    nodes: *const FourfoldNode,
    count: usize,
    in_world: bool,
    transforms: *mut FourfoldTransform,
) -> FourfoldStatus {
    guarded(|| unsafe {
        let (instance, nodes) = (Instance::of(runtime)?, node_ids(nodes, count)?);
        let output = Output::of_many(transforms, count, "transforms")?;
        let read = move |world: &World| nodes.iter().map(|&node| transform_of(world, node, in_world)).collect();
        output.put(instance.query::<Vec<_>>(read)?);
        Ok(())
    })
}

/// Sets the transforms of some nodes, each in its parent's space, and all before one step. If one is refused, none is set. It
/// costs a recording only its own data, so it suits a stream of poses. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_set_transforms(
    runtime: FourfoldRuntime,
    nodes: *const FourfoldNode,
    count: usize,
    transforms: *const FourfoldTransform,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, nodes) = (Instance::of(runtime)?, unsafe { node_ids(nodes, count) }?);
        let given = unsafe { list(transforms, count, "transforms") }?.to_vec();
        let check = |world: &World, (node, FourfoldTransform { position, rotation, scale })| {
            let mut new: Transform = world.transform(node)?;
            (new.position, new.rotation, new.scale) = (position.into(), Quat::from_array(rotation), scale.into());
            new.checked().map(|_| (node, new))
        };
        let checked = instance.query(move |world| nodes.into_iter().zip(given).map(|it| check(world, it)).collect())?;
        instance.send(SetTransforms::new(checked))
    })
}

/// Gives a body a blow at its centre of mass. In `on_step`, a force is that force times the length of a step. World call.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_apply_impulse(
    runtime: FourfoldRuntime,
    node: FourfoldNode,
    x: f32,
    y: f32,
    z: f32,
) -> FourfoldStatus {
    guarded(|| {
        Instance::of(runtime)?.edit(move |world| world.body_mut(node_id(node)?)?.apply_impulse(Vec3::new(x, y, z)))
    })
}

/// Finds the first collider along each ray, in the scene's own physics world. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_cast_rays(
    runtime: FourfoldRuntime,
    rays: *const FourfoldRay,
    count: usize,
    hits: *mut FourfoldHit,
) -> FourfoldStatus {
    guarded(|| unsafe {
        let (instance, output) = (Instance::of(runtime)?, Output::of_many(hits, count, "hits")?);
        let rays =
            Vec::from_iter(list(rays, count, "rays")?.iter().map(|it| Ray::new(it.origin.into(), it.direction.into())));
        let hits = instance.query(move |world| world.cast_rays(&rays, QueryOptions::new()))?;
        output.put(hits.into_iter().map(|hit| {
            hit.map_or_else(FourfoldHit::default, |hit| FourfoldHit {
                node: node_number(hit.node),
                body: node_number(hit.body),
                distance: hit.distance,
                point: hit.point.into(),
                normal: hit.normal.into(),
            })
        }));
        Ok(())
    })
}
