//! Going through the nodes that have several components.

use std::any::TypeId;

use fourfold_core::{NodeId, Result, Transform, require};
use fourfold_graph::{Nodes, OtherStores, Store};

use super::World;
use super::components::{AnyComponent, Component};

/// What [`World::iter_with`] reads beside a node's first component: a component, the node's `Transform`, an `Option` of either,
/// or a tuple of up to six of these. A node that lacks one which is not an `Option` is passed over.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from each node",
    note = "name a component, `Transform`, an `Option` of either, or a tuple of them, with no `&`"
)]
pub trait With: Fetch {}

#[diagnostic::do_not_recommend]
impl<T: Fetch> With for T {}

/// Nothing outside the crate can name it, which seals [`With`].
pub trait Fetch: 'static {
    /// What is read from one node.
    type Item<'a>;

    /// Whether it reads components of this type.
    fn reads(kind: TypeId) -> bool;

    /// Finds its stores once, and gives what reads one slot.
    fn reader<'a>(nodes: &'a Nodes, stores: OtherStores<'a>) -> impl Fn(u32) -> Option<Self::Item<'a>>;
}

impl<T: AnyComponent> Fetch for T {
    type Item<'a> = &'a T;

    fn reads(kind: TypeId) -> bool {
        kind == TypeId::of::<T>()
    }

    fn reader<'a>(_: &'a Nodes, stores: OtherStores<'a>) -> impl Fn(u32) -> Option<&'a T> {
        let store = stores.get::<T>();
        move |slot| store?.get(slot)
    }
}

impl Fetch for Transform {
    type Item<'a> = Self;

    fn reads(_: TypeId) -> bool {
        false
    }

    fn reader<'a>(nodes: &'a Nodes, _: OtherStores<'a>) -> impl Fn(u32) -> Option<Self> {
        move |slot| Some(nodes.local(slot))
    }
}

impl<F: Fetch> Fetch for Option<F> {
    type Item<'a> = Option<F::Item<'a>>;

    fn reads(kind: TypeId) -> bool {
        F::reads(kind)
    }

    fn reader<'a>(nodes: &'a Nodes, stores: OtherStores<'a>) -> impl Fn(u32) -> Option<Self::Item<'a>> {
        let read = F::reader(nodes, stores);
        move |slot| Some(read(slot))
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        impl<$first: Fetch, $($rest: Fetch),*> Fetch for ($first, $($rest,)*) {
            type Item<'a> = ($first::Item<'a>, $($rest::Item<'a>,)*);

            fn reads(kind: TypeId) -> bool {
                $first::reads(kind) $(|| $rest::reads(kind))*
            }

            fn reader<'a>(nodes: &'a Nodes, stores: OtherStores<'a>) -> impl Fn(u32) -> Option<Self::Item<'a>> {
                let ($first, $($rest,)*) = ($first::reader(nodes, stores), $($rest::reader(nodes, stores),)*);
                move |slot| Some(($first(slot)?, $($rest(slot)?,)*))
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F);

impl World {
    /// Each enabled node that has a `T` and all of `W`, with them. It goes through every `T`, so put the rarest first.
    ///
    /// ```
    /// # use {fourfold_scene3d::Light, fourfold_scene3d::Mesh, fourfold_core::Transform, fourfold_world::World};
    /// # let mut world = World::new();
    /// # world.spawn((Light::sun(), Transform::at(0.0, 9.0, 0.0)))?;
    /// for (node, light, (transform, mesh)) in world.iter_with::<Light, (Transform, Option<Mesh>)>() {
    ///     println!("{node} shines with {} from {}. Has a mesh: {}", light.intensity, transform.position, mesh.is_some());
    /// }
    /// # Ok::<(), fourfold_core::Error>(())
    /// ```
    pub fn iter_with<T: AnyComponent, W: With>(&self) -> impl Iterator<Item = (NodeId, &T, W::Item<'_>)> {
        let read = W::reader(&self.graph.nodes, self.graph.stores.others());
        self.iter().filter_map(move |(node, component)| Some((node, component, read(node.slot())?)))
    }

    /// The same, with one of the application's own components to change.
    ///
    /// # Errors
    ///
    /// `W` has a `T` in it.
    pub fn iter_mut_with<T: Component, W: With>(
        &mut self,
    ) -> Result<impl Iterator<Item = (NodeId, &mut T, W::Item<'_>)>> {
        require!(!W::reads(TypeId::of::<T>()), "a {} cannot be both changed and read in one pass", T::NAME);
        self.graph.note_listing::<T>();
        let (nodes, (store, others)) = (&self.graph.nodes, self.graph.stores.split::<T>());
        let read = W::reader(nodes, others);
        let active = store.into_iter().flat_map(Store::iter_mut).filter(|(node, _)| nodes.is_active(node.slot()));
        Ok(active.filter_map(move |(node, component)| Some((node, component, read(node.slot())?))))
    }
}
