//! Nodes and their components, as JSON.

use std::ffi::c_char;

use fourfold::glam::{Quat, Vec3};
use fourfold::{Name, NodeId, Parent, Result, StableId, Transform, World};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::boundary::{FourfoldStatus, Output, c_string, guarded, invalid, list, optional_text, text};
use crate::handles::{FourfoldNode, FourfoldRuntime, Instance, node_id, node_number, optional_node_id};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewNode {
    id: Option<String>,
    name: Option<String>,
    position: Option<Vec3>,
    rotation: Option<Quat>,
    scale: Option<Vec3>,
    #[serde(default)]
    components: Map<String, Value>,
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| invalid("the JSON is refused").caused_by(error))
}

unsafe fn give_json(
    runtime: FourfoldRuntime,
    json: *mut *mut c_char,
    read: impl FnOnce(&World) -> Result<Value> + Send + 'static,
) -> Result<()> {
    let (instance, output) = (Instance::of(runtime)?, Output::of(json, "json")?);
    unsafe { output.put([c_string(&instance.query(read)?.to_string()).into_raw()]) };
    Ok(())
}

/// Adds a node below `parent`, or with 0 at the top. `json` is an object with any of "id", "name", "position", "rotation" as a
/// quaternion, "scale" and "components", as a scene file has them. `node` may be null. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_spawn(
    runtime: FourfoldRuntime,
    parent: FourfoldNode,
    json: *const c_char,
    node: *mut FourfoldNode,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, parent) = (Instance::of(runtime)?, optional_node_id(parent)?.map(Parent));
        let NewNode { id, name, position, rotation, scale, components } = parsed(unsafe { text(json, "json") }?)?;
        let place = Transform::from(position.unwrap_or_default()).rotation(rotation.unwrap_or_default());
        let place = Some(place.scale(scale.unwrap_or(Vec3::ONE))).filter(|place| *place != Transform::IDENTITY);
        let bundle = (parent, id.map(StableId::new), name.map(Name::new), place);
        let spawned = instance.edit(move |world| world.spawn_with_data(bundle, &components))?;
        unsafe { Output::optional(node).put([node_number(spawned)]) };
        Ok(())
    })
}

/// Removes a node, and all below it. World call.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_despawn(runtime: FourfoldRuntime, node: FourfoldNode) -> FourfoldStatus {
    guarded(|| Instance::of(runtime)?.edit(move |world| world.despawn(node_id(node)?)))
}

/// Gives a node a component, in place of any of that name. A field that `json` leaves out has its default. If `json` is null, the
/// component is removed. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_set_component(
    runtime: FourfoldRuntime,
    node: FourfoldNode,
    name: *const c_char,
    json: *const c_char,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, node, name) =
            (Instance::of(runtime)?, node_id(node)?, unsafe { text(name, "name") }?.to_owned());
        let data = unsafe { optional_text(json, "json") }?.map(parsed::<Value>).transpose()?;
        instance.edit(move |world| match data {
            Some(data) => world.set_component_data(node, &name, &data),
            None => world.remove_component(node, &name),
        })
    })
}

/// Gives all that can be read of a node, as a JSON object. That has its "components" by name, and for a body or a joint, what
/// that is doing. If `component` is not null, it gives only that one's fields. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_get_data(
    runtime: FourfoldRuntime,
    node: FourfoldNode,
    component: *const c_char,
    json: *mut *mut c_char,
) -> FourfoldStatus {
    guarded(|| unsafe {
        let component = optional_text(component, "component")?.map(String::from);
        give_json(runtime, json, move |world| match component {
            Some(name) => world.component_data(node_id(node)?, &name),
            None => world.node_data(node_id(node)?),
        })
    })
}

/// Lists every node as a JSON array, with each parent before its children. An item has "node", "parent", "name" and "id". World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_get_tree(runtime: FourfoldRuntime, json: *mut *mut c_char) -> FourfoldStatus {
    let item = |world: &World, node: NodeId| {
        let (parent, name, id) = (node_number(world.parent(node)?), world.name(node)?, world.stable_id(node)?);
        Ok(json!({ "node": node_number(node), "parent": parent, "name": name, "id": id }))
    };
    guarded(|| unsafe {
        give_json(runtime, json, move |world| world.tree().map(|(_, node)| item(world, node)).collect())
    })
}

/// Finds the nodes that a selector matches, such as "#pump" for an id or "[name=elbow]" for a name. `count` gets how many there are, and `nodes` as many of them as its
/// `capacity` allows. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_find(
    runtime: FourfoldRuntime,
    selector: *const c_char,
    nodes: *mut FourfoldNode,
    capacity: usize,
    count: *mut usize,
) -> FourfoldStatus {
    guarded(|| unsafe {
        let (instance, selector) = (Instance::of(runtime)?, text(selector, "selector")?.to_owned());
        let (nodes, count) = (Output::of_many(nodes, capacity, "nodes")?, Output::of(count, "count")?);
        let found = instance.query(move |world| world.select(&selector))?;
        count.put([found.len()]);
        nodes.put(found.into_iter().map(node_number));
        Ok(())
    })
}

/// Shows or hides a node, with all below it. World call.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_set_visible(runtime: FourfoldRuntime, node: FourfoldNode, visible: bool) -> FourfoldStatus {
    guarded(|| Instance::of(runtime)?.edit(move |world| world.set_visible(node_id(node)?, visible)))
}

/// Outlines these nodes, and no others. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_set_selection(
    runtime: FourfoldRuntime,
    nodes: *const FourfoldNode,
    count: usize,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, nodes) = (Instance::of(runtime)?, unsafe { node_ids(nodes, count) }?);
        instance.edit_display(|world| world.set_selection(nodes))
    })
}

/// Steers each camera that has an `Orbit` until a node fills its picture. World call.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_zoom_to(runtime: FourfoldRuntime, node: FourfoldNode) -> FourfoldStatus {
    guarded(|| Instance::of(runtime)?.edit_display(move |world| world.zoom_to([node_id(node)?])))
}

pub(crate) unsafe fn node_ids(nodes: *const FourfoldNode, count: usize) -> Result<Vec<NodeId>> {
    unsafe { list(nodes, count, "nodes") }?.iter().copied().map(node_id).collect()
}
