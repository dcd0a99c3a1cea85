//! A material's textures, and how each lies on the surface.

use std::hash::{Hash, Hasher};

use fourfold_core::{Result, require, setters};
use fourfold_texture::Texture;
use glam::{Affine2, Mat2, Vec2};
use serde::{Deserialize, Serialize};

use crate::shader::{GraphKind, ShaderGraph};

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum UvSet {
    /// The first.
    #[default]
    First,
    /// The second. It is zero on a mesh that lacks it.
    Second,
}

/// A texture as a material uses it. A [`Texture`] turns into one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct TextureMap {
    /// The image.
    pub texture: Texture,
    /// The coordinates that place it.
    pub uv_set: UvSet,
    /// From those to the texture's own. A scale of 4 tiles it four times.
    pub transform: Affine2,
    /// How much it counts, where 0 is not at all. The default is 1. For a normal map it scales the slopes.
    pub strength: f32,
}

impl TextureMap {
    /// The texture as it is, on the first set of coordinates.
    pub const fn new(texture: Texture) -> Self {
        Self { texture, uv_set: UvSet::First, transform: Affine2::IDENTITY, strength: 1.0 }
    }

    setters! {
        /// Sets the coordinates that place it.
        uv_set: UvSet;
        /// Sets the transform from the mesh's coordinates to the texture's.
        transform: Affine2;
        /// Sets how much it counts.
        strength: f32;
    }

    /// The scale and the rotation of its transform, as glTF has them. The scale across is not negative.
    #[doc(hidden)]
    pub fn scale_and_rotation(&self) -> (Vec2, f32) {
        let matrix = self.transform.matrix2;
        let (x_axis, y_axis) = (matrix.x_axis, matrix.y_axis);
        let across = x_axis.try_normalize().or(y_axis.try_normalize().map(|down| -down.perp())).unwrap_or(Vec2::X);
        (Vec2::new(x_axis.length(), across.perp_dot(y_axis)), libm::atan2f(0.0 - across.y, across.x))
    }

    #[doc(hidden)]
    pub fn set_scale_and_rotation(&mut self, scale: Vec2, rotation: f32) {
        let (sin, cos) = libm::sincosf(rotation);
        self.transform.matrix2 = Mat2::from_cols_array(&[cos, -sin, sin, cos]) * Mat2::from_diagonal(scale);
    }
}

impl From<Texture> for TextureMap {
    fn from(texture: Texture) -> Self {
        Self::new(texture)
    }
}

/// The kinds after the `+` are those of extensions.
macro_rules! map_kinds {
    ($($(#[$doc:meta])* $kind:ident $field:ident;)* + $($(#[$more_doc:meta])* $more_kind:ident $more_field:ident;)*) => {
        /// What a material's map is for. Each multiplies the value of the same name, and reads the channels that glTF says.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum MapKind {
            $($(#[$doc])* $kind,)*
            $($(#[$more_doc])* $more_kind,)*
        }

        impl MapKind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$kind,)* $(Self::$more_kind,)*];
        }

        /// What nodes must share to be drawn together.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct Maps {
            $(pub $field: Option<TextureMap>,)*
            pub graph: Option<ShaderGraph>,
            #[serde(default)]
            pub extensions: Option<Box<ExtensionMaps>>,
        }

        /// The maps that few materials have.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct ExtensionMaps {
            $($more_field: Option<TextureMap>,)*
        }

        impl Maps {
            pub fn get(&self, kind: MapKind) -> Option<&TextureMap> {
                match kind {
                    $(MapKind::$kind => self.$field.as_ref(),)*
                    $(MapKind::$more_kind => self.extensions.as_ref()?.$more_field.as_ref(),)*
                }
            }

            pub(super) fn place_of(&mut self, kind: MapKind) -> &mut Option<TextureMap> {
                match kind {
                    $(MapKind::$kind => &mut self.$field,)*
                    $(MapKind::$more_kind => &mut self.extensions.get_or_insert_default().$more_field,)*
                }
            }
        }
    };
}

map_kinds! {
    /// The base colour and alpha.
    Color color;
    /// Roughness in green, and metalness in blue.
    MetallicRoughness metallic_roughness;
    /// Normals in tangent space.
    Normal normal;
    /// The share of the environment's light, in red.
    Occlusion occlusion;
    /// The emissive colour.
    Emissive emissive;
    +
    /// In red.
    Transmission transmission;
    /// In green.
    Thickness thickness;
    /// In alpha.
    Specular specular;
    /// A colour.
    SpecularColor specular_color;
    /// In alpha. It multiplies one less the roughness.
    Glossiness glossiness;
    /// In red.
    Clearcoat clearcoat;
    /// In green.
    ClearcoatRoughness clearcoat_roughness;
    /// The clear coat's own normals. Without it, the coat is as smooth as the mesh.
    ClearcoatNormal clearcoat_normal;
    /// A colour.
    SheenColor sheen_color;
    /// In alpha.
    SheenRoughness sheen_roughness;
    /// In red.
    Iridescence iridescence;
    /// In green, from the film's least thickness to its greatest.
    IridescenceThickness iridescence_thickness;
    /// A direction in tangent space in red and green, and the strength in blue.
    Anisotropy anisotropy;
}

