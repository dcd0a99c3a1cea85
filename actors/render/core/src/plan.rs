//! A frame's passes, in order, with the textures that each draws to and reads.

use fourfold_core::{Layers, Result, Size};
use fourfold_scene3d::{Blending, Effects};
use fourfold_texture::Texture;

use crate::camera_views::{CameraView, ShownFeed, trace};
use crate::graph::{Graph, Target};
use crate::{FEATURE_LIMIT, PassId, PassInput, RenderGraph, Transient, Use};

/// How many times a bloom halves the picture.
const BLOOM_LEVELS: usize = 6;
/// The side of the squares that motion blur finds the fastest motion in. `filters.wgsl` has the same.
const MOTION_TILE: u32 = 32;

/// What the scene asks of every camera view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SceneNeeds {
    /// The side of the shadow atlas, if there is one.
    pub atlas: Option<u32>,
    pub blending: Blending,
    pub stencil: bool,
    /// Whether any material lets light through.
    pub transmission: bool,
    /// A bit for each render feature that draws to a texture of its own.
    pub offscreen: u32,
}

/// The passes that a camera's effects need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chain {
    pub(crate) layers: Layers,
    contact: bool,
    distortion: bool,
    occlusion: bool,
    weighted: bool,
    motion: bool,
    lens: bool,
    bloom: bool,
    fxaa: bool,
    custom: usize,
    /// A bit for each of those that reads distances.
    distances: u32,
}

impl Chain {
    pub(crate) fn of(effects: &Effects) -> Self {
        let reading = effects.custom.iter().zip(0..).filter(|(effect, _)| effect.parts().0.reads_distance());
        Self {
            layers: effects.layers,
            contact: effects.contact_shadows.is_some_and(|length| length > 0.0),
            distortion: effects.distortion.is_some(),
            occlusion: effects.ambient_occlusion.is_some(),
            weighted: effects.weighted_transparency,
            motion: effects.motion_blur.is_some(),
            lens: effects.depth_of_field.is_some(),
            bloom: effects.bloom.is_some(),
            fxaa: effects.fxaa,
            custom: effects.custom.len(),
            distances: reading.map(|(_, index)| 1 << index).sum(),
        }
    }
}

/// Which tiers a forward pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    All,
    /// Those under the screen's, in a high range. Its first source is the ambient occlusion, and its prepass is for contact shadows.
    Scene,
    /// The screen's, and what the effects leave alone, over its first source.
    Screen,
    /// What is seen through the materials that let light through, in a high range. It is the second source of the passes that draw those.
    Refracted,
}

/// A pass that works out each pixel from its sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Occlusion,
    OcclusionBlur,
    /// Puts the weighted sums over the scene.
    ResolveWeighted,
    MotionTiles,
    MotionBlur,
    Lens,
    Distortion,
    BloomThreshold,
    BloomDown,
    BloomUp,
    /// Adds the bloom, grades and maps tones.
    ToneMap,
    Fxaa,
    Custom(usize),
    /// Makes light of a picture that was blended as sRGB numbers.
    Decode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Shadow,
    /// The distance, motion, normal and node of what is opaque.
    Prepass,
    /// The same, of every mesh.
    Ids,
    /// What a render feature draws to its own texture.
    Offscreen(usize),
    Forward(Span),
    /// Sums what is blended, by weights.
    Weighted,
    Filter(Filter),
    /// A pass of the application's graph, by its number and its name.
    Own(usize, &'static str),
}

impl Work {
    pub fn name(self) -> &'static str {
        match self {
            Self::Own(_, name) => name,
            Self::Shadow => "shadows",
            Self::Prepass | Self::Ids => "prepass",
            Self::Offscreen(_) => "render feature",
            Self::Forward(Span::All | Span::Scene) => "scene",
            Self::Forward(Span::Screen) => "screen",
            Self::Forward(Span::Refracted) => "transmission",
            Self::Weighted | Self::Filter(Filter::ResolveWeighted) => "weighted transparency",
            Self::Filter(Filter::Occlusion | Filter::OcclusionBlur) => "ambient occlusion",
            Self::Filter(Filter::MotionTiles | Filter::MotionBlur) => "motion blur",
            Self::Filter(Filter::Lens) => "depth of field",
            Self::Filter(Filter::Distortion) => "distortion",
            Self::Filter(Filter::BloomThreshold | Filter::BloomDown | Filter::BloomUp) => "bloom",
            Self::Filter(Filter::ToneMap) => "tone mapping",
            Self::Filter(Filter::Fxaa) => "fxaa",
            Self::Filter(Filter::Custom(_)) => "custom effect",
            Self::Filter(Filter::Decode) => "srgb decode",
        }
    }
}

