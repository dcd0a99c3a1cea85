//! What each kind of pass draws, and in what order.

use fourfold_protocol::DebugTint;
use fourfold_render::{Draw, Filter, Layered, Pass, Phase, Picture, Span, TierDraws, Work};
use fourfold_scene2d::Tier;
use fourfold_scene3d::{BlendMode, EnvironmentLight};

use crate::draws::Draws;
use crate::pipelines::{FullScreen, LightingFeatures, Purpose};
use crate::uniforms::{Globals, Settings};

impl LightingFeatures {
    pub(crate) fn of(picture: &Picture<'_>, pass: &Pass) -> Self {
        let in_high_range = matches!(pass.work, Work::Forward(Span::Scene | Span::Refracted) | Work::Weighted);
        Self {
            tone: (!in_high_range).then(|| picture.view.map(|view| view.camera.tone_mapping).unwrap_or_default()),
            fog: picture.environment.fog.is_some() && picture.view.is_some(),
            panorama: matches!(picture.environment.surroundings, EnvironmentLight::Panorama(_)),
            shadowed: pass.shadows.is_some(),
            local_lights: !picture.lighting.local().is_empty(),
            rectangles: picture.lighting.has_rectangles(),
            occluded: pass.work == Work::Forward(Span::Scene) && pass.sources[0].is_some(),
            contact: pass.work == Work::Forward(Span::Scene) && pass.prepass.is_some(),
        }
    }
}

