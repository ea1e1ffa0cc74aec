//! Telling which instance of one build is which of the other.
//!
//! A name is not enough. Two versions of a crate give their types the same ones, and a closure's number changes
//! if `cfg` removes an earlier one. So instances that might be taken for each other go by where they are used.
//! One that stays in doubt is left out, and the program then gets an error for it.

use std::collections::{BTreeMap, BTreeSet};

use super::Found;

/// Indices of some instances in each build.
type Sides = [Vec<usize>; 2];

/// In the order of `ours`.
pub(super) fn pairs<'a>(ours: &'a [Found], theirs: &'a [Found]) -> Vec<(&'a Found, &'a Found)> {
    let builds = [ours, theirs];
    let mut groups = BTreeMap::<_, Sides>::new();
    for (side, build) in builds.into_iter().enumerate() {
        for (index, found) in build.iter().enumerate() {
            groups.entry((without_numbers(&found.name), found.is_unsafe)).or_default()[side]
                .push(index);
        }
    }
    let paired = BTreeMap::from_iter(groups.values().flat_map(|group| within(builds, group)));
    paired.into_iter().map(|(our, their)| (&ours[our], &theirs[their])).collect()
}

fn within(builds: [&[Found]; 2], group: &Sides) -> Vec<(usize, usize)> {
    let are_used_together = |&(our, their): &(usize, usize)| {
        !builds[0][our].outermost.is_disjoint(&builds[1][their].outermost)
    };
    if let [&[our], &[their]] = [&*group[0], &*group[1]]
        && (!builds[0][our].name.contains('#') || are_used_together(&(our, their)))
    {
        return vec![(our, their)];
    }
    let mut at_sites = BTreeMap::<_, Sides>::new();
    for side in 0..2 {
        for &index in &group[side] {
            for site in &builds[side][index].sites {
                at_sites.entry(site).or_default()[side].push(index);
            }
        }
    }
    // The fewer instances a place leads to, the more it says.
    let mut at_sites = Vec::from_iter(at_sites.into_values());
    at_sites.sort_by_key(|[ours, theirs]| ours.len().max(theirs.len()));
    let mut paired = BTreeSet::new();
    for proposed in at_sites.iter().filter_map(|here| at_one_site(builds, here)) {
        let contradicts = |&(our, their): &(usize, usize)| {
            paired.iter().any(|known: &(usize, usize)| (known.0 == our) != (known.1 == their))
        };
        if !proposed.iter().any(contradicts) && proposed.iter().all(are_used_together) {
            paired.extend(proposed);
        }
    }
    paired.into_iter().collect()
}

/// A place that leads to several, as one in a macro does, pairs them if their whole names are the same in both builds.
fn at_one_site(builds: [&[Found]; 2], [ours, theirs]: &Sides) -> Option<Vec<(usize, usize)>> {
    if let (&[our], &[their]) = (&**ours, &**theirs) {
        return Some(vec![(our, their)]);
    }
    let by_name = |side: usize, indices: &[usize]| {
        let named =
            BTreeMap::from_iter(indices.iter().map(|&index| (&builds[side][index].name, index)));
        (named.len() == indices.len()).then_some(named)
    };
    let (ours, theirs) = (by_name(0, ours)?, by_name(1, theirs)?);
    ours.keys().eq(theirs.keys()).then(|| ours.into_values().zip(theirs.into_values()).collect())
}

/// `main::{closure}` for `main::{closure#1}`.
fn without_numbers(name: &str) -> String {
    let pieces =
        name.split('#').map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each instance is a closure's number and the lines that lead to it. Gives the pairs as indices.
    fn pair(ours: &[(u32, &[u32])], theirs: &[(u32, &[u32])]) -> Vec<(u64, u64)> {
        let found = |(index, &(number, lines)): (usize, &(u32, &[u32]))| Found {
            name: format!("map::<main::{{closure#{number}}}>"),
            is_unsafe: false,
            id: [index as u64; 2],
            sites: lines.iter().map(|&line| (String::new(), line, 1)).collect(),
            outermost: lines.last().map(|&line| (String::new(), line, 1)).into_iter().collect(),
            chosen_at: None,
            contents: Vec::new(),
            describer: String::new(),
            unproven: 0,
        };
        let [ours, theirs] =
            [ours, theirs].map(|it| Vec::from_iter(it.iter().enumerate().map(found)));
        pairs(&ours, &theirs).iter().map(|(our, their)| (our.id[0], their.id[0])).collect()
    }

    #[test]
    fn a_place_counts_for_more_than_a_number() {
        assert_eq!(pair(&[(0, &[1, 6])], &[(0, &[1, 5]), (1, &[1, 6])]), [(0, 1)]);
        assert_eq!(pair(&[(0, &[1, 6]), (1, &[1, 7])], &[(0, &[1, 5]), (1, &[1, 6])]), [(0, 1)]);
    }

    #[test]
    fn a_closure_that_only_one_build_has_is_not_taken_for_another() {
        assert_eq!(pair(&[(0, &[1, 7])], &[(0, &[1, 5])]), []);
        assert_eq!(pair(&[(0, &[1, 7]), (1, &[1, 6])], &[(0, &[1, 5]), (1, &[1, 6])]), [(1, 1)]);
    }

    #[test]
    fn closures_of_one_place_go_by_their_numbers_if_none_is_missing() {
        let both: &[(u32, &[u32])] = &[(0, &[1, 5]), (1, &[1, 5])];
        assert_eq!(pair(both, both), [(0, 0), (1, 1)]);
        assert_eq!(pair(&both[..1], both), []);
    }

    #[test]
    fn namesakes_of_one_place_are_left_out() {
        let both: &[(u32, &[u32])] = &[(0, &[5]), (0, &[5])];
        assert_eq!(pair(both, both), []);
    }
}
