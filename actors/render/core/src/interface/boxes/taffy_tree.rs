//! The boxes as taffy walks them.

use taffy::{LayoutInput, LayoutOutput, NodeId as Key, Style};

use super::{Boxes, Item, key_of, slot_of};

impl taffy::TraversePartialTree for Boxes {
    type ChildIter<'a> = std::iter::Map<std::slice::Iter<'a, u32>, fn(&u32) -> Key>;

    fn child_ids(&self, key: Key) -> Self::ChildIter<'_> {
        self.frame(key).children.iter().map(|&slot| key_of(slot))
    }

    fn child_count(&self, key: Key) -> usize {
        self.frame(key).children.len()
    }

    fn get_child_id(&self, key: Key, index: usize) -> Key {
        key_of(self.frame(key).children[index])
    }
}

impl taffy::LayoutPartialTree for Boxes {
    type CoreContainerStyle<'a> = Style;
    type CustomIdent = String;

    fn get_core_container_style(&self, key: Key) -> Style {
        self.style(slot_of(key))
    }

    fn set_unrounded_layout(&mut self, key: Key, layout: &taffy::Layout) {
        self.frame_mut(key).layout = *layout;
    }

    fn compute_child_layout(&mut self, key: Key, inputs: LayoutInput) -> LayoutOutput {
        taffy::compute_cached_layout(self, key, inputs, |boxes, key, inputs| {
            let style = boxes.style(slot_of(key));
            let mut output = match boxes.get_mut(slot_of(key)).filter(|item| item.frame.children.is_empty()) {
                Some(Item { content, .. }) => {
                    taffy::compute_leaf_layout(inputs, &style, |_, _| 0.0, |known, room| content.measure(known, room))
                }
                None if style.display == taffy::Display::Grid => taffy::compute_grid_layout(boxes, key, inputs),
                None => taffy::compute_flexbox_layout(boxes, key, inputs),
            };
            if inputs.run_mode == taffy::RunMode::PerformLayout {
                taffy::compute_oof_layout(boxes, key, &mut output);
            }
            output
        })
    }
}

impl taffy::CacheTree for Boxes {
    fn cache_get(&self, key: Key, input: &LayoutInput) -> Option<LayoutOutput> {
        self.frame(key).cache.get(input)
    }

    fn cache_store(&mut self, key: Key, input: &LayoutInput, output: LayoutOutput) {
        self.frame_mut(key).cache.store(input, output);
    }

    fn cache_clear(&mut self, key: Key) {
        self.frame_mut(key).cache.clear();
    }
}

/// Every box contains its own pinned children, so none is hoisted.
impl taffy::LayoutContainingBlock for Boxes {
    type OofItemStyle<'a> = Style;

    fn get_oof_item_style(&self, key: Key) -> Style {
        self.style(slot_of(key))
    }

    fn clear_hoisted_children(&mut self, _: Key) {}

    fn add_hoisted_children(&mut self, _: Key, _: &[Key]) {}
}

impl taffy::LayoutFlexboxContainer for Boxes {
    type FlexboxContainerStyle<'a> = Style;
    type FlexboxItemStyle<'a> = Style;

    fn get_flexbox_container_style(&self, key: Key) -> Style {
        self.style(slot_of(key))
    }

    fn get_flexbox_child_style(&self, key: Key) -> Style {
        self.style(slot_of(key))
    }
}

impl taffy::LayoutGridContainer for Boxes {
    type GridContainerStyle<'a> = Style;
    type GridItemStyle<'a> = Style;

    fn get_grid_container_style(&self, key: Key) -> Style {
        self.grid_style(slot_of(key))
    }

    fn get_grid_child_style(&self, key: Key) -> Style {
        self.style(slot_of(key))
    }
}
