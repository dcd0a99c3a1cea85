//! Which slots are for transient nodes.
//!
//! A transient node must not change the id that any other node gets, so the two kinds never share a slot. The last 64 of
//! each 1,024 are transient. Files number the others without those gaps.

const GROUP: u32 = 1024;
const TRANSIENT: u32 = 64;
const PERSISTENT: u32 = GROUP - TRANSIENT;

#[inline]
pub const fn is_transient(slot: u32) -> bool {
    slot % GROUP >= PERSISTENT
}

/// The slot of the persistent node with this number. A number that is too high for one gives a slot that no node has.
pub const fn persistent(number: u32) -> u32 {
    (number / PERSISTENT).saturating_mul(GROUP).saturating_add(number % PERSISTENT)
}

/// The slot of the transient node with this number.
pub const fn transient(number: u32) -> u32 {
    (number / TRANSIENT).saturating_mul(GROUP).saturating_add(PERSISTENT + number % TRANSIENT)
}

/// A slot's number among those of its kind.
#[inline]
pub const fn number(slot: u32) -> u32 {
    let (group, place) = (slot / GROUP, slot % GROUP);
    if is_transient(slot) { group * TRANSIENT + place - PERSISTENT } else { group * PERSISTENT + place }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slot_has_one_number_of_one_kind() {
        for slot in 0..5000 {
            assert_eq!(if is_transient(slot) { transient(number(slot)) } else { persistent(number(slot)) }, slot);
        }
        assert!((0..5000).map(persistent).is_sorted() && is_transient(persistent(u32::MAX)));
    }
}
