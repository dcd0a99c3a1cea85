//! The two digests of a world's state.

use fourfold_core::{NodeId, Result, content_store};
use fourfold_graph::Digest;

use super::World;

/// 32-bit FNV-1a over each number in millionths, with ties rounded up, as a little-endian `i64`.
fn checksum(numbers: impl IntoIterator<Item = f64>) -> u32 {
    let bytes = numbers.into_iter().flat_map(|number| ((number * 1e6 + 0.5).floor() as i64).to_le_bytes());
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl World {
    /// A digest of the exact bits of all that can affect a later step or the picture: nodes, components, resources,
    /// bodies, joints, soft bodies, held keys, random state and the count of steps, less what is [transient](crate::Transient).
    /// A world that is asked again and again reads only the nodes and components that have changed, with its bodies and resources.
    ///
    /// Two runs with the same inputs agree on it after every step, in any mode and on any number of threads, on one
    /// platform and one version of fourfold.
    pub fn state_hash(&self) -> u64 {
        // A content store may hold more than the state has, such as the pictures of live textures.
        content_store::without(|| self.digest_state())
    }

    fn digest_state(&self) -> u64 {
        let mut digest = Digest::default();
        digest.add(&(
            self.graph.time,
            &self.graph.random,
            self.input.persistent(),
            &self.presentation,
            &self.graph.labels.layer_names,
            self.physics(),
        ));
        self.resources.digest(&mut digest);
        self.graph.digest(&mut digest);
        digest.add(&self.physics.digest(&self.workers));
        digest.finish()
    }

    /// One node's share of [`state_hash`](Self::state_hash), for finding where two runs part.
    pub fn node_hash(&self, node: NodeId) -> Result<u64> {
        self.graph.nodes.slot(node)?;
        Ok(self.graph.digest_node(node).wrapping_add(self.physics.digest_node(node)))
    }

    /// The fourJS checksum: 32-bit FNV-1a over each body's position, rotation and two velocities, rounded to
    /// millionths, in the order in which the bodies were made.
    pub fn checksum(&self) -> u32 {
        checksum(self.physics.bodies_by_age().flat_map(|(_, body)| {
            let (position, rotation) = (body.pose.position.to_array(), body.pose.rotation.to_array());
            let velocities = body.velocity.to_array().into_iter().chain(body.angular_velocity.to_array());
            position.into_iter().chain(rotation).chain(velocities).map(f64::from)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::checksum;

    #[test]
    fn the_checksum_matches_the_reference_vectors() {
        assert_eq!(checksum([]), 2_166_136_261);
        assert_eq!(checksum([0.0]), 2_615_243_109);
        assert_eq!(checksum([1.5, -2.25]), 4_216_389_416);
        assert_eq!(checksum([1e5, -1e5, 1e-6]), 2_854_210_778);
    }

    #[test]
    fn ties_round_towards_positive_infinity() {
        // 1/128 is 7,812.5 millionths exactly.
        assert_eq!(checksum([-1.0 / 128.0]), checksum([-0.007_812]));
        assert_eq!(checksum([1.0 / 128.0]), checksum([0.007_813]));
    }
}