/// What a back end does in one pass. The numbers are of the plan's textures.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass<T = usize> {
    pub camera_view: usize,
    pub work: Work,
    /// Whether it draws the camera view's own picture, in place of `colors`.
    pub is_last: bool,
    /// What that is drawn into, or `None` for the view's target.
    pub feed: Option<Texture>,
    pub colors: [Option<T>; 2],
    pub samples: Option<T>,
    pub depth: Option<T>,
    pub shadows: Option<T>,
    pub prepass: Option<T>,
    pub sources: [Option<T>; 3],
    /// The textures that render features have drawn to, each with its feature.
    pub offscreen: Vec<(usize, T)>,
}

impl<T> Pass<T> {
    /// With no textures.
    pub fn new(camera_view: usize, work: Work) -> Self {
        let (feed, colors, samples, depth, shadows, prepass, sources, offscreen) = Default::default();
        Self { camera_view, work, is_last: false, feed, colors, samples, depth, shadows, prepass, sources, offscreen }
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    pub passes: Vec<Pass>,
    pub textures: Vec<Transient>,
    pub finish: SceneNeeds,
}

/// Adds one camera view's passes to a graph.
struct Planner<'a> {
    graph: &'a mut Graph<Pass<Target>>,
    camera_view: usize,
    size: Size,
    /// Other camera views' pictures, which every pass reads first, so that a camera view's passes are together.
    feeds: Vec<Target>,
    /// The names of the view's render features, and the textures that some have drawn to or have reflections in.
    features: &'a [&'static str],
    offscreen: Vec<(usize, Target)>,
}

