//! The descriptor of a type of component, and the calls that put a described component in a graph.

use std::num::NonZeroU32;

use fourfold_core::measure::Measure;
use fourfold_core::{NodeId, Result, Sharing, Size, content_store, require};
use fourfold_graph::{Attached, Authority, ComponentInfo, Data, Detached, Digest, Footprint, Nodes, SceneGraph};
use fourfold_notation::Defaults;
use fourfold_protocol::ColumnInfo;
use fourfold_texture::Texture;

use crate::columns::ColumnSource;
use crate::migration::Migration;

/// Where something is about to be put.
#[derive(Clone, Copy)]
pub struct Site {
    /// `None` for a node that has yet to be spawned.
    pub(crate) node: Option<NodeId>,
    /// The slot of the parent that it will have.
    pub(crate) parent: Option<u32>,
    /// Whether the joint that comes in the same bundle, if one does, takes a motor.
    pub(crate) takes_motor: Option<bool>,
    pub(crate) is_transient: bool,
}

/// All that the runtime knows of a type of component. Snapshots, hashes, scene files, the schema and reflection work from it.
///
/// Nothing outside the crate can name it, which seals [`AnyComponent`](crate::AnyComponent).
pub trait Descriptor: Data {
    /// The state, beside the graph, that its hooks work on.
    type Subsystem;

    /// The name that files, selectors and messages know it by.
    const TYPE_NAME: &'static str;
    /// Whether a solver must hear when its node moves.
    const PHYSICAL: bool = false;
    /// Whether it is 2D content, a space or a part of a widget.
    const IS_2D: bool = false;
    /// What views are sent when it changes. [`own_column`] sends the component itself.
    const COLUMN: Option<ColumnSource<Self::Subsystem>> = None;
    /// How a view treats the values of that column, if they are the component itself.
    const COLUMN_INFO: ColumnInfo<Self> = ColumnInfo::PLAIN;
    /// The authority for which it claims its node's transform.
    const CLAIM: Option<Authority> = None;
    /// A node has at most one component of which this is true.
    const IS_CONTROL: bool = false;
    /// Whether it is an order, which a new one is expected to replace.
    const REPLACEABLE: bool = false;
    /// Whether a scene file may leave out the defaults within it. The application's own type may be read in a way that
    /// does not let them be put back.
    const IS_BUILT_IN: bool = true;
    /// Whether its content comes from outside the world, so that its node must be transient.
    const IS_LIVE: bool = false;
    /// Who may see it.
    const EXPOSURE: Exposure = Exposure::Public;
    /// A scene's components are put on their nodes a type at a time, by this and then by name. Each finds what it depends on,
    /// and a body has the first claim on its node, then a mover, and then an animation.
    const RANK: i32 = 0;
    /// What brings one from an older scene file up to date.
    const UPGRADES: &'static [Migration] = &[];

    /// How equal ones are found, for a large type that many nodes have alike.
    const SHARING: Option<Sharing<Self>> = None;

    /// What the graph is told of it.
    const INFO: ComponentInfo<Self> = ComponentInfo {
        name: Self::TYPE_NAME,
        is_built_in: Self::IS_BUILT_IN,
        // The application's values may hold hash maps.
        digest: if Self::IS_BUILT_IN { Digest::add } else { Digest::add_own },
        check_stored: if Self::IS_BUILT_IN { None } else { Some(content_store::check_stored) },
        is_physical: Self::PHYSICAL,
        is_2d: Self::IS_2D,
        column: if let Some(source) = Self::COLUMN { Some(source.id) } else { None },
        claim: Self::CLAIM,
        add_derived: Self::add_derived,
        sharing: Self::SHARING,
        patched: Self::patched,
    };

    /// Adds what a scene file may leave out of it and of its parts. The `defaults!` macro writes this.
    fn add_defaults(_table: &mut Defaults) -> Result<()> {
        Ok(())
    }

    /// Whether it changes a persistent node, a solver or the random state, so that its own node cannot be transient.
    fn acts_on_state(&self) -> bool {
        Self::PHYSICAL
    }

