//! What is done to a camera's picture once the scene is drawn.

use fourfold_core::{Color, Layers, Result, require, setters};
use serde::{Deserialize, Serialize};

use crate::shader::{GraphKind, Lanes, ShaderGraph, Uniform, Uniforms};

/// A glow around what is brighter than a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Bloom {
    /// The share of the excess light that is added as a glow. The default is 0.3.
    pub strength: f32,
    /// The light, after exposure, under which nothing glows. The default is 1.
    pub threshold: f32,
    /// From 0 for a tight glow to 1 for a wide haze. The default is 0.7.
    pub spread: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { strength: 0.3, threshold: 1.0, spread: 0.7 }
    }
}

impl Bloom {
    setters! {
        /// Sets how strong it is.
        strength: f32;
        /// Sets the light under which nothing glows.
        threshold: f32;
        /// Sets how wide it is.
        spread: f32;
    }
}

/// Changes to colour, made before tone mapping in the order of the fields. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Grading {
    /// Multiplies the light, for a white balance or a tint.
    pub gain: Color,
    /// The power that light is raised to, about middle grey. Over 1 is more contrast.
    pub contrast: f32,
    /// From 0 for grey, through 1 for no change.
    pub saturation: f32,
    /// Is added, which tints the shadows.
    pub lift: Color,
    /// How much of their light the corners lose, from 0 to 1.
    pub vignette: f32,
}

impl Default for Grading {
    fn default() -> Self {
        Self { gain: Color::WHITE, contrast: 1.0, saturation: 1.0, lift: Color::BLACK, vignette: 0.0 }
    }
}

impl Grading {
    setters! {
        /// Sets what light is multiplied by.
        gain: Color;
        /// Sets the contrast.
        contrast: f32;
        /// Sets the saturation.
        saturation: f32;
        /// Sets what is added.
        lift: Color;
        /// Sets how dark the corners are.
        vignette: f32;
    }
}

/// Dims the light of the surroundings in creases, as far as the picture shows them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct AmbientOcclusion {
    /// How far away a thing still shades a surface, in scene units. The default is 0.5.
    pub radius: f32,
    /// The power that the share of open sky is raised to. The default is 2.
    pub strength: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: 0.5, strength: 2.0 }
    }
}

impl AmbientOcclusion {
    setters! {
        /// Sets how far it reaches.
        radius: f32;
        /// Sets how dark it is.
        strength: f32;
    }
}

/// Blurs what is nearer or farther than a distance, as a lens does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct DepthOfField {
    /// The distance that is sharp.
    pub focus: f32,
    /// The radius of the blur of what is very far, as a share of the picture's height, up to 0.05. The default is 0.01.
    pub blur: f32,
}

impl DepthOfField {
    /// Sharp at a distance.
    pub const fn at(focus: f32) -> Self {
        Self { focus, blur: 0.01 }
    }

    setters! {
        /// Sets how strong the blur is.
        blur: f32;
    }
}

/// Bends the picture about its middle, as a lens does. Picking is not bent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Distortion {
    /// From -0.3 for a pincushion to 1 for a barrel. A pixel that is a share `r` of the way to a corner shows what is
    /// `1 + amount * r * r` times as far out. A barrel is then enlarged to fill the picture.
    pub amount: f32,
    /// The share by which red is drawn smaller and blue larger, up to 0.1.
    pub fringe: f32,
}

impl Distortion {
    /// With no fringe.
    pub const fn new(amount: f32) -> Self {
        Self { amount, fringe: 0.0 }
    }

    setters! {
        /// Sets how far the colours part.
        fringe: f32;
    }
}

/// An effect of the application's own, from [`ShaderGraph::screen`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct ScreenEffect {
    graph: ShaderGraph,
    uniforms: Uniforms,
}

impl ScreenEffect {
    /// With all its uniforms at zero.
    pub const fn new(graph: ShaderGraph) -> Self {
        Self { graph, uniforms: Uniforms::NONE }
    }

    /// Sets a value that its graph reads.
    pub fn uniform<T: Lanes>(mut self, uniform: Uniform<T>, value: T) -> Self {
        self.set_uniform(uniform, value);
        self
    }

    /// The same, in place.
    pub fn set_uniform<T: Lanes>(&mut self, uniform: Uniform<T>, value: T) {
        self.uniforms.set(uniform, value);
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&ShaderGraph, &Uniforms) {
        (&self.graph, &self.uniforms)
    }
}

