//! Bringing the data of an older file up to date.

use fourfold_core::{Error, ErrorCode, Result, catching};
use serde_json::Value;

/// Turns a component or a resource, as a scene file holds it, from one version into the next.
///
/// A type lists these in order, and its version is one more than their count. Opening a scene runs those that follow
/// the file's version, one after another.
///
/// ```
/// # use fourfold_world::{Component, Migration};
/// # use serde_json::json;
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Health {
///     points: f32,
/// }
///
/// impl Component for Health {
///     const NAME: &str = "Health";
///     const MIGRATIONS: &[Migration] = &[|old, losses| {
///         if old["cursed"] == true {
///             losses.note("the curse is lifted");
///         }
///         *old = json!({ "points": old["hp"] });
///         Ok(())
///     }];
/// }
/// ```
pub type Migration = fn(&mut Value, &mut MigrationWarnings) -> Result<()>;

/// What migrations could not carry over. Each becomes a warning.
#[derive(Debug, Default)]
pub struct MigrationWarnings(Vec<String>);

impl MigrationWarnings {
    /// Says what was lost.
    pub fn note(&mut self, loss: impl Into<String>) {
        self.0.push(loss.into());
    }
}

pub(super) fn version(migrations: &[Migration]) -> u32 {
    migrations.len() as u32 + 1
}

/// Returns the losses.
pub(super) fn migrate(value: &mut Value, from: u32, migrations: &[Migration]) -> Result<Vec<String>> {
    let Some(due) = (from as usize).checked_sub(1).and_then(|done| migrations.get(done..)) else {
        let message = format!("it is in version {from}, and this program reads 1 to {}", version(migrations));
        return Err(Error::new(ErrorCode::UnsupportedVersion, message));
    };
    let mut losses = MigrationWarnings::default();
    for (from, migration) in (from..).zip(due) {
        catching(|| migration(value, &mut losses))
            .map_err(|error| error.context(format_args!("it cannot be migrated from version {from}")))?;
    }
    Ok(losses.0)
}
