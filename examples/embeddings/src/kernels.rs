//! The layers that are not matrix products. Each matrix has a row for each token, one sentence after another.

use offload_kernel::prelude::*;
use offload_kernel::tile::Tile;

/// The width of one head of attention.
pub(crate) const HEAD: usize = 32;

/// The most tokens of a sentence.
pub const MAX_TOKENS: usize = 256;

/// How many tokens' attention a block works out.
pub(crate) const QUERIES: usize = 32;

/// The threads that share a row.
pub(crate) const ROW_THREADS: usize = 32;

/// This thread's share of a row.
fn own_columns(width: usize) -> impl Iterator<Item = usize> {
    (0..width / ROW_THREADS).map(|turn| turn * ROW_THREADS + thread::index().x)
}

fn sum_of_row(width: usize, term: impl Fn(usize) -> f32) -> f32 {
    lane::all().reduce(own_columns(width).map(term).sum(), |a, b| a + b)
}

/// Each of `tokens` is a word's number and its position in the sentence.
#[kernel(block = ROW_THREADS)]
pub(crate) fn look_up(
    tokens: &[[u32; 2]],
    words: Slice2<'_, f32>,
    positions: Slice2<'_, f32>,
    segment: &[f32],
    out: Slice2<'_, Slot<f32>>,
) {
    let row = block::index().x;
    let [word, position] = tokens[row].map(|number| number as usize);
    for x in own_columns(out.width()) {
        out[row][x].set(words[word][x] + segment[x] + positions[position][x]);
    }
}

#[kernel(block = ROW_THREADS)]
pub(crate) fn layer_norm(scale: &[f32], bias: &[f32], values: Slice2<'_, Slot<f32>>) {
    let (row, width) = (values.row(block::index().x), values.width());
    let mean = sum_of_row(width, |x| row[x].get()) / width as f32;
    let variance = sum_of_row(width, |x| (row[x].get() - mean).powi(2)) / width as f32;
    let factor = (variance + 1e-12).sqrt().recip();
    for x in own_columns(width) {
        row[x].update(|value| ((value - mean) * factor).mul_add(scale[x], bias[x]));
    }
}

/// A row of `projected` has every head's query, then their keys, and then their values. Along `x` the grid has `parts`, each of
/// which is a sentence's first row, its length, and a block's first query in it. Along `y` it has the heads.
#[kernel(block = (QUERIES, 2))]
pub(crate) fn attend(parts: &[[u32; 3]], projected: Slice2<'_, f32>, out: Slice2<'_, Slot<f32>>) {
    const ROWS: usize = 8;
    let queries: &[[Slot<f32>; QUERIES]; HEAD] = block::shared();
    let weights: &[[Slot<f32>; QUERIES]; MAX_TOKENS] = block::shared();
    let totals: &[Slot<f32>; QUERIES] = block::shared();
    let [start, len, first] = parts[block::index().x].map(|number| number as usize);
    let (head, t) = (block::index().y * HEAD, thread::index());
    // Tiles overhang a sentence's end, and there they repeat its last token.
    let of = |token: usize, kind: usize| {
        &projected.row(start + token.min(len - 1))[kind * out.width() + head..][..HEAD]
    };
    let (group, groups) = (t.y * QUERIES / lane::count(), 2 * QUERIES / lane::count());

    let own = &of(first + t.x, 0)[t.y * HEAD / 2..][..HEAD / 2];
    (0..HEAD / 2).for_each(|d| queries[t.y * HEAD / 2 + d][t.x].set(own[d]));
    block::sync();

    for top in (group..len.div_ceil(ROWS)).step_by(groups).map(|tile| tile * ROWS) {
        let mut scores = Tile::<f32, ROWS, QUERIES>::zeroed();
        scores.add_product(HEAD, |key, d| of(top + key, 1)[d], |d, query| queries[d][query].get());
        scores
            .store(|key, query, score| weights[top + key][query].set(score / (HEAD as f32).sqrt()));
    }
    block::sync();

    if t.y == 0 {
        let own = || weights[..len].iter().map(|key| &key[t.x]);
        let highest = own().map(Slot::get).fold(f32::MIN, f32::max);
        own().for_each(|score| score.update(|score| (score - highest).exp()));
        totals[t.x].set(own().map(Slot::get).sum());
    }
    block::sync();

    for top in (group..HEAD / ROWS).step_by(groups).map(|tile| tile * ROWS) {
        let mut mixed = Tile::<f32, ROWS, QUERIES>::zeroed();
        mixed.add_product(
            len,
            |d, key| of(key, 2)[top + d],
            |key, query| weights[key][query].get(),
        );
        mixed.store(|d, query, sum| queries[top + d][query].set(sum / totals[query].get()));
    }
    block::sync();

    for query in (t.y..QUERIES.min(len - first)).step_by(2) {
        out[start + first + query][head + t.x].set(queries[t.x][query].get());
    }
}

/// The mean of each sentence's rows, scaled to a length of 1. Each of `sentences` is its first row and its length.
#[kernel(block = ROW_THREADS)]
pub(crate) fn pool(sentences: &[[u32; 2]], tokens: Slice2<'_, f32>, out: Slice2<'_, Slot<f32>>) {
    let [start, len] = sentences[block::index().x].map(|number| number as usize);
    let (row, width) = (out.row(block::index().x), out.width());
    for x in own_columns(width) {
        row[x].set((start..start + len).map(|token| tokens[token][x]).sum());
    }
    let length = sum_of_row(width, |x| row[x].get().powi(2)).sqrt().max(1e-12);
    own_columns(width).for_each(|x| row[x].update(|sum| sum / length));
}
