//! Typed columns. Each type of value that a view draws from has its changes in a snapshot, and its copy in the view's mirror.

use std::any::{Any, TypeId};
use std::fmt;

use fourfold_core::{Sharing, SlotSet, Values};
use rustc_hash::FxHashMap;

use crate::snapshot::recycle;

const ABSENT: u32 = u32::MAX;

/// The description of a render feature, which only the renderer can read.
pub type OpaqueFeature = &'static (dyn Any + Send + Sync);

/// How a view treats the values of one column.
pub struct ColumnInfo<T> {
    /// Whether a step that changes the first value to the second is shown on the way.
    pub interpolates: fn(&T, &T) -> bool,
    /// Whether a value's picture changes with time alone.
    pub is_animated: fn(&T) -> bool,
    pub feature: Option<OpaqueFeature>,
    /// How its equal values are found, if a mirror is to keep them once.
    pub sharing: Option<Sharing<T>>,
}

impl<T> ColumnInfo<T> {
    /// The values are shown as they are, and only a change needs a frame.
    pub const PLAIN: Self = Self { interpolates: |_, _| false, is_animated: |_| false, feature: None, sharing: None };
}

/// The render feature that draws a type of component. `gpu::drawn_by` makes one, for `Component::DRAWN_BY`.
pub struct DrawnBy<C>(#[doc(hidden)] pub ColumnInfo<C>);

impl<C> DrawnBy<C> {
    /// Says of which values the picture changes with time alone. The default is all of them, so a view never rests while one is
    /// shown.
    #[must_use]
    pub const fn animated_if(self, is_animated: fn(&C) -> bool) -> Self {
        Self(ColumnInfo { is_animated, ..self.0 })
    }
}

/// The slots of one column that have a new value, or have lost theirs.
struct Changes<T> {
    info: ColumnInfo<T>,
    values: Vec<(u32, Option<T>)>,
}

trait AnyChanges: Any + Send {
    fn is_empty(&self) -> bool;
    fn clear(&mut self);
    fn apply(&mut self, columns: &mut Columns, blends: &dyn Fn(u32) -> bool);
}

impl<T: Send + Sync + 'static> AnyChanges for Changes<T> {
    fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    fn clear(&mut self) {
        recycle(&mut self.values);
    }

    fn apply(&mut self, columns: &mut Columns, blends: &dyn Fn(u32) -> bool) {
        let column = columns.by_type.entry(TypeId::of::<T>()).or_insert_with(|| {
            columns.features.extend(self.info.feature);
            Box::new(Column::new(self.info.sharing))
        });
        let column: &mut Column<T> = (&mut **column as &mut dyn Any).downcast_mut().expect("its key is its type");
        column.version = column.version.wrapping_add(1);
        for (slot, value) in &mut self.values {
            let is_shown_on_the_way = |(old, new)| (self.info.interpolates)(old, new) && blends(*slot);
            let blends = ColumnRef(Some(&*column)).get(*slot).zip(value.as_ref()).is_some_and(is_shown_on_the_way);
            match column.replace(*slot, value.take(), blends) {
                Some(old) => _ = column.previous.insert(*slot, old),
                None if !column.previous.is_empty() => _ = column.previous.remove(slot),
                None => {}
            }
            column.changed.insert(*slot);
        }
        columns.changed.union(&column.changed);
    }
}

/// A snapshot's changes to every column.
#[derive(Default)]
pub struct ColumnChanges(Vec<Box<dyn AnyChanges>>);

impl ColumnChanges {
    /// The list of one column's changes, to add to.
    pub fn list<T: Send + Sync + 'static>(&mut self, info: ColumnInfo<T>) -> &mut Vec<(u32, Option<T>)> {
        let place =
            self.0.iter().position(|changes| (&**changes as &dyn Any).is::<Changes<T>>()).unwrap_or_else(|| {
                self.0.push(Box::new(Changes { info, values: Vec::new() }));
                self.0.len() - 1
            });
        &mut (&mut *self.0[place] as &mut dyn Any)
            .downcast_mut::<Changes<T>>()
            .expect("it was found by its type")
            .values
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|changes| changes.is_empty())
    }

    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(|changes| changes.clear());
    }
}

impl fmt::Debug for ColumnChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ColumnChanges").finish_non_exhaustive()
    }
}

struct Entry {
    slot: u32,
    version: u32,
}

/// A mirror's values of one type: a dense array, and an index by slot.
struct Column<T> {
    entries: Vec<Entry>,
    values: Values<T>,
    places: Vec<u32>,
    /// The values that the step being shown began with, where it changed them.
    previous: FxHashMap<u32, T>,
    /// The slots that the latest snapshot changed.
    changed: SlotSet,
    /// How many snapshots have changed it.
    version: u32,
}

impl<T> Column<T> {
    fn new(sharing: Option<Sharing<T>>) -> Self {
        let (entries, places, previous, changed, version) = Default::default();
        Self { entries, values: Values::new(sharing), places, previous, changed, version }
    }

