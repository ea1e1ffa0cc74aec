//! The bytes of an array section that has gaps, which only `target update` takes.
#![allow(unsafe_code)]

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use crate::abi::Axis;

const MOST_AXES: usize = 32;

/// Reads an item's axes. Its `size` is their number, unless the last length is no constant: clang then leaves the bytes
/// of that many elements there.
///
/// # Safety
///
/// The arguments must be a strided item's.
pub(crate) unsafe fn axes(start: *const Axis, size: usize) -> Option<Vec<Axis>> {
    let mut axes = Vec::new();
    while size > 0 && axes.len() < MOST_AXES {
        // SAFETY: the caller's promise, and the last has not been found.
        axes.push(unsafe { start.add(axes.len()).read() });
        if let [.., inner, Axis { offset: 0, count: 1, stride }] = axes[..]
            && (axes.len() == size || inner.count.checked_mul(stride) == Some(size))
        {
            break;
        }
    }
    (axes.len() < MOST_AXES).then_some(axes)
}

/// The runs of the section of the array at `base`. `text` is the section in the source.
pub(crate) fn runs(base: usize, axes: &[Axis], text: &str) -> Result<Vec<Range<usize>>> {
    let Some((element, axes)) = axes.split_last() else { return Ok(Vec::new()) };
    let (mut starts, mut bytes) = (vec![base], element.count * element.stride);
    let subscripts = last_subscripts(text);
    ensure!(
        subscripts.iter().all(|it| it.contains(':')),
        "clang leaves out the plain subscripts of {text}; write each `[i]` as `[i:1]`"
    );
    for (depth, axis) in axes.iter().rev().enumerate() {
        // clang does not say how large a row is, only how far apart the section's rows are.
        let row = match depth {
            0 => Some(element.stride),
            _ if axis.offset == 0 => Some(0),
            _ => {
                subscripts.iter().rev().nth(depth).and_then(|it| axis.stride.checked_div(step(it)?))
            }
        };
        let row = row.with_context(|| {
            format!(
                "the first row of {text} cannot be found; write its stride as a number, and compile without `-g0`"
            )
        })?;
        let count = if starts.len() == 1 && axis.stride == bytes {
            bytes *= axis.count;
            1
        } else {
            axis.count
        };
        let first = axis.offset * row;
        let each = |step| starts.iter().map(move |start| start + first + step * axis.stride);
        starts = (0..count).flat_map(each).collect();
    }
    Ok(starts.into_iter().map(|start| start..start + bytes).collect())
}

/// The subscripts at the end of a text, without what they have in brackets.
fn last_subscripts(text: &str) -> Vec<String> {
    let (mut subscripts, mut depth) = (Vec::<String>::new(), 0_usize);
    for character in text.trim_end_matches('`').chars() {
        match (character, depth) {
            ('[', 0) => subscripts.push(String::new()),
            (_, 0) => subscripts.clear(),
            (']' | ')', _) => {}
            (_, 1) => subscripts.last_mut().into_iter().for_each(|it| it.push(character)),
            _ => {}
        }
        depth = match character {
            '[' | '(' => depth + 1,
            ']' | ')' => depth.saturating_sub(1),
            _ => depth,
        };
    }
    subscripts
}

/// A subscript's stride, if it is a plain number or is left out.
fn step(subscript: &str) -> Option<usize> {
    match subscript.split(':').collect::<Vec<_>>()[..] {
        _ if subscript.contains('?') => None,
        [_, _] => Some(1),
        [_, _, step] => step.trim().parse().ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stride_is_read_only_where_it_is_certain() {
        let text = "`s[i].m[a[1:2:3]:n][::4][1:2:step][c ? 1 : 2:3][f(c ? 1 : 2):3:5]`";
        let found = Vec::from_iter(last_subscripts(text).iter().map(|it| step(it)));
        assert_eq!(found, [Some(1), Some(4), None, None, Some(5)]);
    }

    #[test]
    fn a_section_starts_at_its_first_index() {
        let axis = |offset, count, stride| Axis { offset, count, stride };
        let axes = [axis(1, 2, 64), axis(2, 3, 4), axis(0, 1, 4)];
        assert_eq!(runs(1000, &axes, "`m[1:2:2][2:3]`").unwrap(), [1040..1052, 1104..1116]);
        for text in ["`m[1:2:k][2:3]`", "`m[1][1:2:2][2:3]`"] {
            let error = runs(1000, &axes, text).unwrap_err();
            assert!(error.to_string().contains(text), "{error}");
        }
    }
}
