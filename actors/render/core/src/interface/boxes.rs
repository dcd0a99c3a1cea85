//! The tree of boxes that taffy lays out. It is our own, since taffy's cannot be sent to the render thread, and only the
//! boxes above a change lose what they had worked out.

mod constraints;
mod taffy_tree;

pub(super) use constraints::Solved;

use std::mem::discriminant;
use std::sync::Arc;

use fourfold_core::{NodeId, SlotSet, Warning, WarningCode};
use fourfold_protocol::PointerTransparent;
use fourfold_ui::{Control, Direction, Disabled, Feedback, Metrics, Theme, Widget};
use glam::Vec2;
use rustc_hash::FxHashMap;
use taffy::{AvailableSpace, Cache, NodeId as Key};

use super::WidgetLook;
use super::content::Content;
use crate::Mirror;

/// Layout recurses, and its cost grows quickly with depth.
const NESTING_LIMIT: usize = 64;
/// The parent of the roots that are on the screen.
const SCREEN: u32 = u32::MAX;

/// What a box has from those above it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct InheritedLayout {
    pub(super) parent: Option<u32>,
    pub(super) on_screen: bool,
    pub(super) right_to_left: bool,
    pub(super) disabled: bool,
    pub(super) intangible: bool,
    /// Whether it takes up room, which a hidden one does not.
    pub(super) present: bool,
    /// Whether it is a page of tabs that is not the chosen one.
    pub(super) is_put_away: bool,
    /// Whether it is on a panel that has the theme's colour, against which the theme's text can be read.
    pub(super) is_backed: bool,
    depth: usize,
}

/// What taffy needs of any box, the screen's too.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) children: Vec<u32>,
    pub(super) layout: taffy::Layout,
    cache: Cache,
}

pub(super) struct Item {
    pub(super) node: NodeId,
    pub(super) widget: Arc<Widget>,
    pub(super) inherited: InheritedLayout,
    pub(super) frame: Frame,
    pub(super) content: Content,
    pub(super) solved: Option<Solved>,
    /// Its top left corner from its root's or the screen's, and its size, both on whole physical pixels.
    pub(super) corner: Vec2,
    pub(super) size: Vec2,
    pub(super) overflow: Vec2,
    /// How far its children are moved by scrolling.
    pub(super) scroll: Vec2,
    pub(super) skin: WidgetLook,
}

#[derive(Default)]
pub(super) struct Boxes {
    /// By slot.
    items: Vec<Option<Box<Item>>>,
    pub(super) slots: SlotSet,
    /// In the tree's order.
    pub(super) order: Vec<u32>,
    /// The version of the mirror's order that they were linked for, unless a widget has changed since.
    linked: Option<u64>,
    screen: Frame,
    pub(super) screen_size: Vec2,
    pub(super) metrics: Metrics,
    is_laid_out: bool,
    has_warned: bool,
    /// The widgets whose constraints have been warned of.
    misconstrained: Vec<NodeId>,
}

impl Boxes {
    pub(super) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    #[inline]
    pub(super) fn get(&self, slot: u32) -> Option<&Item> {
        self.items.get(slot as usize)?.as_deref()
    }

    pub(super) fn get_mut(&mut self, slot: u32) -> Option<&mut Item> {
        self.items.get_mut(slot as usize)?.as_deref_mut()
    }

    fn frame(&self, key: Key) -> &Frame {
        self.get(slot_of(key)).map_or(&self.screen, |item| &item.frame)
    }

    fn frame_mut(&mut self, key: Key) -> &mut Frame {
        let item = self.items.get_mut(slot_of(key) as usize).and_then(Option::as_deref_mut);
        item.map_or(&mut self.screen, |item| &mut item.frame)
    }

    /// Forgets the layout of a box and of those above it.
    fn invalidate(&mut self, slot: u32) {
        let mut next = Some(slot);
        while let Some(item) = next.and_then(|slot| self.get_mut(slot)) {
            item.frame.cache.clear();
            next = item.inherited.parent;
        }
        self.screen.cache.clear();
        self.is_laid_out = false;
    }

