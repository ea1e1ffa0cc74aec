//! A small model with made-up weights, beside the same arithmetic in plain loops of `f64`.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use offload::Device;
use offload_kernel::math::erf;

use embeddings::{Encoder, MAX_TOKENS};

const HEAD: usize = 32;
const WIDTH: usize = 2 * HEAD;
const INNER: usize = 40;
const WORDS: usize = 50;

type Rows = Vec<Vec<f64>>;

fn tensor(name: &str) -> Vec<f32> {
    let outputs = if name.contains("intermediate") { INNER } else { WIDTH };
    let len = match name {
        _ if name.ends_with("bias") || name.contains("LayerNorm") => outputs,
        _ if name.contains("_embeddings") => WORDS * WIDTH,
        _ if name.contains("attention") => WIDTH * WIDTH,
        _ => INNER * WIDTH,
    };
    let draw = |index: usize| {
        let mut hasher = DefaultHasher::new();
        (name, index).hash(&mut hasher);
        (hasher.finish() % 1000) as f32 / 1000.0 - 0.5
    };
    (0..len).map(draw).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn wide(name: &str, part: &str) -> Vec<f64> {
    tensor(&format!("{name}.{part}")).into_iter().map(f64::from).collect()
}

fn linear(x: &Rows, name: &str) -> Rows {
    let (weights, bias) = (wide(name, "weight"), wide(name, "bias"));
    let row = |row: &Vec<f64>| {
        weights.chunks(row.len()).zip(&bias).map(|(own, bias)| dot(own, row) + bias).collect()
    };
    x.iter().map(row).collect()
}

fn norm_of_sum(x: &Rows, y: &Rows, name: &str) -> Rows {
    let (scale, bias) = (wide(name, "LayerNorm.weight"), wide(name, "LayerNorm.bias"));
    let row = |(x, y): (&Vec<f64>, &Vec<f64>)| {
        let mean = x.iter().chain(y).sum::<f64>() / WIDTH as f64;
        let centred = Vec::from_iter(x.iter().zip(y).map(|(x, y)| x + y - mean));
        let deviation = (dot(&centred, &centred) / WIDTH as f64).sqrt();
        (0..WIDTH).map(|at| centred[at] / deviation * scale[at] + bias[at]).collect()
    };
    x.iter().zip(y).map(row).collect()
}

fn attention(x: &Rows, name: &str) -> Rows {
    let [queries, keys, values] =
        ["query", "key", "value"].map(|part| linear(x, &format!("{name}.{part}")));
    let element = |query: &[f64], at: usize| {
        let head = at / HEAD * HEAD..at / HEAD * HEAD + HEAD;
        let weight = |key: &Vec<f64>| {
            (dot(&query[head.clone()], &key[head.clone()]) / (HEAD as f64).sqrt()).exp()
        };
        let mixed: f64 = keys.iter().zip(&values).map(|(key, value)| weight(key) * value[at]).sum();
        mixed / keys.iter().map(weight).sum::<f64>()
    };
    queries.iter().map(|query| (0..WIDTH).map(|at| element(query, at)).collect()).collect()
}

fn reference(sentence: &[u32]) -> Vec<f64> {
    let [words, positions, segments] = ["word", "position", "token_type"]
        .map(|name| wide(&format!("embeddings.{name}_embeddings"), "weight"));
    let words =
        sentence.iter().map(|&word| words[word as usize * WIDTH..][..WIDTH].into()).collect();
    let places =
        positions.chunks(WIDTH).map(|row| row.iter().zip(&segments).map(|(a, b)| a + b).collect());
    let x = norm_of_sum(&words, &places.collect(), "embeddings");

    let name = |name| format!("encoder.layer.0.{name}");
    let merged = linear(&attention(&x, &name("attention.self")), &name("attention.output.dense"));
    let x = norm_of_sum(&x, &merged, &name("attention.output"));
    let mut inner = linear(&x, &name("intermediate.dense"));
    inner.iter_mut().flatten().for_each(|x| *x *= 0.5 + 0.5 * erf(*x / 2f64.sqrt()));
    let x = norm_of_sum(&x, &linear(&inner, &name("output.dense")), &name("output"));

    let sums = Vec::from_iter((0..WIDTH).map(|at| x.iter().map(|row| row[at]).sum()));
    sums.iter().map(|sum| sum / dot(&sums, &sums).sqrt()).collect()
}

fn encoder(device: &Device) -> Result<Encoder> {
    Encoder::new(device.queue()?, 1, &|name| Ok(tensor(name)))
}

fn check_on(device: &Device) -> Result<()> {
    let sentences =
        [1, 35, 9].map(|len| Vec::from_iter((0..len).map(|at| (7 * at + len) % WORDS as u32)));
    let vectors = encoder(device)?.embed(&sentences)?;
    assert_eq!(vectors.concat().len(), sentences.len() * WIDTH);
    for (vector, sentence) in vectors.into_iter().zip(sentences) {
        for (own, expected) in vector.into_iter().zip(reference(&sentence)) {
            assert!((f64::from(own) - expected).abs() < 1e-6, "{own} is not {expected}");
        }
    }
    Ok(())
}

#[test]
fn it_agrees_with_plain_loops() -> Result<()> {
    check_on(&Device::best()?)
}

#[test]
#[cfg(debug_assertions)]
fn again_on_the_checked_device() -> Result<()> {
    check_on(&Device::by_id("checked")?)
}

#[test]
fn bad_sentences_are_errors() -> Result<()> {
    let encoder = encoder(&Device::best()?)?;
    assert!(encoder.embed(&[])?.is_empty());
    for sentence in [vec![], vec![0; MAX_TOKENS + 1], vec![WORDS as u32]] {
        assert!(encoder.embed(&[sentence]).is_err());
    }
    Ok(())
}
