//! Wide lines and points in three dimensions.

use fourfold_core::{Color, Live, Result, require, setters};
use fourfold_scene2d::{DrawList2d, Form, PointList, Primitive2d};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Graphic;

macro_rules! strand {
    ($(#[$doc:meta])* $kind:ident, $width:ident = $default:literal, $joined:literal) => {
        $(#[$doc])*
        ///
        /// It has at most 8,000,000 points. They are immutable, and clones share them.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[must_use]
        pub struct $kind {
            points: PointList,
            /// In logical pixels, at any distance.
            pub $width: f32,
            /// What the points' colours are multiplied by.
            pub color: Color,
        }

        impl $kind {
            /// Of white points.
            pub fn new(points: impl IntoIterator<Item = Vec3>) -> Result<Self> {
                Self::colored(points.into_iter().map(|point| (point, Color::WHITE)))
            }

            /// Of points that each have a colour.
            pub fn colored(points: impl IntoIterator<Item = (Vec3, Color)>) -> Result<Self> {
                Ok(Self { points: PointList::new(points)?, $width: $default, color: Color::WHITE })
            }

            /// Its points.
            pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> {
                self.points.points()
            }

            setters! {
                /// Sets how many logical pixels across it is drawn.
                $width: f32;
                /// Sets what the points' colours are multiplied by.
                color: Color;
            }
        }

        impl Graphic for $kind {
            fn check(&self) -> Result<()> {
                require!((0.0..=1000.0).contains(&self.$width), "{} pixels is not between 0 and 1,000", self.$width);
                require!(self.color.is_valid(), "the {:?} is negative or not finite", self.color);
                Ok(())
            }

            fn art(&self) -> DrawList2d {
                let form = Form::PointList { strand: self.points.clone(), width: self.$width, joined: $joined };
                let is_drawn = self.points().len() > usize::from($joined);
                is_drawn.then(|| Primitive2d::new(form, self.color)).into_iter().collect()
            }

            fn color_mut(&mut self) -> Option<&mut Color> {
                Some(&mut self.color)
            }
        }
    };
}

strand! {
    /// A component that draws a line through points, with round joins and ends.
    Polyline, width = 2.0, true
}
strand! {
    /// A component that draws a round dot at each of some points. Nearer dots hide farther ones.
    PointCloud, size = 4.0, false
}

/// A component that draws whichever [`PointCloud`] any thread last gave it, as suits a lidar. Clones share it.
///
/// A new cloud asks for a frame, also during a pause or a slow step. Its node is transient, and is picked by the latest cloud.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LivePoints(#[doc(hidden)] pub Live<DrawList2d>);

impl LivePoints {
    /// One that draws nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the cloud, or with `None` draws nothing. It never waits for a step or a frame.
    ///
    /// # Errors
    ///
    /// The cloud's size or colour is out of range. The one before it stays.
    pub fn set(&self, cloud: impl Into<Option<PointCloud>>) -> Result<()> {
        let art = cloud.into().map(|cloud| cloud.check().map(|()| cloud.art())).transpose()?;
        self.0.set(art);
        Ok(())
    }
}
