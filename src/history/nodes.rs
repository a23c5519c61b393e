//! The tree as callers see it: messages, steps and folds, without the bookkeeping between them.

use std::rc::Rc;

use super::view::in_call_order;
use super::{Block, Entry, EntryKind, History};
use crate::event::Ending;
use crate::json::Writer;
use crate::usage::Usage;

/// The entries from `first` to `last` in one lane. Its id is that of `last`, so restoring to a step brings
/// its results.
#[derive(Clone, Copy)]
struct Node<'a> {
    first: &'a Entry,
    last: &'a Entry,
    parent: Option<usize>,
    has_children: bool,
    /// The name of the sub-agent or the workflow step whose node it is.
    child: Option<&'a str>,
    is_on_branch: bool,
    /// That of the run which ended here.
    ending: Option<Ending>,
}

/// The node that an entry belongs to or follows, and where that node ended as of this entry.
#[derive(Clone, Copy)]
struct NodePosition {
    node: usize,
    end: usize,
}

impl History {
    /// The id of the tip of every branch, oldest first.
    pub fn tips(&self) -> Vec<String> {
        let entries = self.log.since(0);
        let is_on_branch = |entry: &&Rc<Entry>| !matches!(entry.kind, EntryKind::Head);
        let mut tips: Vec<_> = entries.iter().map(|entry| Some(entry).filter(is_on_branch)).collect();
        for parent in entries.iter().filter(is_on_branch).filter_map(|entry| entry.parent.as_ref()) {
            if let Some(tip) = tips.get_mut(parent.id.position) {
                *tip = None;
            }
        }
        tips.into_iter().flatten().map(|tip| tip.id.to_string()).collect()
    }

    /// Every node as JSON, oldest first.
    pub fn write_nodes(&self, out: &mut Writer) {
        let entries = self.log.since(0);
        let mut nodes: Vec<Node> = Vec::new();
        let mut places: Vec<Option<NodePosition>> = Vec::with_capacity(entries.len());
        let mut children: Vec<Option<&str>> = Vec::with_capacity(entries.len());
        for entry in &entries {
            let previous = entry.links.previous.as_deref();
            let child = previous.and_then(|previous| match &previous.kind {
                EntryKind::Child(child) if child.lane == entry.lane => Some(child.name.as_str()),
                _ => *children.get(previous.id.position)?,
            });
            let before = previous.and_then(|previous| *places.get(previous.id.position)?);
            places.push(place(entry, child, before, &mut nodes));
            children.push(child);
        }
        mark_branch(self.head.as_deref(), &places, &mut nodes);
        out.array(|out| {
            for node in &nodes {
                out.object(|out| node.write(node.parent.and_then(|parent| nodes.get(parent)), out));
            }
        });
    }
}

/// The entry and those before it in its lane, newest first.
fn in_lane(last: &Entry) -> impl Iterator<Item = &Entry> {
    let earlier = std::iter::successors(Some(last), |entry| entry.links.previous.as_deref());
    earlier.take_while(|entry| entry.lane == last.lane)
}

/// Of the nodes that a step has for its outcomes, marks the one that the head's own entries belong to.
fn mark_branch(head: Option<&Entry>, places: &[Option<NodePosition>], nodes: &mut [Node]) {
    let mut is_marked = vec![false; places.len()];
    for place in Entry::lineage(head).filter_map(|entry| *places.get(entry.id.position)?) {
        if let Some(node) = nodes.get_mut(place.node)
            && let Some(is_marked) = is_marked.get_mut(node.first.id.position)
        {
            node.is_on_branch |= !std::mem::replace(is_marked, true);
        }
    }
}

fn place<'a>(
    entry: &'a Entry,
    child: Option<&'a str>,
    before: Option<NodePosition>,
    nodes: &mut Vec<Node<'a>>,
) -> Option<NodePosition> {
    let is_result = entry.is_result();
    let new_node = if (entry.shown().is_some() && !is_result) || block_of(entry).is_some() {
        let parent = before.map(|place| place.node);
        if let Some(node) = parent.and_then(|index| nodes.get_mut(index)) {
            node.has_children |= node.first.lane == entry.lane;
        }
        Node {
            first: entry,
            last: entry,
            parent,
            has_children: false,
            child,
            is_on_branch: false,
            ending: None,
        }
    } else {
        let before = before?;
        let node = nodes.get_mut(before.node)?;
        let is_own = node.first.lane == entry.lane;
        let can_grow = node.last.id.position == before.end
            && !node.has_children
            && is_own
            && !matches!(node.first.kind, EntryKind::Fold(_));
        let ending = if let EntryKind::RunEnd(ending) = entry.kind { ending } else { None };
        if can_grow && (is_result || matches!(entry.kind, EntryKind::RunEnd(_) | EntryKind::RunPause)) {
            (node.last, node.ending) = (entry, ending);
            return Some(NodePosition { node: before.node, end: entry.id.position });
        }
        if is_own {
            node.ending = node.ending.or(ending);
        }
        if !is_result {
            return Some(before);
        }
        // The tree branches within this step, so the step has a node for each of its outcomes.
        Node { last: entry, has_children: false, ending: None, ..*node }
    };
    nodes.push(new_node);
    Some(NodePosition { node: nodes.len() - 1, end: entry.id.position })
}

fn block_of(entry: &Entry) -> Option<&Block> {
    if let EntryKind::RunStart(start) = &entry.kind { start.block.as_deref() } else { None }
}

impl Node<'_> {
    fn write(&self, parent: Option<&Self>, out: &mut Writer) {
        let first = self.first;
        let within = in_lane(self.last).take_while(|entry| entry.id.position >= first.id.position);
        let shown: Vec<_> = within.filter_map(Entry::shown).collect();
        let (kind, started, summary) = match &first.kind {
            EntryKind::Fold(fold) => ("fold", fold.started, Some(&fold.summary)),
            EntryKind::Message(_, Some(info)) => ("step", info.started, None),
            EntryKind::Message(message, None) if !message.calls().is_empty() => ("step", first.date, None),
            _ => ("message", first.date, None),
        };
        let model =
            if let EntryKind::Message(_, Some(info)) = &first.kind { Some(&info.model) } else { None };
        out.field("id", self.last.id.to_string())
            .field("parentId", parent.map(|parent| parent.last.id.to_string()))
            .field("kind", kind)
            .field("messages", in_call_order(shown.into_iter().rev()).as_slice())
            .field("summary", summary)
            .field("block", block_of(first))
            .field("ending", self.ending)
            .field("model", model)
            .field("child", self.child)
            .field("onBranch", self.is_on_branch)
            .field("usage", self.usage())
            .field("startedAt", started)
            .field("durationMs", if kind == "message" { 0 } else { self.last.date.saturating_sub(started) });
    }

    /// Its own request, and the failed tries and summaries that led up to it.
    fn usage(&self) -> Usage {
        let leading = in_lane(self.first)
            .skip(1)
            .take_while(|entry| matches!(entry.kind, EntryKind::Spend(_) | EntryKind::Background(_)));
        let mut usage = Usage::default();
        leading.chain([self.first]).filter_map(Entry::spend).for_each(|spend| usage.add(&spend.reported()));
        usage
    }
}