impl MapKind {
    /// How many kinds there are that need no extension. They come first.
    #[doc(hidden)]
    pub const BASIC: usize = 5;

    /// Whether its bytes are sRGB, if it reads anything but alpha.
    #[doc(hidden)]
    pub fn is_color(self) -> Option<bool> {
        match self {
            Self::Color | Self::Emissive | Self::SpecularColor | Self::SheenColor => Some(true),
            Self::Specular | Self::Glossiness | Self::SheenRoughness => None,
            _ => Some(false),
        }
    }
}

/// Where a material's textures are bound. A GPU has few such slots, so maps that read one texture share one. The basic maps have the
/// first five, and the others take what those leave.
#[derive(Default)]
pub struct MapSlots<'a> {
    /// Each with whether it is read as a colour.
    pub textures: [Option<(&'a Texture, bool)>; 2 * MapKind::BASIC],
    /// Four bits for each of the other kinds of map: one more than its slot, or zero.
    pub of_extensions: u64,
}

impl MapSlots<'_> {
    /// Whether any of the last five is used. A graph's textures are bound there.
    pub fn overflows(&self) -> bool {
        self.textures[MapKind::BASIC].is_some()
    }
}

impl Maps {
    /// Whether it has no graph, and no map but perhaps that of its colour.
    pub fn has_only_color(&self) -> bool {
        self.graph.is_none() && self.extensions.is_none() && self.all().skip(1).all(|map| map.is_none())
    }

    /// In the order of their kinds, as far as it may have any.
    pub fn all(&self) -> impl Iterator<Item = Option<&TextureMap>> {
        let count = if self.extensions.is_some() { MapKind::ALL.len() } else { MapKind::BASIC };
        MapKind::ALL[..count].iter().map(|&kind| self.get(kind))
    }

    /// It gives `None` if they do not fit.
    pub fn slots(&self) -> Option<MapSlots<'_>> {
        let mut slots = MapSlots::default();
        for (index, (map, kind)) in self.all().zip(MapKind::ALL).enumerate() {
            let Some(TextureMap { texture, .. }) = map else { continue };
            let bound = Some((texture, kind.is_color() == Some(true)));
            let Some(number) = index.checked_sub(MapKind::BASIC) else {
                slots.textures[index] = bound;
                continue;
            };
            let serves = |(known, is_color): (&Texture, bool)| {
                known == texture && kind.is_color().is_none_or(|it| it == is_color)
            };
            let shared = slots.textures.iter().position(|slot| slot.is_some_and(serves));
            // The size of what is in the first slot says how small a mask is drawn.
            let slot = shared.or_else(|| (1..slots.textures.len()).find(|&slot| slots.textures[slot].is_none()))?;
            slots.textures[slot] = slots.textures[slot].or(bound);
            slots.of_extensions |= (slot as u64 + 1) << (4 * number);
        }
        Some(slots).filter(|slots| !(slots.overflows() && self.graph.is_some()))
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.all().flatten().map(|map| &map.texture).chain(self.graph.iter().flat_map(ShaderGraph::flat_textures))
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_finite = |map: &TextureMap| map.transform.is_finite() && map.strength.is_finite();
        require!(self.all().flatten().all(is_finite), "a map's transform or strength is not finite");
        require!(
            self.graph.iter().all(|graph| graph.kind() == GraphKind::Surface),
            "a material needs a graph from `ShaderGraph::surface`"
        );
        require!(
            self.extensions.is_none() || self.slots().is_some(),
            "a material's maps may have nine different textures beside that of its colour, or four if it has a graph"
        );
        Ok(())
    }
}

/// The numbers of one that has been checked are finite.
impl Eq for Maps {}

impl Hash for Maps {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero makes a negative zero hash as the zero that it equals.
        let numbers = |map: &TextureMap| map.transform.to_cols_array().map(|number| (number + 0.0).to_bits());
        self.all().for_each(|map| map.map(|map| (&map.texture, numbers(map))).hash(state));
        self.graph.as_ref().map(|graph| (graph.id(), &graph.wiring().textures)).hash(state);
    }
}