impl Planner<'_> {
    fn texture(&mut self, purpose: Use, size: Size) -> Option<Target> {
        Some(self.graph.target("transient texture", Some(Transient { purpose, size })))
    }

    fn blank(&self, work: Work) -> Pass<Target> {
        Pass::new(self.camera_view, work)
    }

    /// Returns the first texture that it draws to.
    fn add(&mut self, pass: Pass<Target>, picture: Option<Target>) -> Option<Target> {
        let reads = self.feeds.iter().chain([&pass.shadows, &pass.prepass].into_iter().chain(&pass.sources).flatten());
        let reads = reads.chain(pass.offscreen.iter().map(|(_, texture)| texture));
        let writes: Vec<_> = pass.colors.into_iter().chain([pass.samples, pass.depth, picture]).flatten().collect();
        let first = writes.first().copied();
        self.graph.pass(pass.work.name(), pass.clone(), reads.copied().collect(), writes);
        first
    }

    fn filter(
        &mut self,
        filter: Filter,
        size: Size,
        prepass: Option<Target>,
        sources: &[Option<Target>],
    ) -> Option<Target> {
        self.full_screen(Work::Filter(filter), size, prepass, sources)
    }

    /// What an input of the application's graph stands for. `made` has the passes that have been added.
    fn own(
        &mut self,
        graph: &RenderGraph,
        input: PassInput,
        [picture, prepass]: [Option<Target>; 2],
        made: &mut [Option<Target>],
    ) -> Option<Target> {
        let index = match input {
            PassInput::Picture => return picture,
            PassInput::Feature(name) => {
                return self.offscreen.iter().find(|it| self.features[it.0] == name).map(|it| it.1);
            }
            PassInput::Pass(PassId(index)) => index,
        };
        if made[index].is_none() {
            let pass = &graph.passes()[index];
            let sources: Vec<_> =
                pass.inputs.iter().map(|&input| self.own(graph, input, [picture, prepass], made)).collect();
            let size = Size::new(self.size.width.div_ceil(pass.shrink), self.size.height.div_ceil(pass.shrink));
            let prepass = prepass.filter(|_| pass.parts().0.checked.get().is_some_and(|(_, reads)| *reads));
            made[index] = match pass.enabled {
                true => self.full_screen(Work::Own(index, pass.name), size, prepass, &sources),
                false => sources.first().copied().flatten().or(picture),
            };
        }
        made[index]
    }

    fn through(
        &mut self,
        graph: Option<&RenderGraph>,
        picture: Option<Target>,
        prepass: Option<Target>,
    ) -> Option<Target> {
        let Some((graph, last)) = graph.and_then(|it| Some((it, it.passes().len().checked_sub(1)?))) else {
            return picture;
        };
        self.own(graph, PassId(last).into(), [picture, prepass], &mut vec![None; last + 1])
    }

    fn full_screen(
        &mut self,
        work: Work,
        size: Size,
        prepass: Option<Target>,
        sources: &[Option<Target>],
    ) -> Option<Target> {
        let (colors, sources) = ([self.texture(Use::Light, size), None], std::array::from_fn(|at| *sources.get(at)?));
        self.add(Pass { colors, prepass, sources, ..self.blank(work) }, None)
    }

    fn bloom(&mut self, light: Option<Target>) -> Option<Target> {
        let size = |level: usize| Size::new((self.size.width >> level).max(1), (self.size.height >> level).max(1));
        let sizes: [Size; BLOOM_LEVELS] = std::array::from_fn(|level| size(level + 1));
        let mut levels = vec![self.filter(Filter::BloomThreshold, sizes[0], None, &[light])];
        for &size in &sizes[1..] {
            levels.push(self.filter(Filter::BloomDown, size, None, &levels[levels.len() - 1..]));
        }
        let widest = levels.pop()?;
        (levels.into_iter().zip(sizes).rev())
            .fold(widest, |wider, (own, size)| self.filter(Filter::BloomUp, size, None, &[own, wider]))
    }

    /// The scene with its effects. The graph leaves out the prepass if nothing reads it.
    fn with_effects(
        &mut self,
        chain: Chain,
        own: Option<&RenderGraph>,
        [shadows, refracted]: [Option<Target>; 2],
        stencil: bool,
    ) -> Option<Target> {
        let size = self.size;
        let (colors, depth) = ([self.texture(Use::Prepass, size), None], self.texture(Use::PrepassDepth, size));
        let prepass = self.add(Pass { colors, depth, ..self.blank(Work::Prepass) }, None);
        let noisy = self.filter(Filter::Occlusion, size, prepass, &[]);
        let occlusion = self.filter(Filter::OcclusionBlur, size, prepass, &[noisy]).filter(|_| chain.occlusion);
        let [color, samples, depth] =
            [Use::Light, Use::LightSamples, Use::Depth { stencil }].map(|it| self.texture(it, size));
        let (colors, sources) = ([color, None], [occlusion, refracted, None]);
        let offscreen = self.offscreen.clone();
        let mut light = self.add(
            Pass {
                colors,
                samples,
                depth,
                shadows,
                prepass: prepass.filter(|_| chain.contact),
                sources,
                offscreen,
                ..self.blank(Work::Forward(Span::Scene))
            },
            None,
        );
        if chain.weighted {
            let colors = [Use::Light; 2].map(|purpose| self.texture(purpose, size));
            self.add(
                Pass { colors, shadows, prepass, sources: [None, refracted, None], ..self.blank(Work::Weighted) },
                None,
            );
            light = self.filter(Filter::ResolveWeighted, size, None, &[light, colors[0], colors[1]]);
        }
        if chain.motion {
            let coarse = Size::new(size.width.div_ceil(MOTION_TILE), size.height.div_ceil(MOTION_TILE));
            let tiles = self.filter(Filter::MotionTiles, coarse, prepass, &[]);
            light = self.filter(Filter::MotionBlur, size, prepass, &[light, tiles]);
        }
        if chain.lens {
            light = self.filter(Filter::Lens, size, prepass, &[light]);
        }
        if chain.distortion {
            light = self.filter(Filter::Distortion, size, None, &[light]);
        }
        light = self.through(own.filter(|graph| graph.is_early), light, prepass);
        let bloom = self.bloom(light).filter(|_| chain.bloom);
        light = self.filter(Filter::ToneMap, size, None, &[light, bloom]);
        if chain.fxaa {
            light = self.filter(Filter::Fxaa, size, None, &[light]);
        }
        light = (0..chain.custom).fold(light, |light, index| {
            self.filter(Filter::Custom(index), size, prepass.filter(|_| chain.distances >> index & 1 == 1), &[light])
        });
        self.through(own.filter(|graph| !graph.is_early), light, prepass)
    }

    fn add_refracted(&mut self, needs: SceneNeeds, shadows: Option<Target>) -> Option<Target> {
        let uses = needs.transmission.then_some([
            Use::LightLevels,
            Use::LightSamples,
            Use::Depth { stencil: needs.stencil },
        ])?;
        let ([color, samples, depth], offscreen) = (uses.map(|it| self.texture(it, self.size)), self.offscreen.clone());
        let work = Work::Forward(Span::Refracted);
        self.add(Pass { colors: [color, None], samples, depth, shadows, offscreen, ..self.blank(work) }, None)
    }

    /// The scene in a high range. It is multisampled only if it needs a stencil buffer, since all of those are.
    fn add_reflection(&mut self, needs @ SceneNeeds { stencil, .. }: SceneNeeds) -> Option<Target> {
        let (size, sources) = (self.size, [None, self.add_refracted(needs, None), None]);
        let (samples, depth) = match stencil {
            true => (self.texture(Use::LightSamples, size), self.texture(Use::Depth { stencil }, size)),
            false => (None, self.texture(Use::PrepassDepth, size)),
        };
        let colors = [self.texture(Use::Light, size), None];
        self.add(Pass { colors, samples, depth, sources, ..self.blank(Work::Forward(Span::Scene)) }, None)
    }

    fn add_camera_view(
        &mut self,
        camera_view: &CameraView,
        needs @ SceneNeeds { atlas, blending, stencil, offscreen, .. }: SceneNeeds,
        picture: Target,
    ) {
        let (size, feed) = (self.size, camera_view.feed.clone());
        let shadows = atlas.and_then(|side| {
            let depth = self.texture(Use::ShadowMap, Size::new(side, side));
            self.add(Pass { depth, ..self.blank(Work::Shadow) }, None)
        });
        let features = (0..FEATURE_LIMIT).filter(|feature| offscreen >> feature & 1 == 1);
        for feature in features {
            let drawn = self.full_screen(Work::Offscreen(feature), size, None, &[]);
            self.offscreen.extend(drawn.map(|texture| (feature, texture)));
        }
        let (refracted, offscreen) = (self.add_refracted(needs, shadows), self.offscreen.clone());
        let under = camera_view
            .chain
            .and_then(|chain| self.with_effects(chain, camera_view.graph.as_deref(), [shadows, refracted], stencil));
        let [samples, depth] = [Use::Samples(blending), Use::Depth { stencil }]
            .map(|it| if camera_view.skips_msaa { None } else { self.texture(it, size) });
        let work = Work::Forward(if under.is_some() { Span::Screen } else { Span::All });
        let mut last =
            Pass { samples, depth, shadows, sources: [under, refracted, None], offscreen, ..self.blank(work) };
        if blending == Blending::Srgb {
            let colors = [self.texture(Use::Encoded, size), None];
            let encoded = self.add(Pass { colors, ..last }, None);
            last = Pass { sources: [encoded, None, None], ..self.blank(Work::Filter(Filter::Decode)) };
        }
        self.add(Pass { is_last: true, feed, ..last }, Some(picture));
    }
}

