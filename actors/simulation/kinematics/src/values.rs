//! Numbers by the names of joints.

use std::ops::Index;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A number for each of some joints, such as their positions or their efforts.
///
/// It is made from an array or an iterator of names with numbers. Indexing it by a name that it lacks panics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointValues(pub(crate) Vec<(Arc<str>, f64)>);

impl JointValues {
    /// The number of a joint, if it has one.
    pub fn get(&self, joint: &str) -> Option<f64> {
        self.iter().rfind(|(name, _)| *name == joint).map(|(_, value)| value)
    }

    /// Each name with its number. A robot gives them in the order of its joints.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, f64)> + ExactSizeIterator {
        self.0.iter().map(|(name, value)| (&**name, *value))
    }

    /// The numbers alone.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        self.iter().map(|(_, value)| value)
    }
}

impl Index<&str> for JointValues {
    type Output = f64;

    #[track_caller]
    fn index(&self, joint: &str) -> &f64 {
        match self.0.iter().rfind(|(name, _)| **name == *joint) {
            Some((_, value)) => value,
            None => panic!("there is no value for the joint {joint:?}"),
        }
    }
}

impl<N: Into<Arc<str>>> FromIterator<(N, f64)> for JointValues {
    fn from_iter<I: IntoIterator<Item = (N, f64)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

impl<N: Into<Arc<str>>, const COUNT: usize> From<[(N, f64); COUNT]> for JointValues {
    fn from(pairs: [(N, f64); COUNT]) -> Self {
        pairs.into_iter().collect()
    }
}

impl<N: Into<Arc<str>>> From<Vec<(N, f64)>> for JointValues {
    fn from(pairs: Vec<(N, f64)>) -> Self {
        pairs.into_iter().collect()
    }
}

impl From<&Self> for JointValues {
    fn from(values: &Self) -> Self {
        values.clone()
    }
}