    /// Adds the memory that a copy of it keeps alive, and that is not serialised.
    fn add_derived(&self, _footprint: &mut Footprint) {}

    /// For a joint, whether it takes a motor.
    fn takes_motor(&self) -> Option<bool> {
        None
    }

    /// Refuses a value that is not sound, or that does not suit its place.
    fn validate(&self, _graph: &SceneGraph, _subsystem: &Self::Subsystem, _site: Site) -> Result<()> {
        Ok(())
    }

    /// Checks one that a snapshot has put in the world, which `validate` may take as having passed already.
    fn check_stored(&self) -> Result<()> {
        Ok(())
    }

    /// Refuses to take it off a node that needs it.
    fn check_removal(_graph: &SceneGraph, _subsystem: &Self::Subsystem, _node: NodeId) -> Result<()> {
        Ok(())
    }

    /// Called after the node's component was added, replaced or removed.
    fn changed(_graph: &mut SceneGraph, _subsystem: &mut Self::Subsystem, _node: NodeId, _old: Option<&Self>) {}

    /// Called after a patch wrote the slot's component. What follows from that in the state is in the patch too.
    fn patched(nodes: &mut Nodes, slot: u32) {
        if Self::IS_BUILT_IN {
            nodes.mark_bounds(slot);
            nodes.mark_moved(slot);
        }
    }
}

/// The column whose values are copies of a component.
pub(crate) const fn own_column<T: Descriptor>() -> Option<ColumnSource<T::Subsystem>> {
    ColumnSource::new::<T>(|graph, _, writer| {
        let store = graph.stores.get::<T>();
        writer.write(T::COLUMN_INFO, |slot| store?.get(slot).cloned());
    })
}

/// Who may see a type of component. Snapshots hold all three kinds.
#[derive(Clone, Copy, PartialEq)]
pub enum Exposure {
    /// Scene files and reflection both have it.
    Public,
    /// Scene files have it, and reflection does not.
    Stored,
    /// It follows from other components or is running state, so neither has it.
    Derived,
}

/// The calls on a graph that need a component's descriptor.
pub(crate) trait Components {
    /// A node's component, or an error that names it.
    fn get<T: Descriptor>(&self, node: NodeId) -> Result<&T>;

    /// Where a node is, or will be under a parent that its bundle names.
    fn site(&self, node: Option<NodeId>, parent: Option<NodeId>) -> Site;

    /// Refuses a component that is not sound, or that would tie the state to something transient.
    fn check<T: Descriptor>(&self, subsystem: &T::Subsystem, component: &T, site: Site) -> Result<()>;

    /// Stores a checked component, runs its hook, and returns the one that it replaced.
    fn put_with<T: Descriptor>(&mut self, subsystem: &mut T::Subsystem, node: NodeId, component: T) -> Option<T>;

    /// The same for a component whose hook needs only the graph.
    fn put<T: Descriptor<Subsystem = ()>>(&mut self, node: NodeId, component: T) -> Option<T> {
        self.put_with(&mut (), node, component)
    }

    /// Takes a component off a node that exists, and runs its hook.
    fn take_with<T: Descriptor>(&mut self, subsystem: &mut T::Subsystem, node: NodeId) -> Option<T>;
}

impl Components for SceneGraph {
    fn get<T: Descriptor>(&self, node: NodeId) -> Result<&T> {
        self.stores.component(self.nodes.slot(node)?).ok_or_else(|| self.lacks(node, T::TYPE_NAME))
    }

    fn site(&self, node: Option<NodeId>, parent: Option<NodeId>) -> Site {
        let present = || self.nodes.hierarchy.parent(node?.slot());
        let parent = parent.filter(|&parent| self.contains(parent)).map(NodeId::slot).or_else(present);
        Site { node, parent, takes_motor: None, is_transient: node.is_some_and(NodeId::is_transient) }
    }

