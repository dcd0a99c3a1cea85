use glam::{Affine3A, Quat, Vec3};

use super::*;

const COUNT: u32 = 40_000;

/// Each slot's local matrix follows from its number and this one.
struct Turned(f32);

impl Turned {
    fn local(&self, slot: u32) -> Affine3x4 {
        let rotation = Quat::from_scaled_axis(Vec3::new(self.0, slot as f32, 1.0) * 1e-3);
        let scale = Vec3::new(if slot % 1000 == 7 { -1.0 } else { 1.0 }, 1.0, 1.0);
        Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::new(0.01, 0.0, self.0)).into()
    }
}

impl MatrixSource for Turned {
    fn write_locals(&self, members: Cluster, matrices: &mut Block<Affine3x4>) {
        members.for_each(|slot| matrices[slot as usize % 64] = self.local(slot));
    }
}

fn three_threads() -> Workers {
    Workers::new(|_, job| std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(job)))))
}

#[test]
fn each_matrix_is_its_parents_times_its_own_in_any_shape_of_tree_and_on_any_threads() {
    let shapes: [fn(u32) -> Option<u32>; 7] = [
        |_| None,
        |slot| slot.checked_sub(1).map(|it| it / 10),
        |slot| slot.checked_sub(1).map(|it| it / 2),
        |slot| (slot % 26 > 0).then(|| slot - 1),
        |slot| (slot + 1 < COUNT).then_some(slot + 1),
        |slot| (slot != COUNT / 2).then_some(COUNT / 2),
        |slot| (slot % 3 > 0).then(|| (slot * 7919 % (COUNT / 3)) * 3 + slot % 3 - 1),
    ];
    for (shape, parent_of) in shapes.into_iter().enumerate() {
        let mut hierarchy = Hierarchy::default();
        hierarchy.grow(COUNT as usize);
        (0..COUNT).for_each(|slot| hierarchy.set_parent(slot, parent_of(slot)));
        for workers in [Workers::default(), three_threads()] {
            let (mut matrices, mut expected) = (WorldMatrices::default(), vec![Affine3x4::IDENTITY; COUNT as usize]);
            matrices.grow_with_ranges(COUNT as usize);
            for every in [1, 2, 5, 9001] {
                let (source, mut dirty) = (Turned(every as f32), SlotSet::default());
                (0..COUNT).filter(|slot| slot % every == 0).for_each(|slot| dirty.insert(slot));
                let mut moved = vec![false; COUNT as usize];
                for slot in (0..COUNT).filter(|&it| parent_of(it).is_none()).flat_map(|root| hierarchy.subtree(root)) {
                    let (index, parent) = (slot as usize, parent_of(slot).map(|it| it as usize));
                    moved[index] = dirty.contains(slot) || parent.is_some_and(|it| moved[it]);
                    if moved[index] {
                        expected[index] = parent.map_or(source.local(slot), |it| expected[it] * source.local(slot));
                    }
                }
                hierarchy.spread(&mut dirty);
                matrices.update(&hierarchy, &mut dirty, &source, &workers);
                assert!(
                    dirty.is_empty() && matrices.as_slice()[..expected.len()] == expected,
                    "shape {shape}, every {every}"
                );
                for (slot, matrix) in expected.iter().enumerate() {
                    let MatrixRange { low, high, irregular, .. } = *matrices.range(slot / 64);
                    assert!((0..3).all(|row| matrix.0[row].clamp(low[row], high[row]) == matrix.0[row]));
                    assert_eq!(irregular >> (slot % 64) & 1 == 1, matrix.determinant() < 0.0);
                }
            }
        }
    }
}
