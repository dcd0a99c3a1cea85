//! SVG drawings, into the scene and out of it.

use fourfold_core::{NodeId, Rect, Result, Transform, require};
use fourfold_graphics::{Mask, PointCloud, Polyline};
use fourfold_scene2d::{Group2d, GroupRole, Space, Stacking};
use fourfold_scene3d::Mesh;
use fourfold_svg::{Content, Drawing, Holder, Item, SvgExport, SvgWriter};
use glam::{Affine2, Affine3A, Mat3A, Quat, Vec3A};

use super::World;
use super::bundle::Bundle;
use super::labels::Name;
use super::tree::Parent;
use crate::picking::HitTest;
use crate::{picking, widgets};

/// A transform that does the same, unless it shears.
fn unsheared(matrix: Affine2) -> Option<Transform> {
    let (x, y) = (matrix.matrix2.x_axis, matrix.matrix2.y_axis);
    let (sine, cosine) = libm::sincosf(libm::atan2f(x.y, x.x) / 2.0);
    let scale = glam::Vec3::new(x.length(), x.normalize().perp_dot(y), 1.0);
    let transform = Transform::from(matrix.translation.extend(0.0)).rotation(Quat::from_xyzw(0.0, 0.0, sine, cosine));
    (x.normalize().dot(y.normalize()).abs() < 1e-6).then(|| transform.scale(scale))
}

fn in_plane(matrix: Affine3A) -> Affine2 {
    let Mat3A { x_axis, y_axis, .. } = matrix.matrix3;
    Affine2::from_cols(x_axis.truncate(), y_axis.truncate(), matrix.translation.truncate())
}

impl World {
    /// Spawns a node from `bundle`, and a copy of the drawing below it: in its XY plane, centred and upright, with a unit
    /// to each of the drawing's pixels. Elements with ids become nodes with those names.
    pub fn spawn_drawing(&mut self, drawing: &Drawing, bundle: impl Bundle) -> Result<NodeId> {
        self.as_one_edit(|world| {
            let root = world.spawn(bundle)?;
            world.build_drawing(drawing, root).or_else(|error| world.despawn(root).and(Err(error)))?;
            Ok(root)
        })
    }

    pub(crate) fn build_drawing(&mut self, drawing: &Drawing, root: NodeId) -> Result<()> {
        let (sheet, mut nodes) = (self.spawn((Parent(root), Space::Plane))?, Vec::new());
        for source in drawing.nodes() {
            let (parent, transform) =
                (source.parent.map_or(sheet, |parent| nodes[parent]), unsheared(source.transform));
            let unseen = source.group.as_ref().filter(|group| group.role != GroupRole::Content).map(|_| HitTest::None);
            let name = source.name.as_ref().map(Name::new);
            let node = self.spawn((
                Parent(parent),
                transform,
                name,
                source.mask.clone(),
                source.shape.clone(),
                source.group.clone(),
                unseen,
            ))?;
            if transform.is_none() {
                let [x, y, origin] = source.transform.to_cols_array_2d().map(|[x, y]| Vec3A::new(x, y, 0.0));
                self.set_local_matrix(node, Affine3A::from_cols(x, y, Vec3A::Z, origin))?;
            }
            self.set_opacity(node, source.opacity)?;
            nodes.push(node);
        }
        Ok(())
    }

    /// The shapes, sprites and text that are shown, as seen down the Z axis, with their masks. The page is a part of the
    /// XY plane, or with `None` just holds them, and a unit is a pixel.
    ///
    /// Text stays text, and is drawn in the reader's fonts. What follows the screen or a camera is left out.
    pub fn export_svg(&self, page: impl Into<Option<Rect>>) -> Result<SvgExport> {
        let (mut writer, mut items) = (SvgWriter::default(), Vec::new());
        self.graph.in_tree_order().for_each(|node| self.gather_items(node.slot(), &mut writer, &mut items));
        let key = |(stacking, z, _): &(Stacking, f32, Item<'_>)| (stacking.layer, *z, stacking.order);
        items.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        let bounds = || items.iter().filter_map(|(.., item)| Some(item.content.bounds()?.transformed(item.transform)));
        let page = page.into().or_else(|| bounds().reduce(Rect::union)).unwrap_or(Rect::new(0.0, 0.0, 1.0, 1.0));
        require!(page.is_valid() && page.size().min_element() > 0.0, "the page {page:?} is empty or not finite");
        items.iter().try_for_each(|(.., item)| writer.add(item))?;
        Ok(writer.finish(page))
    }

    fn gather_items<'a>(&'a self, slot: u32, writer: &mut SvgWriter, items: &mut Vec<(Stacking, f32, Item<'a>)>) {
        let (node, stores) = (self.graph.nodes.id(slot), &self.graph.stores);
        let contents = [
            stores.component(slot).map(Content::Sprite),
            stores.component(slot).map(Content::Shape),
            stores.component(slot).map(Content::Text),
        ];
        let is_solid = self.has::<Mesh>(node) || self.has::<Polyline>(node) || self.has::<PointCloud>(node);
        let is_drawn = is_solid || widgets::is_widget(&self.graph, slot) || contents.iter().any(Option::is_some);
        if !is_drawn || node.is_transient() || !self.graph.nodes.is_shown(slot) {
            return;
        }
        let lineage = || self.graph.nodes.hierarchy.lineage(slot);
        if is_solid {
            writer.omit("meshes, wide lines and point clouds are left out");
        }
        if lineage().any(|above| picking::follows_view(&self.graph, above)) {
            return writer.omit("widgets, and what follows the screen or a camera, are left out");
        }
        let group = |above| Some((above, stores.component::<Group2d>(above)?));
        if lineage().filter_map(group).any(|(_, group)| group.role != GroupRole::Content) {
            return writer.omit("the filters and the nested masks of a drawing are left out");
        }
        let sheet = lineage().find(|&above| stores.component(above) == Some(&Space::Plane)).unwrap_or(slot);
        let stacking = lineage().find_map(|above| stores.component(above).copied()).unwrap_or_default();
        let place = |slot| in_plane(self.graph.nodes.world_matrix(slot));
        let mask = |above| Some((self.graph.nodes.id(above), stores.component::<Mask>(above)?, place(above)));
        // Each group has the opacity of the nodes from itself up to the next.
        let (mut opacity, mut groups) = (1.0, Vec::<Holder<'_>>::new());
        for above in lineage() {
            let node = self.graph.nodes.id(above);
            groups.extend(group(above).map(|(_, look)| Holder { node, look, transform: place(above), opacity: 1.0 }));
            *groups.last_mut().map_or(&mut opacity, |group| &mut group.opacity) *=
                self.graph.nodes.slots[above as usize].opacity;
        }
        groups.reverse();
        for content in contents.into_iter().flatten() {
            let (name, masks) = (self.name(node).ok().flatten(), lineage().filter_map(mask).collect());
            let item = Item { content, name, transform: place(slot), opacity, masks, groups: groups.clone() };
            items.push((stacking, self.graph.nodes.world_matrix(sheet).translation.z, item));
        }
    }
}