    fn check<T: Descriptor>(&self, subsystem: &T::Subsystem, component: &T, site: Site) -> Result<()> {
        let name = T::TYPE_NAME;
        if site.is_transient {
            require!(
                !component.acts_on_state(),
                "its {name} would change what is saved, so the node cannot be transient"
            );
        } else {
            require!(!T::IS_LIVE, "a {name} goes on a transient node. Spawn a node with it");
            let is_tied =
                T::IS_BUILT_IN && self.nodes.transient.issued > 0 && Measure::of(component).names_transient_node;
            require!(!is_tied, "its {name} names a transient node, which only a transient node's may");
        }
        component.validate(self, subsystem, site)
    }

    fn put_with<T: Descriptor>(&mut self, subsystem: &mut T::Subsystem, node: NodeId, component: T) -> Option<T> {
        let old = self.insert(&T::INFO, node, component);
        T::changed(self, subsystem, node, old.as_ref());
        if old.is_none() && T::INFO.is_announced(node) {
            self.events.post(Some(node), || Attached::<T>::new(node));
        } else if !T::IS_BUILT_IN {
            self.events.post(Some(node), || fourfold_graph::Replaced::<T>(node, std::marker::PhantomData));
        }
        old
    }

    fn take_with<T: Descriptor>(&mut self, subsystem: &mut T::Subsystem, node: NodeId) -> Option<T> {
        let component = self.remove(&T::INFO, node)?;
        T::changed(self, subsystem, node, Some(&component));
        if T::INFO.is_announced(node) {
            self.events.post(Some(node), || Detached::new(node, component.clone()));
        }
        Some(component)
    }
}

/// Describes components that are only drawn. Each has its check, and perhaps more items of its descriptor.
macro_rules! drawn {
    (is_2d: $is_2d:literal, column: $column:expr; $($kind:ident => $check:expr $(, { $($item:tt)* })?;)*) => {$(
        impl $crate::component::Descriptor for $kind {
            type Subsystem = ();

            const TYPE_NAME: &'static str = stringify!($kind);
            const IS_2D: bool = $is_2d;
            const COLUMN: Option<$crate::columns::ColumnSource<()>> = $column;

            fn validate(&self, graph: &fourfold_graph::SceneGraph, _: &(), site: $crate::component::Site) -> fourfold_core::Result<()> {
                ($check as fn(&Self, &fourfold_graph::SceneGraph, $crate::component::Site) -> fourfold_core::Result<()>)(self, graph, site)
            }

            fn changed(graph: &mut fourfold_graph::SceneGraph, _: &mut (), node: fourfold_core::NodeId, _: Option<&Self>) {
                graph.nodes.mark_bounds(node.slot());
            }

            $($($item)*)?
        }
    )*};
}

pub(crate) use drawn;

/// Writes [`Descriptor::add_defaults`]. Each line is a struct's name, a sample, where in the sample the struct is if it is
/// private to that, the fields that a file must give, and those that are running state. A struct comes after those inside it.
///
/// These defaults are part of the format, so the test of the published schema fails if a constructor's changes.
macro_rules! defaults {
    ($($name:ident = $sample:expr $(, $(at $pointer:literal)? $(needs $($required:ident)+)?)? $(=> runs $($running:ident)+)?;)*) => {
        fn add_defaults(table: &mut fourfold_notation::Defaults) -> fourfold_core::Result<()> {
            $(
                let sample = $sample;
                $($(let sample = table.part(&sample, $pointer);)?)?
                table.add(stringify!($name), &sample, &[$($($(stringify!($required)),+)?)?], &[$($(stringify!($running)),+)?]);
            )*
            Ok(())
        }
    };
}

pub(crate) use defaults;

/// A node for a sample to name.
pub(crate) const SAMPLE_NODE: NodeId = NodeId::from_parts(0, NonZeroU32::MIN);

/// A texture for a sample to hold.
pub(crate) fn sample_texture() -> Result<Texture> {
    Texture::from_rgba(Size::new(1, 1), vec![0; 4])
}
