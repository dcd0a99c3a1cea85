//! A view's widgets and the scene's text as a tree for AccessKit 0.25. Our own window and an egui view need none of this, and a winit host
//! uses `winit_030::Accessibility`.

use std::sync::Arc;

pub use accesskit;
use accesskit::{Action, ActionData, ActionRequest, Live, Node, Role, TreeId, TreeInfo, TreeUpdate};
use fourfold_ui as ui;
use fourfold_ui::{Control, Feedback, Popup, WidgetBox, WidgetMap};

use crate::{AccessibilityAction, InputEvent, NodeId, Rect, Result, Text, ViewMut, Watch, World};

const ROOT: accesskit::NodeId = accesskit::NodeId(0);
/// How many of a list's items are in the tree, around the one that is selected or first in view.
const ITEM_LIMIT: usize = 200;

/// How many of the scene's texts are in the tree.
const TEXT_LIMIT: usize = 1000;

/// Each text's node, and what it says.
type Texts = Arc<[(NodeId, String)]>;

/// Those that are shown, in the order of their nodes' ids.
fn texts_of(world: &World) -> Texts {
    let is_shown = |node: NodeId| {
        let mut lineage = world.lineage(node);
        lineage.all(|node| world.is_visible(node).unwrap_or(false) && world.opacity(node).is_ok_and(|it| it > 0.0))
    };
    let said = |(node, text): (NodeId, &Text)| {
        let label = world.get::<ui::Accessible>(node).ok().and_then(|it| it.label.clone());
        let own = || text.spans.iter().fold(text.content.clone(), |all, span| all + &span.content);
        Some((node, label.unwrap_or_else(own))).filter(|(_, said)| !said.trim().is_empty())
    };
    let mut texts: Vec<_> =
        world.iter::<Text>().filter(|&(node, _)| is_shown(node)).filter_map(said).take(TEXT_LIMIT).collect();
    texts.sort_unstable();
    texts.into()
}

/// Reads them after each step and each edit, and wakes the host when they change.
fn watch_texts(view: &ViewMut<'_>) -> Option<Watch<Texts>> {
    let (host, mut latest) = (view.driver.notices(view.id).host.clone(), Texts::default());
    let read = move |world: &World| {
        let texts = texts_of(world);
        if std::mem::replace(&mut latest, texts.clone()) != texts {
            host.wake();
        }
        texts
    };
    view.driver.handle.watch_with(read, || {}).ok()
}

/// A widget's slot, and one more than the number of an item of it.
fn id_of(spot: &WidgetBox, item: Option<usize>) -> accesskit::NodeId {
    accesskit::NodeId((u64::from(spot.node.slot()) + 1) | item.map_or(0, |item| item as u64 + 1) << 32)
}

/// Follows one view's widgets.
#[derive(Debug, Default)]
pub struct Tree {
    last: Option<(Arc<WidgetMap>, Arc<Feedback>)>,
    texts: Option<Watch<Texts>>,
    last_texts: Texts,
}

impl Tree {
    /// One that has yet to give an update.
    pub fn new() -> Self {
        Self::default()
    }

    /// The whole tree, in physical pixels, unless it is as it was at the last call. The host is woken when it next changes.
    pub fn update(&mut self, view: &mut ViewMut<'_>) -> Option<TreeUpdate> {
        let mut notices = view.driver.notices(view.id).read();
        notices.watched = true;
        let (map, feedback) = notices.widgets.clone();
        drop(notices);
        let before = self.last.replace((map.clone(), feedback.clone()));
        let is_same = before.is_some_and(|before| Arc::ptr_eq(&before.0, &map) && Arc::ptr_eq(&before.1, &feedback));
        self.texts = self.texts.take().or_else(|| watch_texts(view));
        let texts = self.texts.as_ref().and_then(Watch::latest).map(|it| Texts::clone(&it)).unwrap_or_default();
        let is_same = (std::mem::replace(&mut self.last_texts, texts) == self.last_texts) && is_same;
        (!is_same).then(|| describe(&map, &feedback, &self.last_texts))
    }

    /// Passes on what an aid asks of a node of the last update.
    pub fn perform(&self, view: &mut ViewMut<'_>, request: &ActionRequest) -> Result<()> {
        let (slot, item) = (request.target_node.0 as u32, (request.target_node.0 >> 32).checked_sub(1));
        let spot = self.last.iter().flat_map(|(map, _)| &map.spots).find(|spot| id_of(spot, None).0 == u64::from(slot));
        let assist = match (request.action, &request.data, item) {
            (Action::Click, _, Some(item)) => AccessibilityAction::Choose(item as usize),
            (action @ (Action::Expand | Action::Collapse), _, Some(row)) => {
                AccessibilityAction::Expand(row as usize, action == Action::Expand)
            }
            (Action::Click | Action::Expand, ..) => AccessibilityAction::Activate,
            (Action::Focus | Action::ScrollIntoView, ..) => AccessibilityAction::Focus,
            (Action::Increment, ..) => AccessibilityAction::Nudge(1),
            (Action::Decrement, ..) => AccessibilityAction::Nudge(-1),
            (Action::SetValue, Some(ActionData::NumericValue(number)), _) => {
                AccessibilityAction::SetNumber(*number as f32)
            }
            (Action::SetValue, Some(ActionData::Value(text)), _) => AccessibilityAction::SetText(text.to_string()),
            _ => return Ok(()),
        };
        spot.map_or(Ok(()), |spot| view.input(InputEvent::Accessibility(spot.node, assist)))
    }
}