impl Plan {
    pub fn camera_view_count(&self) -> usize {
        self.passes.iter().map(|pass| pass.camera_view + 1).max().unwrap_or(0)
    }

    /// There is a camera view for each feed, and then the view's own. Where cameras see each other's pictures, the one that is
    /// drawn first goes without.
    pub(crate) fn new(
        camera_views: &mut [CameraView],
        feeds: &[ShownFeed],
        features: &[&'static str],
        finish: SceneNeeds,
    ) -> Result<Self> {
        let (mut graph, own) = (Graph::new(), camera_views.len() - 1);
        let pictures: Vec<Target> = camera_views.iter().map(|_| graph.target("picture", None)).collect();
        let mut reads = vec![None; camera_views.len()];
        trace(own, camera_views, feeds, &mut reads, &mut vec![false; camera_views.len()]);
        let mut reflections = Vec::new();
        for (index, camera_view) in camera_views.iter().enumerate() {
            let (size, feeds, offscreen) = (camera_view.extent.size, Vec::new(), Vec::new());
            let mut planner = Planner { graph: &mut graph, camera_view: index, size, feeds, features, offscreen };
            reflections.extend(camera_view.reflection.and_then(|it| Some((it, planner.add_reflection(finish)?))));
        }
        let cameras = camera_views.iter_mut().zip(reads).enumerate().filter(|(_, (it, _))| it.reflection.is_none());
        for (index, (camera_view, reads)) in cameras {
            let reads: Vec<usize> = reads.unwrap_or_default();
            let unread = feeds.iter().enumerate().filter(|(feed, _)| !reads.contains(feed));
            camera_view.withheld = unread.map(|(_, (feed, _))| feed.id()).collect();
            let shown = reflections.iter().filter(|(it, _)| it.viewer.unwrap_or(own) == index);
            let offscreen: Vec<_> = shown.map(|&(it, texture)| (it.feature, texture)).collect();
            let feeds = reads.into_iter().map(|feed| pictures[feed]).chain(offscreen.iter().map(|it| it.1)).collect();
            Planner {
                graph: &mut graph,
                camera_view: index,
                size: camera_view.extent.size,
                feeds,
                features,
                offscreen,
            }
            .add_camera_view(camera_view, finish, pictures[index]);
        }
        let schedule = graph.compile(pictures[own])?;
        let number = |target: Option<Target>| target.map(|target| schedule.texture_of(target));
        let passes = schedule.passes.iter().map(|pass| Pass {
            camera_view: pass.camera_view,
            work: pass.work,
            is_last: pass.is_last,
            feed: pass.feed.clone(),
            colors: pass.colors.map(number),
            samples: number(pass.samples),
            depth: number(pass.depth),
            shadows: number(pass.shadows),
            prepass: number(pass.prepass),
            sources: pass.sources.map(number),
            offscreen: pass.offscreen.iter().map(|&(feature, target)| (feature, schedule.texture_of(target))).collect(),
        });
        Ok(Self { passes: passes.collect(), textures: schedule.textures.clone(), finish })
    }
}
