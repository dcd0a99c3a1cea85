//! What only some pieces give their shaders: a highlight, a section and a graph's uniforms. The first two pass from a node
//! to those below it.

use std::ops::Range;

use fourfold_core::Color;
use fourfold_protocol::Fittings;
use fourfold_scene3d::shader::Uniforms;
use fourfold_scene3d::{Material, Section, SectionCap};
use glam::{Mat4, Vec4};
use rustc_hash::FxHashMap;

use crate::arena::Arena;
use crate::{Mirror, Stale};

/// What a node has from itself or its ancestors.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct InheritedStyle {
    pub(super) highlight: Option<Color>,
    /// Where the section is among the words, and whether it has caps.
    pub(super) section: Option<(u32, bool)>,
}

/// A piece's run is its highlight and its section's place, and then any uniforms. A section's is its count of planes and
/// whether it is a wedge, its cap's colour, and its planes in the picture's space. The first word is zeros, for a piece with
/// none. `scene.wgsl` and `section.wgsl` read them.
pub(crate) struct Extras {
    words: Arena<[u32; 4]>,
    by_look: FxHashMap<u32, Range<u32>>,
    sections: FxHashMap<u32, (Section, Range<u32>)>,
    /// By slot, those that are not empty.
    inherited_styles: FxHashMap<u32, InheritedStyle>,
}

impl Default for Extras {
    fn default() -> Self {
        let (mut words, by_look, sections, inherited_styles): (Arena<_>, _, _, _) = Default::default();
        words.take(1);
        Self { words, by_look, sections, inherited_styles }
    }
}

impl Extras {
    pub(crate) fn words(&self) -> &[[u32; 4]] {
        &self.words.items
    }

    /// Parents come before their children.
    #[inline]
    pub(crate) fn inherit(&mut self, slot: u32, parent: Option<u32>, own: Option<&Fittings>) -> InheritedStyle {
        if own.is_none() && self.inherited_styles.is_empty() {
            return InheritedStyle::default();
        }
        let mut inherited = parent.and_then(|parent| self.inherited_styles.get(&parent)).copied().unwrap_or_default();
        inherited.highlight = own.and_then(|own| Some(own.highlight?.color)).or(inherited.highlight);
        self.sections.remove(&slot).into_iter().for_each(|(_, run)| self.words.give_back(run));
        if let Some(section) = own.and_then(|own| own.section.as_ref()) {
            inherited.section = (!section.planes.is_empty()).then(|| {
                let run = self.words.take(2 + Section::PLANE_LIMIT);
                self.sections.insert(slot, (section.clone(), run.clone()));
                (run.start, section.cap != SectionCap::None)
            });
        }
        _ = if inherited == InheritedStyle::default() {
            self.inherited_styles.remove(&slot)
        } else {
            self.inherited_styles.insert(slot, inherited)
        };
        inherited
    }

    #[inline]
    pub(super) fn release(&mut self, look: u32) {
        if !self.by_look.is_empty() {
            self.by_look.remove(&look).into_iter().for_each(|run| self.words.give_back(run));
        }
    }

    /// Returns where a piece's run is.
    #[inline]
    pub(super) fn store(
        &mut self,
        look: u32,
        inherited: InheritedStyle,
        material: &Material,
        stale: &mut Stale,
    ) -> u32 {
        self.release(look);
        let uniforms = if material.shader_graph().is_some() { Uniforms::LIMIT } else { 0 };
        if uniforms == 0 && inherited == InheritedStyle::default() {
            return 0;
        }
        let (run, values) = (self.words.take(1 + uniforms), material.uniforms().values());
        let highlight = inherited.highlight.map_or(0, |color| u32::from_le_bytes(color.to_srgb_bytes()));
        let words = &mut self.words.items[run.start as usize..run.end as usize];
        words[0] = [highlight, inherited.section.map_or(0, |(first, _)| first), 0, 0];
        for (slot, word) in words[1..].iter_mut().enumerate() {
            *word = bytemuck::cast(values.get(slot).copied().unwrap_or_default());
        }
        stale.extras = true;
        self.by_look.insert(look, run.clone());
        run.start
    }

    pub(crate) fn place_sections(&mut self, mirror: &Mirror, stale: &mut Stale) {
        for (&slot, (section, run)) in &self.sections {
            let outwards = Mat4::from(mirror.placements()[slot as usize].inverse()).transpose();
            let cap = if let SectionCap::Color(color) = section.cap { color.alpha(1.0).into() } else { Vec4::ZERO };
            let rest = [cap].into_iter().chain(section.equations().map(|plane| outwards * plane)).map(bytemuck::cast);
            let all = [[section.planes.len() as u32, section.is_wedge.into(), 0, 0]].into_iter().chain(rest);
            for (word, new) in self.words.items[run.start as usize..].iter_mut().zip(all) {
                stale.extras |= std::mem::replace(word, new) != new;
            }
        }
    }
}
