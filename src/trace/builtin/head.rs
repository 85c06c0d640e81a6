//! The fields of a packet that say how to read the rest of it.

use super::fields::packet;
use crate::trace::wire::Fields;

const STATE_CLEARED: u64 = 1;
const NEEDS_STATE: u64 = 2;

#[derive(Default)]
pub struct Head<'a> {
    pub time: Option<i64>,
    pub clock: Option<u64>,
    pub sequence: u64,
    /// What its sequence had interned is gone.
    pub is_cleared: bool,
    pub needs_its_sequence: bool,
    pub defaults: Option<&'a [u8]>,
    pub clock_snapshot: Option<&'a [u8]>,
    pub is_damaged: bool,
}

impl<'a> Head<'a> {
    pub fn of(packet: &'a [u8]) -> Self {
        let mut head = Self::default();
        let mut fields = Fields(packet);
        for (field, value) in fields.by_ref() {
            match field {
                packet::TIMESTAMP => head.time = Some(value.number() as i64),
                packet::TIMESTAMP_CLOCK_ID => head.clock = Some(value.number()),
                packet::TRUSTED_PACKET_SEQUENCE_ID => head.sequence = value.number(),
                packet::INCREMENTAL_STATE_CLEARED => head.is_cleared |= value.number() != 0,
                packet::SEQUENCE_FLAGS => {
                    head.is_cleared |= value.number() & STATE_CLEARED != 0;
                    head.needs_its_sequence = value.number() & NEEDS_STATE != 0;
                }
                packet::TRACE_PACKET_DEFAULTS => head.defaults = Some(value.bytes()),
                packet::CLOCK_SNAPSHOT => head.clock_snapshot = Some(value.bytes()),
                _ => {}
            }
        }
        head.is_damaged = !fields.0.is_empty();
        head
    }
}
