//! Questions about the outdoors, in the world's space.

use fourfold::World;
use fourfold::glam::{Vec2, Vec3, Vec3Swizzles};

use crate::water::Waters;
use crate::{Terrain, WaterSurface, Weather};

/// What a [`World`] can be asked once it has a [`Terrain`] or a [`Weather`]. Of several terrains, the highest answers.
pub trait Outdoors {
    /// The point of the ground that is above or below a point, or `None` beyond the land's edge.
    fn ground_at(&self, point: Vec3) -> Option<Vec3>;

    /// The surface of the water above or below a point, as it is drawn, or `None` where the ground is dry.
    fn water_at(&self, point: Vec3) -> Option<WaterSurface>;

    /// The velocity of the air in this step, with its gusts. It is zero if the world has no weather.
    fn wind(&self) -> Vec3;
}

impl Outdoors for World {
    fn ground_at(&self, point: Vec3) -> Option<Vec3> {
        let grounds = self.iter::<Terrain>().filter_map(|(node, terrain)| {
            let matrix = self.world_matrix(node).ok()?;
            let (inverse, land) = (matrix.inverse(), terrain.land().ok()?);
            let along_own_y = |from: Vec3| {
                let own = inverse.transform_point3(from);
                Some(point.with_y(matrix.transform_point3(own.with_y(land.height_at(own.xz())?)).y))
            };
            // On a tilted terrain each try ends nearer to the vertical.
            let tries = if matrix.y_axis.xz() == Vec2::ZERO { 1 } else { 12 };
            (0..tries).try_fold(point, |from, _| along_own_y(from))
        });
        grounds.max_by(|a, b| a.y.total_cmp(&b.y))
    }

    fn water_at(&self, point: Vec3) -> Option<WaterSurface> {
        let surfaces = self.iter::<Terrain>().filter_map(|(node, terrain)| {
            let matrix = self.world_matrix(node).ok()?;
            Some(Waters::of(self, node, terrain)?.at(matrix.inverse().transform_point3(point).xz())?.placed(&matrix))
        });
        surfaces.max_by(|a, b| a.position.y.total_cmp(&b.position.y))
    }

    fn wind(&self) -> Vec3 {
        self.iter::<Weather>().next().map_or(Vec3::ZERO, |(_, weather)| weather.wind())
    }
}
