//! What the program keeps with a world that is no part of its state, such as what plugins add to its runtime.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

use super::World;

#[derive(Default)]
pub(super) struct ProgramData(FxHashMap<TypeId, Box<dyn Any + Send + Sync>>);

#[doc(hidden)]
impl World {
    pub fn program_data<T: Any>(&self) -> Option<&T> {
        self.program_data.0.get(&TypeId::of::<T>())?.downcast_ref()
    }

    pub fn program_data_mut<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let data = self.program_data.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        data.downcast_mut().expect("it was found by its type")
    }

    /// Whether a runtime has taken it on.
    pub fn is_running(&self) -> bool {
        self.adopted
    }
}
