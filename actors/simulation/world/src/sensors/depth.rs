//! The depth camera. It draws the scene's triangles on the CPU, so its picture does not depend on a GPU, a view or the mode.

use fourfold_core::{Layers, NodeId, Result, Up, require, setters};
use fourfold_graph::SceneGraph;
use fourfold_scene3d::{Instances, Material, Mesh};
use glam::{Affine3A, DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Lidar;
use super::noise::Noise;
use super::scan::{self, ScanGrid, ScanPattern};
use crate::component::{Descriptor, Site, defaults};
use crate::particles::Emitter;
use crate::picking;

/// A component that measures the depth of the meshes before its node, and puts a [`RangeScan`](crate::RangeScan) there. It does not
/// see what is hidden or [transient](crate::Transient).
///
/// On a robot, and in a world with Z up, it faces its node's +X with +Z up. Elsewhere it faces -Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct DepthCamera {
    /// In pixels, which are square.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The angle from the top of its picture to the bottom, one radian by default.
    pub fov: f32,
    /// The least and the greatest depth at which it sees, 0.05 and 20 by default.
    pub range: [f32; 2],
    /// How many pictures it takes in a second, 30 by default, and at most one in a step.
    pub rate: f32,
    /// The standard deviation of a depth.
    pub noise: f32,
    /// What its noise comes from. With none, each node's is different.
    pub seed: Option<u64>,
    /// The layers of nodes that it sees, all by default.
    pub layers: Layers,
}

impl DepthCamera {
    /// One with a picture of this size.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height, fov: 1.0, range: [0.05, 20.0], rate: 30.0, noise: 0.0, seed: None, layers: Layers::ALL }
    }

    /// Sets the least and the greatest depth at which it sees.
    pub const fn range(self, near: f32, far: f32) -> Self {
        Self { range: [near, far], ..self }
    }

    setters! {
        /// Sets the angle from the top of its picture to the bottom.
        fov: f32;
        /// Sets how many pictures it takes in a second.
        rate: f32;
        /// Sets the standard deviation of a depth.
        noise: f32;
        /// Sets what its noise comes from.
        seed: u64 => Some;
        /// Sets the layers of nodes that it sees.
        layers: Layers;
    }

    /// In pixels.
    pub fn focal_length(&self) -> f32 {
        self.height as f32 / 2.0 / libm::tanf(self.fov / 2.0)
    }
}

impl Descriptor for DepthCamera {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "DepthCamera";

    defaults! { DepthCamera = DepthCamera::new(160, 120); }

    fn validate(&self, graph: &SceneGraph, _: &(), site: Site) -> Result<()> {
        require!(
            (1e-4..3.1).contains(&self.fov),
            "the depth camera's field of view {} is not between 0 and 3.1 radians",
            self.fov
        );
        require!(
            site.node.is_none_or(|node| !graph.has::<Lidar>(node)),
            "a node has one scan, so put the depth camera on a child"
        );
        self.check_stored()
    }

    fn check_stored(&self) -> Result<()> {
        scan::check([self.width, self.height], self.range, self.rate, self.noise)
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, _: Option<&Self>) {
        scan::forget(graph, node);
    }
}

/// A picture that is being drawn. Points are given to it with +X ahead, +Y to the left and +Z up.
struct DepthBuffer {
    size: DVec2,
    focal: f64,
    range: [f64; 2],
    /// By pixel, one over the least depth so far.
    nearness: Vec<f32>,
}

impl DepthBuffer {
    fn may_see(&self, center: Vec3, radius: f32) -> bool {
        let (center, radius, slopes) = (center.as_dvec3(), f64::from(radius), self.size / 2.0 / self.focal);
        let is_beside = |side: f64, slope: f64| side.abs() - slope * center.x > radius * (1.0 + slope * slope).sqrt();
        center.x + radius > self.range[0]
            && center.x - radius < self.range[1]
            && !is_beside(center.y, slopes.x)
            && !is_beside(center.z, slopes.y)
    }

