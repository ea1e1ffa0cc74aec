//! `cargo run --release -p embeddings --features hub -- [SENTENCE...]`: how like the first sentence each of the others is.

use anyhow::{Result, ensure};
use embeddings::hub;
use offload::Device;

/// Each is less like the first than the one before.
const SENTENCES: [&str; 4] = [
    "A man is eating food.",
    "A man is eating a piece of bread.",
    "A man is riding a horse.",
    "Interest rates rose again in March.",
];

fn main() -> Result<()> {
    let given = Vec::from_iter(std::env::args().skip(1));
    let sentences =
        if given.is_empty() { SENTENCES.map(String::from).into() } else { given.clone() };
    let device = Device::best()?;
    let vectors = hub::encoder(device.queue()?)?.embed(&hub::tokenise(&sentences)?)?;

    println!("{} on {}", hub::MODEL, device.info());
    let cosine =
        |vector: &Vec<f32>| vector.iter().zip(&vectors[0]).map(|(a, b)| a * b).sum::<f32>();
    let cosines = Vec::from_iter(vectors.iter().map(cosine));
    cosines
        .iter()
        .zip(&sentences)
        .for_each(|(cosine, sentence)| println!("{cosine:7.4}  {sentence}"));
    ensure!((cosines[0] - 1.0).abs() < 1e-5, "the first vector's length is not 1");
    ensure!(
        !given.is_empty() || cosines.is_sorted_by(|a, b| a > b),
        "the sentences are out of order"
    );
    Ok(())
}
