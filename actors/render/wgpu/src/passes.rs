//! What each kind of pass draws, and in what order.

use fourfold_protocol::DebugTint;
use fourfold_render::{Draw, Filter, Layered, Pass, Picture, Span, TierDraws, Work};
use fourfold_scene2d::Tier;
use fourfold_scene3d::{BlendMode, EnvironmentLight};

use crate::draws::Draws;
use crate::pipelines::{Cover, LightingFeatures, Purpose};
use crate::uniforms::{Globals, Settings};

impl LightingFeatures {
    pub(crate) fn of(picture: &Picture<'_>, pass: &Pass) -> Self {
        let in_high_range = matches!(pass.work, Work::Forward(Span::Scene) | Work::Weigh);
        Self {
            tone: (!in_high_range).then(|| picture.view.map(|view| view.camera.tone_mapping).unwrap_or_default()),
            panorama: matches!(picture.environment.surroundings, EnvironmentLight::Panorama(_)),
            shadowed: pass.shadows.is_some(),
            local_lamps: !picture.lighting.local().is_empty(),
            rectangles: picture.lighting.has_rectangles(),
            occluded: pass.work == Work::Forward(Span::Scene) && pass.sources[0].is_some(),
        }
    }
}

impl<'a> Draws<'a> {
    pub(crate) fn perform(&mut self, pass: &Pass) {
        let picture = self.picture;
        self.look(Globals::offset(Tier::World));
        self.pass.set_bind_group(2, self.inputs, &[0]);
        match pass.work {
            Work::Shadow => self.shadows(),
            Work::Prepass => self.prepass(false),
            Work::Ids => self.prepass(true),
            Work::Mask => {
                for (tier, draws) in self.tiers() {
                    self.look(Globals::offset(tier));
                    let highlighted =
                        draws.opaque.iter().chain(draws.blended()).filter(|draw| picture.is_highlighted(draw));
                    highlighted.for_each(|draw| self.meshes(draw, Purpose::Mask, false));
                }
            }
            Work::Forward(span) => self.forward(span, pass),
            Work::Weigh => {
                let weighed = picture.tiers[Tier::World as usize].blended().filter(|draw| is_weighed(picture, draw));
                weighed.for_each(|draw| self.meshes(draw, Purpose::Weigh, false));
            }
            Work::Filter(Filter::Custom(index)) => {
                let Some(graph) = picture.effects.map(|effects| effects.custom[index].parts().0) else { return };
                self.pass.set_bind_group(1, self.assets.effect(graph), &[]);
                self.pass.set_bind_group(2, self.inputs, &[Settings::custom_offset(index)]);
                self.cover(Cover::Filter(Filter::Custom(0)), Some(graph));
            }
            Work::Own(index, _) => {
                let (Some(graph), Some(effects)) = (picture.graph, picture.effects) else { return };
                self.pass.set_bind_group(2, self.inputs, &[Settings::custom_offset(effects.custom.len() + index)]);
                self.own(graph.passes()[index].parts().0);
            }
            Work::Filter(filter) => self.cover(Cover::Filter(filter), None),
        }
        match pass.work {
            Work::Shadow => self.prepare_meshes(Purpose::Shadow),
            Work::Prepass => self.prepare_meshes(Purpose::Prepass),
            Work::Forward(Span::All | Span::Scene) => self.prepare_meshes(Purpose::Shade),
            _ => {}
        }
    }