    /// Cuts off what is too near, and fills the rest.
    fn draw(&mut self, corners: [DVec3; 3]) {
        let (near, mut kept) = (self.range[0], smallvec::SmallVec::<[DVec3; 4]>::new());
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
            kept.extend((from.x >= near).then_some(from));
            kept.extend(((from.x < near) != (to.x < near)).then(|| from.lerp(to, (near - from.x) / (to.x - from.x))));
        }
        kept.iter_mut().for_each(|it| {
            *it = (self.size / 2.0 - 0.5 - DVec2::new(it.y, it.z) * self.focal / it.x).extend(it.x.recip())
        });
        (2..kept.len()).for_each(|last| self.fill([kept[0], kept[last - 1], kept[last]]));
    }

    /// A corner is a place among the pixels' centres, and one over its depth.
    fn fill(&mut self, corners: [DVec3; 3]) {
        let [a, b, c] = corners.map(DVec3::truncate);
        let (low, high) = (a.min(b).min(c).ceil().max(DVec2::ZERO), a.max(b).max(c).floor().min(self.size - 1.0));
        let area = (b - a).perp_dot(c - a);
        if !(low.cmple(high).all() && area.is_normal()) {
            return;
        }
        let nearness = DVec3::from_array(corners.map(|corner| corner.z));
        let weights_at = |at: DVec2| {
            DVec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area
        };
        let across = DVec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / area;
        for row in low.y as usize..=high.y as usize {
            let (first, start) =
                (row * self.size.x as usize + low.x as usize, weights_at(DVec2::new(low.x, row as f64)));
            for (column, pixel) in self.nearness[first..=first + (high.x - low.x) as usize].iter_mut().enumerate() {
                let weights = start + across * column as f64;
                // The slack keeps a pixel on an edge from slipping between its two triangles.
                if weights.min_element() >= -1e-9 {
                    *pixel = pixel.max(weights.dot(nearness) as f32);
                }
            }
        }
    }

    fn draw_mesh(&mut self, graph: &SceneGraph, slot: u32, mesh: &Mesh, placement: Affine3A) {
        let posed = picking::posed_vertices(graph, slot, mesh, None);
        let has_backs = graph.stores.component::<Material>(slot).is_some_and(|material| material.double_sided);
        let copies = graph
            .stores
            .component::<Instances>(slot)
            .map(|all| all.as_slice().iter().map(|it| placement * it.matrix()));
        for matrix in copies.map_or_else(|| vec![placement], Iterator::collect) {
            let (sphere, axes) = (mesh.bounds(), matrix.matrix3);
            let stretch =
                (axes.x_axis.length_squared() + axes.y_axis.length_squared() + axes.z_axis.length_squared()).sqrt();
            if posed.is_none() && !self.may_see(matrix.transform_point3(sphere.center), sphere.radius * stretch) {
                continue;
            }
            let place = |point: Vec3| matrix.transform_point3(point).as_dvec3();
            let points: Vec<_> = posed
                .as_ref()
                .map_or_else(|| mesh.positions().map(place).collect(), |all| all.iter().copied().map(place).collect());
            let handedness = f64::from(axes.determinant());
            for [a, b, c] in mesh.triangles().iter().map(|corners| corners.map(|corner| points[corner as usize])) {
                if has_backs || (b - a).cross(c - a).dot(a) * handedness < 0.0 {
                    self.draw([a, b, c]);
                }
            }
        }
    }
}

fn depths(graph: &SceneGraph, node: NodeId, camera: &DepthCamera, grid: ScanGrid) -> Vec<f32> {
    let (_, rotation, origin) = graph.nodes.world_matrix(node.slot()).to_scale_rotation_translation();
    let inwards = Affine3A::from_rotation_translation(rotation * grid.axes, origin).inverse();
    let mut buffer = DepthBuffer {
        size: DVec2::new(camera.width.into(), camera.height.into()),
        focal: camera.focal_length().into(),
        range: camera.range.map(f64::from),
        nearness: vec![0.0; (camera.width * camera.height) as usize],
    };
    for (other, mesh) in graph.stores.each::<Mesh>().filter(|(other, _)| !other.is_transient()) {
        let slot = other.slot();
        if graph.nodes.is_shown(slot)
            && graph.nodes.slots[slot as usize].layers.intersects(camera.layers)
            && !graph.has::<Emitter>(other)
            && !graph.nodes.hierarchy.lineage(slot).any(|above| picking::follows_view(graph, above))
        {
            buffer.draw_mesh(graph, slot, mesh, inwards * graph.nodes.world_matrix(slot));
        }
    }
    buffer
        .nearness
        .into_iter()
        .map(f32::recip)
        .map(|depth| if depth <= camera.range[1] { depth } else { f32::INFINITY })
        .collect()
}

pub(super) fn take_scans(graph: &mut SceneGraph, up: Up) {
    let due = graph.iter::<DepthCamera>().filter(|&(node, camera)| scan::is_due(graph, node, camera.rate));
    for (node, camera) in Vec::from_iter(due.map(|(node, camera)| (node, *camera))) {
        let grid = ScanGrid::new(
            graph,
            node,
            up,
            [camera.width, camera.height],
            ScanPattern::Pinhole { focal: camera.focal_length() },
        );
        let (depths, noise) =
            (depths(graph, node, &camera, grid), Noise::new(graph, node, DepthCamera::TYPE_NAME, camera.seed));
        scan::publish(graph, node, grid, depths, (noise, camera.noise));
    }
}