    pub(super) fn resize(&mut self, size: Vec2) {
        self.screen_size = size;
        self.invalidate(SCREEN);
    }

    pub(super) fn retheme(&mut self, theme: &Theme, unstyled: &mut SlotSet) {
        self.metrics = Metrics::of(theme);
        unstyled.union(&self.slots);
        for item in self.items.iter_mut().flatten() {
            item.content = Content::of(item.widget.control.as_ref(), theme);
            item.frame.cache.clear();
        }
    }

    /// Takes in a slot's new widget.
    pub(super) fn follow(&mut self, slot: u32, mirror: &Mirror, theme: &Theme, (feedback, serial): (&Feedback, u64)) {
        let found = mirror.node(slot).zip(mirror.column::<Arc<Widget>>().get(slot).cloned());
        let Some((node, mut widget)) = found else {
            self.invalidate(slot);
            if self.slots.remove(slot) {
                (self.items[slot as usize], self.linked) = (None, None);
            }
            return;
        };
        if let Some(control) = widget.control.as_ref().filter(|control| control.arranges()) {
            let control = Some(feedback.control(node, control, serial));
            widget = Arc::new(Widget { control, ..Widget::clone(&widget) });
        }
        let content = || Content::of(widget.control.as_ref(), theme);
        let Some(item) = self.get_mut(slot) else {
            self.items.resize_with(self.items.len().max(slot as usize + 1), || None);
            let (inherited, frame, skin, [corner, size, overflow, scroll]) = Default::default();
            let item = Item {
                node,
                content: content(),
                solved: None,
                widget,
                inherited,
                frame,
                corner,
                size,
                overflow,
                scroll,
                skin,
            };
            self.items[slot as usize] = Some(Box::new(item));
            self.slots.insert(slot);
            self.linked = None;
            return;
        };
        let old = std::mem::replace(&mut item.widget, widget.clone());
        let [was, is] = [&*old, &*widget].map(|Widget { layout, control, .. }| {
            (
                layout,
                control.as_ref().map(discriminant),
                control.as_ref().filter(|it| it.arranges() || matches!(it, Control::Panel(_))),
            )
        });
        let is_new = std::mem::replace(&mut item.node, node) != node;
        let is_refilled = Content::differs(old.control.as_ref(), widget.control.as_ref());
        if is_refilled {
            item.content = content();
        }
        if was != is || is_new {
            // The styles of its children depend on its own.
            item.frame.children.clone().into_iter().for_each(|child| self.invalidate(child));
            self.linked = None;
        }
        if is_refilled || was != is || is_new {
            self.invalidate(slot);
        }
    }