    /// Gives the value that was replaced, if it is `wanted`.
    fn replace(&mut self, slot: u32, value: Option<T>, wanted: bool) -> Option<T> {
        self.places.resize(self.places.len().max(slot as usize + 1), ABSENT);
        match (self.places[slot as usize], value) {
            (ABSENT, None) => None,
            (ABSENT, Some(value)) => {
                self.places[slot as usize] = self.entries.len() as u32;
                self.entries.push(Entry { slot, version: self.version });
                self.values.push(value);
                None
            }
            (place, Some(value)) => {
                self.entries[place as usize].version = self.version;
                if wanted {
                    return Some(self.values.replace(place as usize, value));
                }
                self.values.set(place as usize, value);
                None
            }
            (place, None) => {
                self.places[self.entries[self.entries.len() - 1].slot as usize] = place;
                self.places[slot as usize] = ABSENT;
                self.entries.swap_remove(place as usize);
                self.values.swap_discard(place as usize);
                None
            }
        }
    }
}

/// One column of a mirror. It is empty if no node has had such a value.
pub struct ColumnRef<'a, T>(Option<&'a Column<T>>);

impl<T> Clone for ColumnRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ColumnRef<'_, T> {}

impl<'a, T> ColumnRef<'a, T> {
    #[inline]
    fn place(self, slot: u32) -> Option<usize> {
        self.0?.places.get(slot as usize).filter(|&&place| place != ABSENT).map(|&place| place as usize)
    }

    #[inline]
    pub fn get(self, slot: u32) -> Option<&'a T> {
        Some(&self.0?.values[self.place(slot)?])
    }

    /// The value that a slot is leaving in the step being shown.
    #[inline]
    pub fn previous(self, slot: u32) -> Option<&'a T> {
        self.0?.previous.get(&slot)
    }

    /// A number that changes whenever a slot's value is sent.
    pub fn version(self, slot: u32) -> u32 {
        self.0.zip(self.place(slot)).map_or(0, |(column, place)| column.entries[place].version)
    }

    pub fn iter(self) -> impl Iterator<Item = (u32, &'a T)> {
        self.0.into_iter().flat_map(|column| {
            column.entries.iter().enumerate().map(|(place, entry)| (entry.slot, &column.values[place]))
        })
    }

    /// The slots that the latest snapshot changed.
    pub fn changed(self) -> impl Iterator<Item = u32> {
        self.0.into_iter().flat_map(|column| column.changed.clusters().flatten())
    }
}

/// A column of a type that the caller does not know.
pub trait AnyColumn: Any + Send + Sync {
    fn is_empty(&self) -> bool;
    fn get(&self, slot: u32) -> Option<&dyn Any>;
    fn changed(&mut self) -> &mut SlotSet;
    fn is_blending(&self) -> bool;
    /// Adds the slots that are between two values.
    fn add_blending(&self, slots: &mut SlotSet);
    /// Forgets the previous values of these slots, or with `None` of all.
    fn end_blend(&mut self, slots: Option<&SlotSet>);
}

impl<T: Send + Sync + 'static> AnyColumn for Column<T> {
    fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn get(&self, slot: u32) -> Option<&dyn Any> {
        ColumnRef(Some(self)).get(slot).map(|value| value as _)
    }

    fn changed(&mut self) -> &mut SlotSet {
        &mut self.changed
    }

    fn is_blending(&self) -> bool {
        !self.previous.is_empty()
    }

    fn add_blending(&self, slots: &mut SlotSet) {
        self.previous.keys().for_each(|&slot| slots.insert(slot));
    }

    fn end_blend(&mut self, slots: Option<&SlotSet>) {
        match slots {
            Some(slots) => self.previous.retain(|&slot, _| !slots.contains(slot)),
            None => self.previous.clear(),
        }
    }
}

/// Every column of a mirror.
#[derive(Default)]
pub struct Columns {
    by_type: FxHashMap<TypeId, Box<dyn AnyColumn>>,
    /// The slots that the latest snapshot changed, in any column.
    pub changed: SlotSet,
    /// The features that came with columns, in the order of their arrival.
    pub features: Vec<OpaqueFeature>,
}

impl Columns {
    /// Moves a snapshot's values in. `blends` says whether a slot's change may be shown on the way.
    pub fn apply(&mut self, changes: &mut ColumnChanges, blends: &dyn Fn(u32) -> bool) {
        self.changed.clear();
        self.by_type.values_mut().for_each(|column| column.changed().clear());
        changes.0.iter_mut().filter(|changes| !changes.is_empty()).for_each(|changes| changes.apply(self, blends));
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> ColumnRef<'_, T> {
        ColumnRef(self.any(TypeId::of::<T>()).and_then(|column| (column as &dyn Any).downcast_ref()))
    }

    pub fn any(&self, kind: TypeId) -> Option<&dyn AnyColumn> {
        self.by_type.get(&kind).map(|column| &**column)
    }

    /// Whether any slot is between two values.
    pub fn is_blending(&self) -> bool {
        self.by_type.values().any(|column| column.is_blending())
    }

    /// Adds the slots that are between two values.
    pub fn add_blending(&self, slots: &mut SlotSet) {
        self.by_type.values().for_each(|column| column.add_blending(slots));
    }

    /// Has every slot show its present values.
    pub fn end_blend(&mut self) {
        self.by_type.values_mut().for_each(|column| column.end_blend(None));
    }

    /// Has some slots show their present values of one type.
    pub fn snap<T: 'static>(&mut self, slots: &SlotSet) {
        self.by_type.get_mut(&TypeId::of::<T>()).into_iter().for_each(|column| column.end_blend(Some(slots)));
    }
}
