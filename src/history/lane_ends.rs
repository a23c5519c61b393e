//! Finds a lane's last entry without reading through those of all the other lanes.

use std::rc::Rc;

use super::Lane;
use super::{Entry, EntryId, EntryKind};
use crate::json::Positions;

/// An index of the branch that ends at `head`. It reads back only as far as it is asked to, and starts again when
/// it is asked about another branch.
#[derive(Default)]
pub struct LaneEnds {
    head: Option<EntryId>,
    /// The newest entry that is not indexed yet.
    unread: Option<Rc<Entry>>,
    /// By the lane's hash.
    positions: Positions,
}

impl LaneEnds {
    /// The position of the lane's last entry up to `head`, or else of the entry that opened the lane.
    pub fn find(&mut self, head: &Rc<Entry>, lane: &Lane) -> Option<usize> {
        if self.head != Some(head.id) {
            *self = Self { head: Some(head.id), unread: Some(head.clone()), positions: Positions::default() };
        }
        let wanted = lane.hash();
        while !self.positions.contains(wanted) {
            let entry = self.unread.take()?;
            for lane in lanes_of(&entry) {
                self.positions.insert_if_new(lane.hash(), entry.id.position);
            }
            self.unread.clone_from(&entry.parent);
        }
        self.positions.get(wanted)
    }

    /// Follows the branch as it grows.
    pub fn note(&mut self, entry: &Entry) {
        if self.head.is_some() && self.head == entry.parent.as_ref().map(|parent| parent.id) {
            self.head = Some(entry.id);
            for lane in lanes_of(entry) {
                self.positions.insert(lane.hash(), entry.id.position);
            }
        }
    }
}

/// The entry's own lane, and the lane that it opens.
fn lanes_of(entry: &Entry) -> impl Iterator<Item = &Lane> {
    let opened = if let EntryKind::Child(child) = &entry.kind { Some(&child.lane) } else { None };
    std::iter::once(&entry.lane).chain(opened)
}
