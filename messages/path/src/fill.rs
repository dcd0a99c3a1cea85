//! Cutting what a path fills into triangles.

use fourfold_core::{Error, ErrorCode, Result, require};
use fourfold_scene3d::Mesh;
use glam::{Vec2, Vec3};
use lyon_tessellation::math::point;
use lyon_tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};

use crate::path::narrow;
use crate::{FillRule, Path};

impl Path {
    /// What it fills, as a flat mesh in the XY plane that faces +Z. No two triangles overlap, so it can be translucent.
    /// Its texture coordinates span the path's box.
    ///
    /// # Errors
    ///
    /// It fills nothing.
    pub fn to_mesh(&self, tolerance: f32) -> Result<Mesh> {
        let flat = self.flattened(tolerance)?;
        let (low, high) = flat.bounds().unwrap_or_default();
        // The tessellator merges what is nearer than its tolerance, which suits a shape of this size.
        let (size, mut buffers) = ((high - low).max(Vec2::splat(f32::MIN_POSITIVE)), VertexBuffers::<Vec2, u32>::new());
        let (middle, scale) = (low.midpoint(high), 1024.0 / size.max_element().max(1e-30));
        let rule =
            if self.fill_rule() == FillRule::EvenOdd { FillOptions::even_odd() } else { FillOptions::non_zero() };
        let (mut tessellator, options) = (FillTessellator::new(), rule.with_tolerance(1e-3));
        let mut output = BuffersBuilder::new(&mut buffers, |vertex: FillVertex<'_>| {
            Vec2::from(vertex.position().to_array()) / scale + middle
        });
        let mut builder = tessellator.builder(&options, &mut output);
        for contour in flat.curve().subpaths() {
            let corners =
                contour.iter().filter_map(kurbo::PathEl::end_point).map(|corner| (narrow(corner) - middle) * scale);
            for (index, Vec2 { x, y }) in corners.enumerate() {
                _ = if index == 0 { builder.begin(point(x, y)) } else { builder.line_to(point(x, y)) };
            }
            builder.end(true);
        }
        builder.build().map_err(|error| {
            Error::new(ErrorCode::InvalidValue, "cannot cut the path into triangles").caused_by(error)
        })?;

        let VertexBuffers { vertices, indices } = buffers;
        let anticlockwise = indices.as_chunks().0.iter().filter_map(|&[a, b, c]| {
            let [first, second] = [b, c].map(|corner| vertices[corner as usize] - vertices[a as usize]);
            let turn = first.as_dvec2().perp_dot(second.as_dvec2());
            (turn != 0.0).then_some(if turn > 0.0 { [a, b, c] } else { [a, c, b] })
        });
        let indices: Vec<u32> = anticlockwise.flatten().collect();
        require!(!indices.is_empty(), "the path fills nothing. To draw a line, make it `stroked` first");
        let uvs = vertices.iter().map(|at| Vec2::new(at.x - low.x, high.y - at.y) / size).collect();
        let positions = vertices.iter().map(|at| at.extend(0.0)).collect();
        Mesh::builder(positions).normals(vec![Vec3::Z; vertices.len()]).uvs(uvs).indices(indices).build()
    }
}
