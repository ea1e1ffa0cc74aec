//! What a thread knows to have happened: a map from sets of threads to times.
//!
//! It is a persistent trie. Passing it on copies a pointer, and a union stops wherever the two sides
//! share a node, so a chain of a million threads that each add one fact stays near linear.

use std::rc::Rc;

const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;

/// A reading of a block's clock.
pub(crate) type Time = u32;

/// All that the threads of each key did before its time has happened. A missing key has time 0.
#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    root: Option<Rc<Node>>,
    /// The levels of branches above the leaves.
    height: u32,
}

enum Node {
    Leaf([Time; WIDTH]),
    Branch([Option<Rc<Node>>; WIDTH]),
}

fn digit(key: u64, level: u32) -> usize {
    (key >> (level * BITS)) as usize % WIDTH
}

impl Knowledge {
    pub(crate) fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    fn has_room_for(&self, key: u64) -> bool {
        (key >> (self.height * BITS)) < WIDTH as u64
    }

    pub(crate) fn time_of(&self, key: u64) -> Time {
        let (mut node, mut level) = (&self.root, self.height);
        if !self.has_room_for(key) {
            return 0;
        }
        loop {
            match node.as_deref() {
                None => return 0,
                Some(Node::Leaf(times)) => return times[digit(key, 0)],
                Some(Node::Branch(children)) => node = &children[digit(key, level)],
            }
            level -= 1;
        }
    }

    /// Adds one fact.
    pub(crate) fn learn(&mut self, key: u64, time: Time) {
        if self.time_of(key) < time {
            while !self.has_room_for(key) {
                self.grow();
            }
            self.root = Some(with_time(self.root.as_deref(), self.height, key, time));
        }
    }

    /// Adds all that `other` knows. Where the two agree, the nodes of `other` are kept.
    pub(crate) fn join(&mut self, other: &Self) {
        if other.is_empty() {
            return;
        }
        let mut other = other.clone();
        while self.height < other.height {
            self.grow();
        }
        while other.height < self.height {
            other.grow();
        }
        self.root = union(&self.root, &other.root).0;
    }

    fn grow(&mut self) {
        self.height += 1;
        if let Some(root) = self.root.take() {
            let mut children = [const { None }; WIDTH];
            children[0] = Some(root);
            self.root = Some(Rc::new(Node::Branch(children)));
        }
    }
}

fn with_time(node: Option<&Node>, level: u32, key: u64, time: Time) -> Rc<Node> {
    let at = digit(key, level);
    Rc::new(if level == 0 {
        let mut times = if let Some(Node::Leaf(times)) = node { *times } else { [0; WIDTH] };
        times[at] = time;
        Node::Leaf(times)
    } else {
        let mut children =
            if let Some(Node::Branch(old)) = node { old.clone() } else { [const { None }; WIDTH] };
        children[at] = Some(with_time(children[at].as_deref(), level - 1, key, time));
        Node::Branch(children)
    })
}

/// The union of two nodes of one level, and whether it says no more than the left and the right.
fn union(left: &Option<Rc<Node>>, right: &Option<Rc<Node>>) -> (Option<Rc<Node>>, bool, bool) {
    let (a, b) = match (left, right) {
        (Some(a), Some(b)) if !Rc::ptr_eq(a, b) => (a, b),
        (Some(_), None) => return (left.clone(), true, false),
        (None, Some(_)) => return (right.clone(), false, true),
        _ => return (right.clone(), true, true),
    };
    let (mut is_left, mut is_right) = (true, true);
    let node = match (&**a, &**b) {
        (Node::Leaf(a), Node::Leaf(b)) => {
            let times = std::array::from_fn(|at| a[at].max(b[at]));
            (is_left, is_right) = (times == *a, times == *b);
            Node::Leaf(times)
        }
        (Node::Branch(a), Node::Branch(b)) => Node::Branch(std::array::from_fn(|at| {
            let (child, as_left, as_right) = union(&a[at], &b[at]);
            (is_left, is_right) = (is_left && as_left, is_right && as_right);
            child
        })),
        _ => unreachable!("both tries have the same height"),
    };
    let node = match (is_left, is_right) {
        (_, true) => b.clone(),
        (true, _) => a.clone(),
        _ => Rc::new(node),
    };
    (Some(node), is_left, is_right)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn key() -> impl Strategy<Value = u64> {
        prop_oneof![0..20u64, 0..5000u64, any::<u64>()]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn it_agrees_with_a_plain_map(
            steps in prop::collection::vec((0..4usize, 0..4usize, key(), 0..9u32), 0..60),
        ) {
            let mut tries: [Knowledge; 4] = Default::default();
            let mut maps: [HashMap<u64, Time>; 4] = Default::default();
            for &(to, from, key, time) in &steps {
                tries[to].learn(key, time);
                tries[to].join(&tries[from].clone());
                for (key, time) in maps[from].clone().into_iter().chain([(key, time)]) {
                    let known = maps[to].entry(key).or_default();
                    *known = time.max(*known);
                }
            }
            for (trie, map) in tries.iter().zip(&maps) {
                for (_, _, key, _) in &steps {
                    prop_assert_eq!(trie.time_of(*key), map.get(key).copied().unwrap_or(0));
                }
            }
        }
    }

    #[test]
    fn a_union_with_a_descendant_makes_no_node() {
        let mut old = Knowledge::default();
        (0..1000).for_each(|key| old.learn(key, 1));
        let mut new = old.clone();
        new.learn(500, 2);
        let root = |known: &Knowledge| Rc::as_ptr(known.root.as_ref().unwrap());
        let expected = root(&new);
        new.join(&old);
        old.join(&new);
        assert_eq!([root(&old), root(&new)], [expected; 2]);
    }
}
