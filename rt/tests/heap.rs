//! The mark-and-sweep heap.

use machdesc_rt::heap::{Collection, Gc, Heap, Marker, Trace};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Default)]
struct Node(Vec<Gc<Node>>);

impl Trace for Node {
    fn trace(&self, marker: &mut Marker) {
        self.0.trace(marker);
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let mut heap = Heap::new();
    let head =
        (0..300_000).fold(None, |next: Option<_>, _| Some(heap.alloc(Node(Vec::from_iter(next)))));
    assert_eq!(heap.collect(&head), Collection { live: 300_000, freed: 0 });
    assert_eq!(heap.collect(&()), Collection { live: 0, freed: 300_000 });
}

#[test]
#[should_panic(expected = "this `heap::Node` has been collected: no root reached it")]
fn a_stale_handle_never_names_the_next_object_in_its_slot() {
    let mut heap = Heap::new();
    let stale = heap.alloc(Node::default());
    heap.collect(&());
    let fresh = heap.alloc(Node::default());
    heap[stale].0.push(fresh);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn exactly_what_is_reachable_lives(edges in prop::collection::vec((0..20_usize, 0..20_usize), 0..30)) {
        let mut heap = Heap::new();
        let nodes: Vec<_> = (0..20).map(|_| heap.alloc(Node::default())).collect();
        edges.iter().for_each(|&(from, to)| heap[nodes[from]].0.push(nodes[to]));
        let mut reached: Vec<bool> = (0..20).map(|node| node == 0).collect();
        for &(from, to) in edges.iter().cycle().take(20 * edges.len()) {
            reached[to] |= reached[from];
        }
        heap.collect(&nodes[0]);
        prop_assert_eq!(nodes.iter().map(|&node| heap.get(node).is_some()).collect::<Vec<_>>(), reached);
    }
}
