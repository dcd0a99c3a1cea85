//! A map that logs what is written to it, and that snapshots share until it changes.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::Arc;

use fourfold_core::Result;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer};

use super::footprint::Footprint;
use super::log::{ChangeLog, LogKey};
use super::{Fit, Patch};

macro_rules! table {
    ($table:ident, $map:ident) => {
        /// It reads as the map does.
        #[derive(Clone)]
        pub struct $table<K, V> {
            map: Arc<$map<K, V>>,
            pub log: ChangeLog<K>,
            /// A digest of the keys that have come and gone, in any order.
            pub structure: u64,
        }

        impl<K: LogKey, V: Clone + Send + Sync + 'static> $table<K, V> {
            fn note_structure(&mut self, key: K, is_added: bool) {
                if !key.is_transient() {
                    self.structure = self.structure.wrapping_add(FxBuildHasher.hash_one((key, is_added, 1)));
                }
            }

            pub fn insert(&mut self, key: K, value: V) -> Option<V> {
                self.log.note(key);
                let old = Arc::make_mut(&mut self.map).insert(key, value);
                if old.is_none() {
                    self.note_structure(key, true);
                }
                old
            }

            pub fn remove(&mut self, &key: &K) -> Option<V> {
                self.map.get(&key)?;
                self.log.note(key);
                self.note_structure(key, false);
                Arc::make_mut(&mut self.map).remove(&key)
            }

            pub fn get_mut(&mut self, &key: &K) -> Option<&mut V> {
                self.map.get(&key)?;
                self.log.note(key);
                Arc::make_mut(&mut self.map).get_mut(&key)
            }

            pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
                self.map.keys().for_each(|&key| self.log.note(key));
                Arc::make_mut(&mut self.map).values_mut()
            }

            /// Removes the entries that `is_chosen` picks, and gives them in the order of their keys.
            pub fn extract(&mut self, is_chosen: impl Fn(K, &V) -> bool) -> Vec<(K, V)> {
                let chosen = self.map.iter().filter(|&(&key, value)| is_chosen(key, value));
                let mut keys: Vec<K> = chosen.map(|(&key, _)| key).collect();
                keys.sort_unstable();
                keys.into_iter().filter_map(|key| Some((key, self.remove(&key)?))).collect()
            }

            /// The value that each key in the log now has.
            pub fn changes(&self) -> Vec<(K, Option<V>)> {
                self.log.sorted().into_iter().map(|key| (key, self.map.get(&key).cloned())).collect()
            }

            /// For a table that nothing else follows from. `find` gives it in what is patched.
            pub fn add_changes<T: 'static>(&self, patch: &mut Patch<T>, find: fn(&mut T) -> &mut Self) {
                let (changes, structure) = (self.changes(), self.structure);
                if changes.is_empty() {
                    return;
                }
                patch.footprint.add_bytes(size_of_val(&*changes));
                patch.add(move |whole, fit| {
                    let table = find(whole);
                    for (key, value) in &changes {
                        match (value, fit) {
                            (Some(value), Fit::Exact) => _ = table.insert(*key, value.clone()),
                            (Some(value), Fit::Loose) => _ = table.get_mut(key).map(|old| old.clone_from(value)),
                            (None, _) => _ = table.remove(key),
                        }
                    }
                    if fit == Fit::Exact {
                        table.structure = structure;
                    }
                });
            }

            /// `held` is what each value has on the heap.
            pub fn add_footprint(&self, footprint: &mut Footprint, held: usize) {
                footprint.add_shared(&self.map, self.map.len() * (size_of::<(K, V)>() * 3 / 2 + held));
            }
        }

        impl<K, V> Default for $table<K, V> {
            fn default() -> Self {
                Self { map: Arc::default(), log: ChangeLog::default(), structure: 0 }
            }
        }

        impl<K, V> Deref for $table<K, V> {
            type Target = $map<K, V>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.map
            }
        }

        impl<'de, K: LogKey + Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for $table<K, V> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Ok(Self { map: Arc::new($map::deserialize(deserializer)?), ..Self::default() })
            }
        }
    };
}
table!(HashTable, FxHashMap);
table!(SortedTable, BTreeMap);

impl<K: serde::Serialize, V: serde::Serialize> serde::Serialize for HashTable<K, V> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fourfold_core::sorted(&self.map, serializer)
    }
}

impl<K: serde::Serialize, V: serde::Serialize> serde::Serialize for SortedTable<K, V> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.map.serialize(serializer)
    }
}