    /// Finds each box's parent, which is the nearest widget above it in the same space.
    pub(super) fn link(&mut self, mirror: &mut Mirror, unstyled: &mut SlotSet) -> Option<Warning> {
        let (version, mut too_deep) = (mirror.rank_nodes(), None);
        if (self.linked.replace(version) == Some(version)) & !std::mem::take(&mut mirror.view.regrouped) {
            return None;
        }
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        self.slots.for_each(|slot| order.push(slot));
        order.sort_unstable_by_key(|&slot| mirror.rank(slot));
        // Each child, after its parent. Those with none are the screen's, or stand alone.
        let mut family = Vec::with_capacity(order.len());
        let (disabled, transparent) = (mirror.column::<Disabled>(), mirror.column::<PointerTransparent>());
        let mut pages = FxHashMap::<u32, usize>::default();
        let flags = |slot| {
            (
                mirror.is_switched_on(slot) && !mirror.is_for_another_view(slot),
                disabled.get(slot).is_some(),
                transparent.get(slot).map(|it| it.0),
            )
        };
        for &slot in &order {
            let setting = mirror.setting(slot);
            let mut sheet =
                mirror.lineage(slot).skip(1).take_while(|&above| mirror.setting(above).sheet == setting.sheet);
            let parent = sheet.find(|&above| self.slots.contains(above));
            let above = parent.and_then(|parent| self.get(parent)).map(|parent| parent.inherited);
            let between = mirror.lineage(slot).take_while(|&it| Some(it) != parent);
            let (shown, disabled, intangible) =
                between.map(flags).fold((true, false, None), |a, b| (a.0 && b.0, a.1 || b.1, a.2.or(b.2)));
            let is_backed = match parent.and_then(|parent| self.get(parent)?.widget.control.as_ref()) {
                Some(Control::Panel(panel)) => panel.color.is_none(),
                Some(Control::Viewport(_) | Control::Canvas(_) | Control::Image(_)) => false,
                _ => above.is_some_and(|above| above.is_backed),
            };
            let is_put_away =
                parent.is_some_and(|parent| match self.get(parent).and_then(|it| it.widget.control.as_ref()) {
                    Some(Control::Tabs(tabs)) => {
                        *pages.entry(parent).and_modify(|page| *page += 1).or_default() != tabs.selected
                    }
                    _ => false,
                });
            let Some(item) = self.get_mut(slot) else { continue };
            let (depth, direction) = (above.map_or(0, |above| above.depth + 1), item.widget.layout.direction);
            let inherited = InheritedLayout {
                parent,
                on_screen: setting.overlay.is_some(),
                right_to_left: direction
                    .map_or(above.is_some_and(|above| above.right_to_left), |own| own == Direction::RightToLeft),
                disabled: disabled || above.is_some_and(|above| above.disabled),
                intangible: intangible.unwrap_or(above.is_some_and(|above| above.intangible)),
                is_put_away,
                is_backed,
                present: shown && !is_put_away && depth < NESTING_LIMIT && above.is_none_or(|above| above.present),
                depth,
            };
            too_deep = too_deep.or((depth == NESTING_LIMIT).then_some(item.node));
            family.extend(
                parent.or(inherited.on_screen.then_some(SCREEN)).filter(|_| inherited.present).map(|it| (it, slot)),
            );
            if std::mem::replace(&mut item.inherited, inherited) != inherited {
                unstyled.insert(slot);
                self.invalidate(slot);
            }
        }
        family.sort_by_key(|&(parent, _)| parent);
        for &slot in order.iter().chain(&[SCREEN]) {
            let run = &family[family.partition_point(|&(parent, _)| parent < slot)..];
            let children = run.iter().take_while(|(parent, _)| *parent == slot).map(|&(_, child)| child);
            let known = &mut self.frame_mut(key_of(slot)).children;
            if !children.clone().eq(known.iter().copied()) {
                *known = children.collect();
                self.invalidate(slot);
            }
        }
        self.order = order;
        let node = too_deep.filter(|_| !std::mem::replace(&mut self.has_warned, true))?;
        let message = format!("{node} is not shown, because widgets nest at most {NESTING_LIMIT} deep");
        Some(Warning::new(WarningCode::Ignored, Some(node), message))
    }

    /// Returns whether there was anything to do.
    pub(super) fn lay_out(&mut self, warnings: &mut Vec<Warning>) -> bool {
        if self.is_laid_out {
            return false;
        }
        self.lay_out_with_constraints(warnings);
        self.is_laid_out = true;
        true
    }

    fn lay_out_roots(&mut self) {
        let stands_alone =
            |inherited: InheritedLayout| inherited.present && inherited.parent.is_none() && !inherited.on_screen;
        let roots =
            self.order.iter().copied().filter(|&slot| self.get(slot).is_some_and(|it| stands_alone(it.inherited)));
        let room = taffy::Size { width: AvailableSpace::MaxContent, height: AvailableSpace::MaxContent };
        for root in roots.chain([SCREEN]).collect::<Vec<_>>() {
            taffy::compute_root_layout(self, key_of(root), room);
        }
    }
}

fn key_of(slot: u32) -> Key {
    Key::new(slot.into())
}

fn slot_of(key: Key) -> u32 {
    u64::from(key) as u32
}