fn describe(map: &WidgetMap, feedback: &Feedback, texts: &Texts) -> TreeUpdate {
    let mut nodes = vec![(ROOT, Node::new(Role::Window))];
    let (mut items, mut focus) = (Vec::new(), ROOT);
    for spot in &map.spots {
        let control = spot.widget.control.as_ref().map(|it| feedback.control(spot.node, it, map.acknowledged));
        let popup = feedback.popup.filter(|popup| popup.node == spot.node);
        let mut node = widget(spot, control.as_ref());
        if matches!(control, Some(Control::Menu(_))) {
            node.set_expanded(popup.is_some());
        }
        let (count, own) = control.as_ref().map(|it| items_of(it, popup, map.metrics().row)).unwrap_or_default();
        if count > 0 {
            node.set_size_of_set(count);
        }
        if feedback.focus(map.focus, map.acknowledged) == Some(spot.node) {
            let is_open = popup.is_some() || !matches!(control, Some(Control::Menu(_)));
            focus =
                id_of(spot, own.iter().find(|(_, item)| is_open && item.is_selected() == Some(true)).map(|it| it.0));
        }
        for (index, item) in own {
            node.push_child(id_of(spot, Some(index)));
            items.push((id_of(spot, Some(index)), item));
        }
        nodes[spot.parent.map_or(0, |parent| parent + 1)].1.push_child(id_of(spot, None));
        nodes.push((id_of(spot, None), node));
    }
    for (node, text) in texts.iter() {
        let (id, mut label) =
            (accesskit::NodeId((u64::from(node.slot()) + 1) | u64::MAX << 32), Node::new(Role::Label));
        label.set_value(text.as_str());
        nodes[0].1.push_child(id);
        items.push((id, label));
    }
    nodes.append(&mut items);
    TreeUpdate { nodes, tree: Some(TreeInfo::new(ROOT)), tree_id: TreeId::ROOT, focus }
}

/// How many items, rows or tabs a control shows, and those of them that are in the tree with their numbers.
fn items_of(control: &Control, popup: Option<Popup>, row_height: f32) -> (usize, Vec<(usize, Node)>) {
    let rows = control.rows();
    let (role, current) = match control {
        Control::Menu(menu) => (Role::MenuListOption, popup.map_or(menu.selected, |popup| popup.highlighted)),
        Control::Tabs(tabs) => (Role::Tab, Some(tabs.selected)),
        Control::Tree(tree) => (Role::TreeItem, tree.selected),
        Control::Table(table) => (Role::Row, table.selected),
        _ => (Role::ListBoxOption, rows.and_then(|rows| rows.selected)),
    };
    let count = rows.map_or(control.items().len(), |rows| rows.count());
    let in_view = rows.map_or(0, |rows| (rows.offset / f64::from(row_height)) as usize);
    let middle = current.and_then(|index| rows.map_or(Some(index), |rows| rows.position(index))).unwrap_or(in_view);
    let item = |position: usize| {
        let (index, mut item) = (rows.and_then(|rows| rows.at(position)).unwrap_or(position), Node::new(role));
        item.set_label(rows.map_or_else(|| control.items()[index].clone(), |rows| rows.text(index).into()));
        item.set_selected(current == Some(index));
        item.set_position_in_set(position);
        item.add_action(Action::Click);
        if let Control::Tree(tree) = control {
            item.set_level(tree.depth(index));
            if tree.has_children(index) {
                item.set_expanded(tree.is_expanded(index));
                [Action::Expand, Action::Collapse].into_iter().for_each(|action| item.add_action(action));
            }
        }
        (index, item)
    };
    (count, (middle.saturating_sub(ITEM_LIMIT / 2)..count).take(ITEM_LIMIT).map(item).collect())
}

