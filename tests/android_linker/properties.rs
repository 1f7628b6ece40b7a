//! Writes `/dev/__properties__`, from which Android's C library reads the system's properties.
//!
//! It is a tree with a node for each part of a dotted name. A node is five numbers and its part:
//! the part's length, and the offsets of its value, its lesser and greater siblings, and its child.

use std::collections::BTreeMap;

const MAGIC: u32 = 0x504f_5250;
const VERSION: u32 = 0xfc6e_d0ab;
const HEADER_SIZE: usize = 128;
const VALUE_SIZE: usize = 92;

#[derive(Default)]
struct Node<'a> {
    property: Option<(&'a str, &'a str)>,
    /// In the C library's order: by length first.
    children: BTreeMap<(usize, &'a str), Node<'a>>,
}

/// The file for these `name=value` lines.
pub fn encode(lines: &str) -> Vec<u8> {
    let mut root = Node::default();
    let properties = lines.lines().filter_map(|line| line.split_once('='));
    for (name, value) in properties.filter(|(_, value)| value.len() < VALUE_SIZE) {
        let node = name
            .split('.')
            .fold(&mut root, |node, part| node.children.entry((part.len(), part)).or_default());
        node.property = Some((name, value));
    }
    let mut tree = Vec::new();
    append_node(&mut tree, "", &root, 0);
    let mut file = Vec::new();
    append(&mut file, &[tree.len() as u32, 0, MAGIC, VERSION], "");
    file.resize(HEADER_SIZE, 0);
    [file, tree].concat()
}

/// Siblings form a chain from the least to the greatest. Gives the node's offset.
fn append_node(tree: &mut Vec<u8>, part: &str, node: &Node, greater: u32) -> u32 {
    let offset = append(tree, &[part.len() as u32, 0, 0, greater, 0], part);
    let value = node.property.map_or(0, |(name, value)| {
        let padding = "\0".repeat(VALUE_SIZE - value.len());
        append(tree, &[(value.len() as u32) << 24], &format!("{value}{padding}{name}"))
    });
    let child = (node.children.iter().rev())
        .fold(0, |greater, ((_, part), child)| append_node(tree, part, child, greater));
    for (field, number) in [(1, value), (4, child)] {
        tree[offset as usize + 4 * field..][..4].copy_from_slice(&number.to_le_bytes());
    }
    offset
}

/// Gives the offset at which they begin.
fn append(bytes: &mut Vec<u8>, numbers: &[u32], text: &str) -> u32 {
    let offset = bytes.len() as u32;
    bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()).chain(text.bytes()));
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    offset
}