    fn tiers(&self) -> impl Iterator<Item = (Tier, &'a TierDraws)> + use<'a> {
        Tier::ALL.into_iter().zip(self.picture.tiers)
    }

    fn shadows(&mut self) {
        for (index, (tile, draws)) in self.picture.lighting.tiles.iter().zip(self.picture.shadow_casters).enumerate() {
            let ([x, y], [width, height]) = (tile.share.corner.to_array(), tile.share.size.to_array());
            if width.min(height) > 0 {
                self.pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
                self.pass.set_scissor_rect(x, y, width, height);
                self.look(Globals::tile_offset(index));
                draws.iter().for_each(|draw| self.meshes(draw, Purpose::Shadow, true));
            }
        }
    }

    /// Of the scene's opaque meshes, or of `all` meshes.
    fn prepass(&mut self, all: bool) {
        let mut has_depth = false;
        for (tier, draws) in self.tiers().filter(|(tier, _)| all || *tier != Tier::Overlay) {
            let mut draws = draws.opaque.iter().chain(draws.blended().filter(|_| all)).peekable();
            self.look(Globals::offset(tier));
            if draws.peek().is_some() && std::mem::replace(&mut has_depth, true) {
                self.cover(Cover::Wipe, None);
            }
            draws.for_each(|draw| self.meshes(draw, Purpose::Prepass, true));
        }
    }

    fn background(&mut self) {
        let shows_surroundings = self.picture.environment.backdrop.is_some() && self.picture.view.is_some();
        self.cover(if shows_surroundings { Cover::Backdrop } else { Cover::Background }, None);
    }

    fn forward(&mut self, span: Span, pass: &Pass) {
        let (picture, mut has_background, mut has_depth) = (self.picture, span == Span::Screen, false);
        if span == Span::Screen {
            self.cover(Cover::Under, None);
        }
        let spanned = |tier| span == Span::All || (span == Span::Screen) == (tier == Tier::Overlay);
        for (tier, draws) in self.tiers().filter(|(tier, _)| spanned(*tier)) {
            if tier == Tier::Overlay {
                self.look(Globals::offset(Tier::World));
                pass.sources[1].into_iter().for_each(|_| self.cover(Cover::Outline, None));
                self.debug_lines(Tier::World, 0..picture.debug_lines.in_scene);
            }
            if !(draws.opaque.is_empty() && draws.layered.is_empty() && (has_background || tier < Tier::World)) {
                self.tier(tier, draws, [&mut has_background, &mut has_depth]);
            }
        }
        if span != Span::Scene {
            self.debug_lines(Tier::Overlay, picture.debug_lines.in_scene..picture.debug_lines.ends.len());
            if picture.overlays.shadow_atlas && pass.shadows.is_some() {
                self.look(Globals::offset(Tier::World));
                self.cover(Cover::Atlas, None);
            }
        }
    }

    fn tier(&mut self, tier: Tier, draws: &TierDraws, [has_background, has_depth]: [&mut bool; 2]) {
        let (picture, globals) = (self.picture, Globals::offset(tier));
        let tint = picture.overlays.tint;
        let purpose = if tint == DebugTint::None { Purpose::Shade } else { Purpose::Tint(tint) };
        // A tier that writes no depth has nothing to be hidden by, so it skips the test and needs no wipe.
        let tested = !draws.opaque.is_empty() || draws.layered.iter().any(|draw| writes_depth(picture, draw));
        self.look(globals);
        if tested && std::mem::replace(has_depth, true) {
            self.cover(Cover::Wipe, None);
        }
        // The background comes after what is opaque if that hides it, so that it shades only what is left.
        let hides = |draw: &Draw| {
            picture.key(draw).pipeline_state.writes_color && picture.key(draw).pipeline_state.writes_depth
        };
        let early = if *has_background || (tint == DebugTint::None && draws.opaque.iter().all(hides)) {
            draws.opaque.len()
        } else {
            0
        };
        draws.opaque[..early].iter().for_each(|draw| self.meshes(draw, purpose, tested));
        if !std::mem::replace(has_background, true) {
            self.background();
        }
        draws.opaque[early..].iter().for_each(|draw| self.meshes(draw, purpose, tested));
        for draw in &draws.layered {
            match draw {
                Layered::Meshes(draw) if is_weighed(picture, draw) => {}
                Layered::Meshes(draw) => {
                    self.look(globals);
                    self.meshes(draw, purpose, tested);
                }
                Layered::Primitives(draw) => self.primitives(tier, draw, tested),
            }
        }
    }
}

fn writes_depth(picture: &Picture<'_>, draw: &Layered) -> bool {
    match draw {
        Layered::Meshes(draw) => {
            picture.key(draw).pipeline_state.writes_depth || picture.overlays.tint != DebugTint::None
        }
        Layered::Primitives(draw) => draw.style.solid,
    }
}

/// Whether a blended draw is left to the pass that sums by weights.
fn is_weighed(picture: &Picture<'_>, draw: &Draw) -> bool {
    let (key, wanted) = (picture.key(draw), picture.effects.is_some_and(|effects| effects.weighted_transparency));
    let is_plain = key.pipeline_state.blend_mode == BlendMode::Normal && key.pipeline_state.stencil.is_none();
    let is_shaded = key.pipeline_state.writes_color && picture.overlays.tint == DebugTint::None;
    wanted && key.tier == Tier::World && key.pipeline_state.tested && is_plain && is_shaded
}
