//! Controls of the application's own. Each is a canvas whose children are its shapes.

use fourfold_world::Replaced;
use glam::{Vec2, Vec3};

use crate::ui::{Accessible, Canvas, Disabled, Layout, Length, Resized, Theme, ValueChanged};
use crate::{
    Attached, Component, Detached, Drag, Key, KeyPressed, NodeId, Parent, PointerDown, Priority, Result, Scope,
    Shape2d, Transform, World,
};

/// A component that is a widget, such as a dial or a joystick. It owns its node's children.
pub trait CustomControl: Component {
    /// The size that its shapes and its points are in, in logical pixels. If a `Layout` gives it another, it is scaled to fit.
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

/// How much its shapes are enlarged.
fn scale_of(world: &World, node: NodeId) -> f32 {
    let first = world.children(node).ok().and_then(|mut children| children.next());
    first.and_then(|child| world.transform(child).ok()).map_or(1.0, |place| place.scale.x)
}

fn fit<C: CustomControl>(world: &mut World, &Resized { node, size, .. }: &Resized) -> Result<()> {
    let scale = (size / C::SIZE).min_element();
    if !(world.has::<C>(node) && scale.is_normal()) || scale == scale_of(world, node) {
        return Ok(());
    }
    let children: Vec<_> = world.children(node)?.collect();
    children.into_iter().try_for_each(|child| world.teleport(child, Transform::IDENTITY.scale(Vec3::splat(scale))))
}

fn show_all<C: CustomControl>(world: &mut World) -> Result<()> {
    world.find_by_component::<C>().collect::<Vec<_>>().into_iter().try_for_each(|node| show::<C>(world, node))
}

fn show<C: CustomControl>(world: &mut World, node: NodeId) -> Result<()> {
    let Ok(control) = world.get::<C>(node) else { return Ok(()) };
    let (shapes, label) = (control.shapes(&world.shown_theme())?, control.label());
    let accessible = world.get::<Accessible>(node).cloned().unwrap_or_default().label(label);
    world.set(node, accessible)?;
    let mut layout = world.get::<Layout>(node).cloned().unwrap_or_default();
    for (given, own) in [(&mut layout.width, C::SIZE.x), (&mut layout.height, C::SIZE.y)] {
        if *given == Length::Auto {
            *given = own.into();
        }
    }
    world.set(node, layout)?;
    if !world.has::<Canvas>(node) {
        world.insert(node, Canvas::default())?;
    }
    let is_disabled = world.lineage(node).any(|it| world.has::<Disabled>(it));
    let (opacity, place) =
        (if is_disabled { 0.4 } else { 1.0 }, Transform::IDENTITY.scale(Vec3::splat(scale_of(world, node))));
    let mut children = world.children(node)?.collect::<Vec<_>>().into_iter();
    for shape in shapes {
        let child = children.next().map_or_else(|| world.spawn((Parent(node), place, crate::HitTest::None)), Ok)?;
        world.set(child, shape)?;
        if world.opacity(child)? != opacity {
            world.set_opacity(child, opacity)?;
        }
    }
    children.try_for_each(|child| world.despawn(child))
}

fn work<C: CustomControl>(world: &mut World, node: NodeId, change: impl FnOnce(&mut C) -> Option<f32>) -> Result<()> {
    let Ok(mut control) = world.get::<C>(node).cloned() else { return Ok(()) };
    let Some(value) = change(&mut control) else { return Ok(()) };
    world.modify(node, |present| *present = control)?;
    world.emit(node, ValueChanged::new(node, value))
}

capability! {
    /// Lets a plugin bring a control. Its component is stored, so it is not revocable.
    Controls, revocable: false
}

impl Controls {
    /// Makes each node that has a `C` a widget. It is drawn again when it is modified, and after each step.
    pub fn register<C: CustomControl>(&self, world: &mut World, scope: &mut Scope) -> Result<()> {
        world.register_component::<C>()?;
        show_all::<C>(world)?;
        let point = |world: &mut World, node, at: Vec2| {
            let at = at / scale_of(world, node);
            work(world, node, |control: &mut C| control.point(at))
        };
        let listeners = [
            world.on_any(|world, it: &Attached<C>| show::<C>(world, it.node)),
            world.on_any(|world, it: &Replaced<C>| show::<C>(world, it.0)),
            world.on_any(|world, _: &Attached<Disabled>| show_all::<C>(world)),
            world.on_any(|world, _: &Detached<Disabled>| show_all::<C>(world)),
            world.on_any(fit::<C>),
            world.on_any(move |world, it: &PointerDown| point(world, it.node, it.node_point.truncate())),
            world.on_any(move |world, it: &Drag| point(world, it.node, it.node_point.truncate())),
            world.on_any(|world, it: &KeyPressed| {
                world.focus().map_or(Ok(()), |node| work(world, node, |control: &mut C| control.press(it.key)))
            }),
        ];
        listeners.into_iter().for_each(|listener| scope.own_listener(listener));
        scope.own_system(world.add_passive_system(C::NAME, Priority::LAST, show_all::<C>));
        Ok(())
    }
}