/// A component, beside a [`Camera`](crate::Camera), with what is done to its picture. They apply in the order of the
/// fields, to all but what is in the space of the screen.
///
/// With it the scene is drawn in a high range, blended as light, and tone-mapped as a whole, unlit and 2D content too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Effects {
    /// The layers that they apply to. The default is all. What is on none of them is drawn afterwards as it is, and is still hidden by
    /// what is opaque and nearer.
    #[serde(default = "all_layers")]
    pub layers: Layers,
    /// How far, in scene units, each light's ray is followed through the picture for what blocks it. This gives the small shadows that
    /// a shadow map misses.
    #[serde(default)]
    pub contact_shadows: Option<f32>,
    /// Shading in creases.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// Whether blended meshes are mixed by weights and not in order. It is never far wrong, where sorting is either
    /// right or plainly wrong, so it suits meshes that cross or hold each other.
    pub weighted_transparency: bool,
    /// How many seconds the shutter is open, up to a tenth. What is opaque is smeared along the way that its node and the
    /// camera's moved in the latest step.
    pub motion_blur: Option<f32>,
    /// A lens's blur.
    pub depth_of_field: Option<DepthOfField>,
    /// A lens's bending.
    #[serde(default)]
    pub distortion: Option<Distortion>,
    /// A glow.
    pub bloom: Option<Bloom>,
    /// Changes to colour. Tone mapping follows.
    pub grading: Option<Grading>,
    /// Whether edges are found and smoothed, which also reaches those of cut-outs and highlights.
    pub fxaa: bool,
    /// The application's own.
    pub custom: Vec<ScreenEffect>,
}

const fn all_layers() -> Layers {
    Layers::ALL
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            layers: Layers::ALL,
            contact_shadows: None,
            ambient_occlusion: None,
            weighted_transparency: false,
            motion_blur: None,
            depth_of_field: None,
            distortion: None,
            bloom: None,
            grading: None,
            fxaa: false,
            custom: Vec::new(),
        }
    }
}

impl Effects {
    /// The most effects of the application's own that it may have.
    pub const CUSTOM_LIMIT: usize = 16;

    setters! {
        /// Sets the layers that they apply to.
        layers: Layers;
        /// Adds shadows of up to this length, from what the picture shows.
        contact_shadows: f32 => Some;
        /// Shades creases.
        ambient_occlusion: AmbientOcclusion => Some;
        /// Sets whether blended meshes are mixed by weights.
        weighted_transparency: bool;
        /// Smears what moves, over this many seconds.
        motion_blur: f32 => Some;
        /// Blurs what is out of focus.
        depth_of_field: DepthOfField => Some;
        /// Bends the picture.
        distortion: Distortion => Some;
        /// Has bright things glow.
        bloom: Bloom => Some;
        /// Changes colours.
        grading: Grading => Some;
        /// Sets whether edges are found and smoothed.
        fxaa: bool;
    }

    /// Adds an effect of the application's own, after the others.
    pub fn then(mut self, effect: ScreenEffect) -> Self {
        self.custom.push(effect);
        self
    }

    /// Whether its picture can change in a step in which nothing else does.
    #[doc(hidden)]
    pub fn is_animated(&self) -> bool {
        self.motion_blur.is_some() || self.custom.iter().any(|effect| effect.graph.reads_time())
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let (bloom, grading) = (self.bloom.unwrap_or_default(), self.grading.unwrap_or_default());
        let (occlusion, lens) =
            (self.ambient_occlusion.unwrap_or_default(), self.depth_of_field.unwrap_or(DepthOfField::at(1.0)));
        let distortion = self.distortion.unwrap_or_default();
        require!(
            (-0.3..=1.0).contains(&distortion.amount),
            "the distortion, {}, is not between -0.3 and 1",
            distortion.amount
        );
        for (name, value, most) in [
            ("bloom's strength", bloom.strength, 100.0),
            ("bloom's threshold", bloom.threshold, 60_000.0),
            ("bloom's spread", bloom.spread, 1.0),
            ("contrast", grading.contrast, 10.0),
            ("saturation", grading.saturation, 10.0),
            ("vignette", grading.vignette, 1.0),
            ("ambient occlusion's radius", occlusion.radius, 1e9),
            ("ambient occlusion's strength", occlusion.strength, 100.0),
            ("distance in focus", lens.focus, 1e9),
            ("depth of field's blur", lens.blur, 0.05),
            ("shutter's time", self.motion_blur.unwrap_or(0.0), 0.1),
            ("contact shadows' length", self.contact_shadows.unwrap_or(0.0), 1e9),
            ("distortion's fringe", distortion.fringe, 0.1),
        ] {
            require!((0.0..=most).contains(&value), "the {name}, {value}, is not between 0 and {most}");
        }
        require!(grading.gain.is_valid() && grading.lift.is_valid(), "a grading colour is negative or not finite");
        require!(self.custom.len() <= Self::CUSTOM_LIMIT, "there are over {} custom effects", Self::CUSTOM_LIMIT);
        self.custom.iter().try_for_each(|ScreenEffect { graph, uniforms }| {
            require!(graph.kind() == GraphKind::Screen, "a screen effect needs a graph from `ShaderGraph::screen`");
            require!(
                graph.flat_textures().all(|texture| texture.feed().is_none()),
                "a screen effect cannot sample a camera's picture"
            );
            uniforms.check()
        })
    }
}