impl<'a> Draws<'a> {
    pub(crate) fn perform(&mut self) {
        let (picture, pass) = (self.picture, self.plan);
        self.bind_scene(Globals::offset(Tier::World));
        match pass.work {
            Work::Shadow => self.shadows(),
            Work::Prepass => self.prepass(false),
            Work::Ids => self.prepass(true),
            Work::Offscreen(feature) => {
                self.draw_feature(feature, Phase::Offscreen, Globals::offset(Tier::World), None)
            }
            Work::Forward(span) => self.forward(span, pass),
            Work::Weighted => {
                let weighed = picture.tiers[Tier::World as usize].blended().filter(|draw| is_weighted(picture, draw));
                weighed.for_each(|draw| self.meshes(draw, Purpose::Weighted, false));
            }
            Work::Filter(Filter::Custom(index)) => {
                let Some(graph) = picture.effects.map(|effects| effects.custom[index].parts().0) else { return };
                self.pass.set_bind_group(1, self.view_assets.effect(graph), &[]);
                self.pass.set_bind_group(2, self.inputs.group(pass), &[Settings::custom_offset(index)]);
                self.full_screen(FullScreen::Filter(Filter::Custom(0)), Some(graph));
            }
            Work::Own(index, _) => {
                let (Some(graph), Some(effects)) = (picture.graph, picture.effects) else { return };
                self.pass.set_bind_group(
                    2,
                    self.inputs.group(pass),
                    &[Settings::custom_offset(effects.custom.len() + index)],
                );
                self.own(graph.passes()[index].parts().0);
            }
            Work::Filter(filter) => self.full_screen(FullScreen::Filter(filter), None),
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
                self.bind_globals(Globals::tile_offset(index));
                draws.iter().for_each(|draw| self.meshes(draw, Purpose::Shadow, true));
                self.draw_features(Phase::Shadow, Globals::tile_offset(index));
            }
        }
    }

    /// Of the scene's opaque meshes, or of `all` meshes.
    fn prepass(&mut self, all: bool) {
        let mut has_depth = false;
        for (tier, draws) in self.tiers().filter(|(tier, _)| all || *tier != Tier::Overlay) {
            let mut draws = draws
                .opaque
                .iter()
                .filter(|draw| all || !draw.is_late)
                .chain(draws.blended().filter(|_| all))
                .peekable();
            self.bind_globals(Globals::offset(tier));
            let has_features = tier == Tier::World && self.features_in(Phase::Prepass).next().is_some();
            if (has_features || draws.peek().is_some()) && std::mem::replace(&mut has_depth, true) {
                self.full_screen(FullScreen::ClearDepth, None);
            }
            draws.for_each(|draw| self.meshes(draw, Purpose::Prepass, true));
            if has_features {
                self.draw_features(Phase::Prepass, Globals::offset(tier));
            }
        }
    }

    fn background(&mut self) {
        let shows_surroundings = self.picture.environment.backdrop.is_some() && self.picture.view.is_some();
        self.full_screen(if shows_surroundings { FullScreen::Backdrop } else { FullScreen::Background }, None);
    }

    fn forward(&mut self, span: Span, pass: &Pass) {
        let (picture, mut has_background, mut has_depth) =
            (self.picture, span == Span::Screen || self.is_background_cleared, false);
        if span == Span::Screen {
            self.full_screen(FullScreen::Under, None);
            self.tiers().for_each(|(tier, draws)| self.after_effects(tier, draws, &mut has_depth));
        }
        let spanned = |tier| match span {
            Span::All => true,
            Span::Refracted => tier <= Tier::World,
            _ => (span == Span::Screen) == (tier == Tier::Overlay),
        };
        for (tier, draws) in self.tiers().filter(|(tier, _)| spanned(*tier)) {
            if tier == Tier::Overlay {
                self.bind_globals(Globals::offset(Tier::World));
                self.draw_features(Phase::Overlay, Globals::offset(Tier::World));
                self.debug_lines(Tier::World, 0..picture.debug_lines.in_scene);
            }
            let has_features = tier == Tier::World
                && self.features_in(Phase::Opaque).chain(self.features_in(Phase::Transparent)).next().is_some();
            if has_features
                || !(draws.opaque.is_empty() && draws.layered.is_empty() && (has_background || tier < Tier::World))
            {
                self.tier(tier, draws, has_features, [&mut has_background, &mut has_depth]);
            }
        }
        if matches!(span, Span::All | Span::Screen) {
            self.debug_lines(Tier::Overlay, picture.debug_lines.in_scene..picture.debug_lines.ends.len());
            if picture.overlays.shadow_atlas && pass.shadows.is_some() {
                self.bind_globals(Globals::offset(Tier::World));
                self.full_screen(FullScreen::Atlas, None);
            }
            self.atlases();
        }
    }

    /// Draws the depth of those of a tier's opaque meshes that the effects apply to.
    fn depth(&mut self, draws: &TierDraws) {
        let picture = self.picture;
        let solid = draws.opaque.iter().filter(|draw| !draw.is_late && picture.key(draw).pipeline_state.writes_depth);
        solid.for_each(|draw| self.meshes(draw, Purpose::Depth, true));
    }

    /// What is on none of the effects' layers, behind what is opaque in its own tier and in those over it.
    fn after_effects(&mut self, tier: Tier, draws: &TierDraws, has_depth: &mut bool) {
        if !(draws.opaque.iter().any(|draw| draw.is_late) || draws.layered.iter().any(Layered::is_late)) {
            return;
        }
        self.bind_globals(Globals::offset(tier));
        if std::mem::replace(has_depth, true) {
            self.full_screen(FullScreen::ClearDepth, None);
        }
        self.set_least_depth(1.0);
        self.tiers()
            .filter(|(other, _)| *other > tier && *other != Tier::Overlay)
            .for_each(|(_, draws)| self.depth(draws));
        self.set_least_depth(0.0);
        self.depth(draws);
        draws.opaque.iter().filter(|draw| draw.is_late).for_each(|draw| self.meshes(draw, self.shading(), true));
        self.layered(tier, draws.layered.iter().filter(|draw| draw.is_late()), true);
    }

    fn shading(&self) -> Purpose {
        match self.picture.overlays.tint {
            DebugTint::None => Purpose::Shade,
            tint => Purpose::Tint(tint),
        }
    }

    fn layered<'d>(&mut self, tier: Tier, draws: impl Iterator<Item = &'d Layered>, tested: bool) {
        for draw in draws {
            match draw {
                Layered::Meshes(draw)
                    if is_weighted(self.picture, draw) && self.plan.work != Work::Forward(Span::Refracted) => {}
                Layered::Meshes(draw) => {
                    self.bind_globals(Globals::offset(tier));
                    self.meshes(draw, self.shading(), tested);
                }
                Layered::Primitives(draw) => self.primitives(tier, draw, tested),
            }
        }
    }

    fn tier(&mut self, tier: Tier, draws: &TierDraws, has_features: bool, [has_background, has_depth]: [&mut bool; 2]) {
        let (picture, globals) = (self.picture, Globals::offset(tier));
        let purpose = self.shading();
        // A tier that writes no depth has nothing to be hidden by, so it skips the test and needs no wipe.
        let tested =
            has_features || !draws.opaque.is_empty() || draws.layered.iter().any(|draw| writes_depth(picture, draw));
        self.bind_globals(globals);
        if tested && std::mem::replace(has_depth, true) {
            self.full_screen(FullScreen::ClearDepth, None);
        }

        // The background comes after what is opaque if that hides it, so that it shades only what is left.
        let hides = |draw: &Draw| {
            picture.key(draw).pipeline_state.writes_color && picture.key(draw).pipeline_state.writes_depth
        };
        let early = if *has_background || (purpose == Purpose::Shade && draws.opaque.iter().all(hides)) {
            draws.opaque.len()
        } else {
            0
        };
        // The background would not be drawn behind depth that is there before it.
        if draws.has_depth_prepass && purpose == Purpose::Shade && early > 0 {
            self.depth(draws);
        }
        draws.opaque[..early].iter().filter(|draw| !draw.is_late).for_each(|draw| self.meshes(draw, purpose, tested));
        if !std::mem::replace(has_background, true) {
            self.background();
        }
        draws.opaque[early..].iter().filter(|draw| !draw.is_late).for_each(|draw| self.meshes(draw, purpose, tested));
        if has_features {
            self.draw_features(Phase::Opaque, globals);
        }
        self.layered(tier, draws.layered.iter().filter(|draw| !draw.is_late()), tested);
        if has_features {
            self.draw_features(Phase::Transparent, globals);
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
fn is_weighted(picture: &Picture<'_>, draw: &Draw) -> bool {
    let (key, wanted) = (picture.key(draw), picture.effects.is_some_and(|effects| effects.weighted_transparency));
    let is_plain = key.pipeline_state.blend_mode == BlendMode::Normal && key.pipeline_state.stencil.is_none();
    let is_shaded = key.pipeline_state.writes_color && picture.overlays.tint == DebugTint::None;
    wanted && !draw.is_late && key.tier == Tier::World && key.pipeline_state.tested && is_plain && is_shaded
}
