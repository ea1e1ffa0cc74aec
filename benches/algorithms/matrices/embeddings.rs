//! The `embeddings` example on the host, beside ONNX Runtime. `BENCH_ONNXRUNTIME` names that library.
//!
//! Both start from tokens in the host's memory. A batch's sentences are as long as each other, so that ONNX Runtime needs
//! no padding, and its time leaves out the pooling.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use embeddings::hub;
use offload::Device;
use ort::session::Session;
use ort::value::Tensor;

use super::{HOW_TO_COMPARE, conclude};
use crate::race::race;

/// How many sentences, and the tokens of each.
const BATCHES: [(usize, usize); 5] = [(1, 16), (1, 128), (8, 32), (32, 16), (8, 256)];

const TEXT: &str = "A kernel is a function that a device runs once for each thread of a grid, and the threads of one \
    block can share memory. Most of a language model's time goes on products of matrices, whose rows are its tokens. ";

const ROUNDS: usize = 3;

pub(crate) fn beside_onnxruntime() -> Result<()> {
    let library = std::env::var_os("BENCH_ONNXRUNTIME").context(HOW_TO_COMPARE)?;
    let device = Device::host()?;
    let environment = ort::init_from(library)?.build()?;
    let builder =
        Session::builder(&environment)?.with_intra_threads(device.info().compute_units as usize);
    let model = hub::file("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")?;
    let mut session = builder.map_err(|error| anyhow!("{error}"))?.commit_from_file(model)?;
    let (encoder, text) =
        (hub::encoder(device.queue()?)?, hub::tokenise(&[TEXT.repeat(8)])?.concat());

    println!("Milliseconds for a batch, on {}", device.info());
    println!(
        "{:<16}{:>9}{:>13}{:>7}{:>12}",
        "embeddings", "offload", "onnxruntime", "ratio", "difference"
    );
    let mut ratios = Vec::new();
    for (count, len) in BATCHES {
        let sentences = Vec::from_iter((0..count).map(|at| sentence(&text, at, len)));
        let (mut vectors, mut states, [mut own, mut other]) =
            (Vec::new(), Vec::new(), [f64::INFINITY; 2]);
        for _ in 0..ROUNDS {
            own = own.min(alone(|| encoder.embed(&sentences).map(|found| vectors = found))?);
            other = other.min(alone(|| run(&mut session, &sentences).map(|found| states = found))?);
        }
        let expected = states.chunks(states.len() / count).flat_map(|tokens| pool(tokens, len));
        let differences = vectors
            .concat()
            .into_iter()
            .zip(expected)
            .map(|(own, other)| (f64::from(own) - other).abs());
        let difference = differences.max_by(f64::total_cmp).context("there are no vectors")?;
        let (name, ratio) = (format!("{count} x {len} tokens"), other / own);
        println!(
            "{name:<16}{:>9.2}{:>13.2}{ratio:>7.2}{difference:>12.1e}",
            own * 1e3,
            other * 1e3
        );
        ensure!(difference < 1e-6, "the vectors differ");
        ratios.push(ratio);
    }
    conclude(&ratios, 1.0);
    Ok(())
}

/// Times some work once the other side's threads have stopped spinning.
fn alone(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    std::thread::sleep(Duration::from_millis(100));
    let mut sample = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    Ok(race([&mut sample])?[0])
}

/// Some of a text's words, between its first and last tokens, which mark a sentence's ends.
fn sentence(text: &[u32], skipped: usize, len: usize) -> Vec<u32> {
    let words = text[1..text.len() - 1].iter().cycle().skip(skipped).take(len - 2);
    text.first().into_iter().chain(words).chain(text.last()).copied().collect()
}

/// The last layer's vector for each token.
fn run(session: &mut Session, sentences: &[Vec<u32>]) -> Result<Vec<f32>> {
    let (shape, words) = ([sentences.len(), sentences[0].len()], sentences.concat());
    let tensor = |of: fn(u32) -> i64| {
        Tensor::from_array((shape, Vec::from_iter(words.iter().copied().map(of))))
    };
    let inputs = ort::inputs! {
        "input_ids" => tensor(i64::from)?,
        "attention_mask" => tensor(|_| 1)?,
        "token_type_ids" => tensor(|_| 0)?,
    };
    Ok(session.run(inputs)?[0].try_extract_tensor::<f32>()?.1.into())
}

fn pool(tokens: &[f32], len: usize) -> Vec<f64> {
    let width = tokens.len() / len;
    let sums = Vec::from_iter(
        (0..width).map(|x| tokens[x..].iter().step_by(width).copied().map(f64::from).sum::<f64>()),
    );
    let length = sums.iter().map(|sum| sum * sum).sum::<f64>().sqrt();
    sums.into_iter().map(|sum| sum / length).collect()
}
