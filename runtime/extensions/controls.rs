//! Controls of the application's own. Each is a canvas whose children are its shapes.

use glam::Vec2;

use crate::ui::{Accessible, Canvas, Layout, Theme, ValueChanged};
use crate::{
    Attached, Component, Drag, Key, KeyPressed, NodeId, Parent, PointerDown, Priority, Result, Scope, Shape2d, World,
};

/// A component that is a widget, such as a dial or a joystick. It owns its node's children.
pub trait CustomControl: Component {
    /// Its size in logical pixels, unless its node has a `Layout`.
    const SIZE: Vec2;

    /// What screen readers and tests call it.
    fn label(&self) -> String;

    /// How it looks, from the bottom to the top. The origin is its middle, and +Y is down.
    fn shapes(&self, theme: &Theme) -> Result<Vec<Shape2d>>;

    /// The pointer is pressed or dragged at a point of it. If that changes it, it returns the value for a `ValueChanged`.
    fn point(&mut self, at: Vec2) -> Option<f32>;

    /// The same for a key that is pressed while it has the focus.
    fn press(&mut self, _key: Key) -> Option<f32> {
        None
    }
}

fn show<C: CustomControl>(world: &mut World, node: NodeId) -> Result<()> {
    let Ok(control) = world.get::<C>(node) else { return Ok(()) };
    let (shapes, label) = (control.shapes(&world.shown_theme())?, control.label());
    let accessible = world.get::<Accessible>(node).cloned().unwrap_or_default().label(label);
    world.set(node, accessible)?;
    if !world.has::<Layout>(node) {
        world.insert(node, Layout::column().size(C::SIZE.x, C::SIZE.y))?;
    }
    if !world.has::<Canvas>(node) {
        world.insert(node, Canvas::default())?;
    }
    let mut children = world.children(node)?.collect::<Vec<_>>().into_iter();
    for shape in shapes {
        match children.next() {
            Some(child) => world.set(child, shape)?,
            None => _ = world.spawn((Parent(node), shape, crate::HitTest::None))?,
        }
    }
    children.try_for_each(|child| world.despawn(child))
}

fn work<C: CustomControl>(world: &mut World, node: NodeId, change: impl FnOnce(&mut C) -> Option<f32>) -> Result<()> {
    let Ok(mut control) = world.get::<C>(node).cloned() else { return Ok(()) };
    let Some(value) = change(&mut control) else { return Ok(()) };
    world.modify(node, |present| *present = control).and_then(|()| show::<C>(world, node))?;
    world.emit(node, ValueChanged::new(node, value))
}

capability! {
    /// Lets a plugin bring a control. Its component is stored, so it is not revocable.
    Controls, revocable: false
}

impl Controls {
    /// Makes each node that has a `C` a widget. It is drawn again when the user works it, and after each step.
    pub fn register<C: CustomControl>(&self, world: &mut World, scope: &mut Scope) -> Result<()> {
        world.register_component::<C>()?;
        world.find_by_component::<C>().collect::<Vec<_>>().into_iter().try_for_each(|node| show::<C>(world, node))?;
        let point = |world: &mut World, node, at: Vec2| work(world, node, |control: &mut C| control.point(at));
        let listeners = [
            world.on_any(|world, it: &Attached<C>| show::<C>(world, it.node)),
            world.on_any(move |world, it: &PointerDown| point(world, it.node, it.node_point.truncate())),
            world.on_any(move |world, it: &Drag| point(world, it.node, it.node_point.truncate())),
            world.on_any(|world, it: &KeyPressed| {
                world.focus().map_or(Ok(()), |node| work(world, node, |control: &mut C| control.press(it.key)))
            }),
        ];
        listeners.into_iter().for_each(|listener| scope.own_listener(listener));
        scope.own_system(world.add_passive_system(C::NAME, Priority::LAST, |world| {
            world.find_by_component::<C>().collect::<Vec<_>>().into_iter().try_for_each(|node| show::<C>(world, node))
        }));
        Ok(())
    }
}
