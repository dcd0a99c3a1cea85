//! Pictures of a mesh from all sides, which stand in for it when it is small.

mod view;

use fourfold_core::{Color, Result, Size, require};
use fourfold_texture::{Texture, Wrap};
use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::shader::Attribute;
use crate::{AlphaMode, Material, Mesh, Sphere};
use view::View;

/// How many views there are round the Y axis, and from below to above. `impostor.wgsl` has the same.
const VIEWS: [usize; 2] = [16, 9];

/// A mesh as 144 pictures from all sides, for [`LevelsOfDetail::impostor`](crate::LevelsOfDetail::impostor). It is drawn as two
/// triangles with the nearest picture. It is lit as the mesh is and casts its shadow, but no shadow falls on it.
///
/// ```
/// # use fourfold_scene3d::{Impostor, LevelsOfDetail, Material, Mesh};
/// let (tree, bark) = (Mesh::cone(1.0, 4.0), Material::default());
/// let levels = LevelsOfDetail::new().impostor(32.0, Impostor::bake(&tree, &[bark], 32)?);
/// # Ok::<(), fourfold_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Impostor {
    pub(crate) quad: Mesh,
    material: Material,
    /// Whether its pictures lack the material's colour, which the node then gives.
    is_tinted: bool,
}

fn quad(mesh: &Mesh) -> Result<Mesh> {
    let Sphere { center, radius } = mesh.bounds();
    let height = mesh.positions().map(|point| center.y - point.y).fold(0.0, f32::max);
    // The shader places the corners. These only give it the mesh's bounds.
    let corners = [Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y, Vec3::X].map(|way| center + way * radius);
    Mesh::builder(corners.into())
        .uvs(vec![Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X])
        .attribute(Attribute::<Vec4>::FIRST, vec![center.extend(radius); 4])
        .attribute(Attribute::<f32>::SECOND, vec![height; 4])
        .indices(vec![0, 1, 2, 0, 2, 3])
        .build()
}

impl Impostor {
    /// Draws the pictures on the CPU, each `pixels` square, with a material for each of the mesh's groups. The last serves the
    /// rest. It takes each one's colour, colour map and holes, and the first's other numbers. With one material, it goes on
    /// following the colour of its node.
    ///
    /// # Errors
    ///
    /// `pixels` is not from 8 to 256, there is no material or no triangle, or a material has a graph or a changing texture.
    pub fn bake(mesh: &Mesh, materials: &[Material], pixels: u32) -> Result<Self> {
        require!((8..=256).contains(&pixels), "an impostor's pictures are from 8 to 256 pixels square, not {pixels}");
        require!(!materials.is_empty(), "an impostor needs a material");
        mesh.check()?;
        require!(mesh.triangle_count() > 0 && mesh.bounds().radius > 0.0, "an impostor needs a mesh with triangles");
        for material in materials {
            material.check()?;
            let is_still =
                material.maps().and_then(|maps| maps.color.as_ref()).is_none_or(|map| map.texture.byte_count() > 0);
            require!(
                is_still && material.shader_graph().is_none(),
                "an impostor cannot be baked from a graph, a live texture or a camera's picture"
            );
        }
        let (side, [columns, rows], is_tinted) = (pixels as usize, VIEWS, materials.len() == 1);
        let mut sheets = [(); 2].map(|()| vec![[0; 4]; columns * rows * side * side]);
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let view = View::of(mesh, (materials, is_tinted), [column, row], side);
            for (index, texels) in view.texels().enumerate() {
                let place = (row * side + index / side) * columns * side + column * side + index % side;
                [sheets[0][place], sheets[1][place]] = texels;
            }
        }
        let size = Size::new(columns as u32 * pixels, rows as u32 * pixels);
        let [colors, normals] = sheets
            .map(|sheet| Texture::from_rgba(size, sheet.into_flattened()).map(|it| it.wrap(Wrap::Clamp, Wrap::Clamp)));
        let Material { metallic, roughness, emissive, shading, casts_shadows, .. } = materials[0];
        let material = Material::new(Color::WHITE)
            .metallic(metallic)
            .roughness(roughness)
            .emissive(emissive)
            .shading(shading)
            .casts_shadows(casts_shadows)
            .receives_shadows(false)
            .alpha_mode(AlphaMode::Mask(0.5))
            .color_map(colors?)
            .normal_map(normals?);
        Ok(Self { quad: quad(mesh)?, material, is_tinted })
    }

    /// Its material, and its colour on a node that has this one.
    #[doc(hidden)]
    pub fn look(&self, color: Vec4) -> (&Material, Vec4) {
        (&self.material, if self.is_tinted { color.with_w(1.0) } else { Vec4::ONE })
    }

    pub(crate) fn check(&self) -> Result<()> {
        require!(
            !self.quad.details().is_empty() && self.material.maps().is_some(),
            "the impostor is not one that was baked"
        );
        self.quad.check().and(self.material.check())
    }
}