fn role(spot: &WidgetBox) -> Role {
    match (spot.widget.accessible.role, &spot.widget.control) {
        (Some(ui::Role::Heading), _) => Role::Heading,
        (Some(ui::Role::Dialog), _) => Role::Dialog,
        (Some(ui::Role::Toolbar), _) => Role::Toolbar,
        (Some(ui::Role::Status), _) => Role::Status,
        (Some(ui::Role::Button), _) | (None, Some(Control::Button(_))) => Role::Button,
        (Some(_), _) | (_, Some(Control::Panel(_) | Control::Viewport(_))) => Role::Group,
        (_, Some(Control::Canvas(_))) => Role::Canvas,
        (_, Some(Control::Chart(_))) => Role::Figure,
        (_, Some(Control::Checkbox(_))) => Role::CheckBox,
        (_, Some(Control::Image(_))) => Role::Image,
        (_, Some(Control::Label(_))) => Role::Label,
        (_, Some(Control::List(_))) => Role::ListBox,
        (_, Some(Control::Menu(_))) => Role::ComboBox,
        (_, Some(Control::Progress(_))) => Role::ProgressIndicator,
        (_, Some(Control::Radio(_))) => Role::RadioButton,
        (_, Some(Control::ScrollView(_))) => Role::ScrollView,
        (_, Some(Control::Slider(_))) => Role::Slider,
        (_, Some(Control::TextInput(_))) => Role::TextInput,
        (_, Some(Control::Toggle(_))) => Role::Switch,
        (_, Some(Control::ColorPicker(_))) => Role::ColorWell,
        (_, Some(Control::NumberField(_))) => Role::SpinButton,
        (_, Some(Control::Splitter(_))) => Role::Splitter,
        (_, Some(Control::Table(_))) => Role::Grid,
        (_, Some(Control::Tabs(_))) => Role::TabList,
        (_, Some(Control::TextArea(_))) => Role::MultilineTextInput,
        (_, Some(Control::Tree(_))) => Role::Tree,
        (_, Some(Control::Gizmo(_) | Control::ViewCube(_))) => Role::GraphicsObject,
        (_, Some(Control::Ruler(_))) => Role::Figure,
        (_, None | Some(Control::SelectionBox(_))) => Role::GenericContainer,
    }
}

fn widget(spot: &WidgetBox, control: Option<&Control>) -> Node {
    let (mut node, widget) = (Node::new(role(spot)), &spot.widget);
    let Rect { min, max } = spot.pixels(spot.rect());
    node.set_bounds(accesskit::Rect::new(min.x.into(), min.y.into(), max.x.into(), max.y.into()));
    match node.role() {
        Role::Label => node.set_value(widget.name()),
        _ if widget.name().is_empty() => {}
        _ => node.set_label(widget.name()),
    }
    if let Some(description) = widget.accessible.description.as_ref().or(widget.tooltip.as_ref().map(|it| &it.text)) {
        node.set_description(description.as_str());
    }
    if node.role() == Role::Status {
        node.set_live(Live::Polite);
    }
    if widget.clips() {
        node.set_clips_children();
    }
    control.and_then(Control::flag).into_iter().for_each(|on| node.set_toggled(on.into()));
    let mut numbers = |[value, min, max]: [f32; 3]| {
        node.set_numeric_value(value.into());
        node.set_min_numeric_value(min.into());
        node.set_max_numeric_value(max.into());
    };
    let actions: &[Action] = match control {
        Some(Control::Progress(progress)) => {
            numbers([progress.value, 0.0, 1.0]);
            &[]
        }
        Some(Control::Slider(slider)) => {
            numbers([slider.value, slider.min, slider.max]);
            node.set_numeric_value_step(slider.stride().into());
            &[Action::SetValue, Action::Increment, Action::Decrement]
        }
        Some(Control::Splitter(splitter)) => {
            numbers([splitter.share, splitter.least, 1.0 - splitter.least]);
            &[Action::SetValue, Action::Increment, Action::Decrement]
        }
        Some(Control::NumberField(field)) => {
            node.set_value(field.text());
            node.set_numeric_value(field.value);
            node.set_numeric_value_step(field.step);
            field.min.into_iter().for_each(|min| node.set_min_numeric_value(min));
            field.max.into_iter().for_each(|max| node.set_max_numeric_value(max));
            &[Action::SetValue, Action::Increment, Action::Decrement]
        }
        Some(Control::TextInput(ui::TextInput { text, .. }) | Control::TextArea(ui::TextArea { text, .. })) => {
            node.set_value(text.as_str());
            &[Action::SetValue]
        }
        Some(Control::ColorPicker(picker)) => {
            node.set_value(format!("#{:08x}", u32::from_be_bytes(picker.color.to_srgb_bytes())));
            &[Action::SetValue]
        }
        Some(Control::Ruler(ruler)) => {
            node.set_value(ruler.text());
            &[]
        }
        Some(other) if other.rows().is_some() || other.follows_camera() || other.arranges() => &[],
        Some(Control::Menu(menu)) => {
            menu.selected.into_iter().for_each(|index| node.set_value(menu.items[index].as_str()));
            &[Action::Click, Action::Expand]
        }
        Some(Control::ScrollView(_) | Control::Canvas(_)) => &[],
        _ => &[Action::Click],
    };
    if spot.disabled {
        node.set_disabled();
    } else if widget.takes_focus() {
        actions.iter().chain(&[Action::Focus, Action::ScrollIntoView]).for_each(|&action| node.add_action(action));
    }
    node
}
