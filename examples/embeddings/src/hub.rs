//! The pretrained model, from the Hugging Face Hub or a copy on this machine.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Error, Result, ensure};
use offload::Queue;
use safetensors::{Dtype, SafeTensors};
use tempfile::NamedTempFile;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Encoder, MAX_TOKENS};

/// The model's name.
pub const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const LAYERS: usize = 6;

/// One of a model's files, which is downloaded the first time and kept under `~/.cache/offload`. `HF_ENDPOINT` names a mirror.
pub fn file(model: &str, name: &str) -> Result<PathBuf> {
    let path = xdg::BaseDirectories::with_prefix("offload/models")
        .place_cache_file(format!("{model}/{name}"))?;
    if !path.exists() {
        let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let url = format!("{hub}/{model}/resolve/main/{name}");
        eprintln!("downloading {url}");
        // Only a whole file gets the name.
        let mut partial = NamedTempFile::new_in(path.parent().context("a file is in a folder")?)?;
        let agent = ureq::builder().timeout_read(Duration::from_secs(300)).build();
        io::copy(&mut agent.get(&url).call()?.into_reader(), &mut partial).context(url)?;
        partial.persist(&path)?;
    }
    Ok(path)
}

/// The model, on a queue's device.
pub fn encoder(queue: Queue) -> Result<Encoder> {
    let bytes = fs::read(file(MODEL, "model.safetensors")?)?;
    let tensors = SafeTensors::deserialize(&bytes)?;
    Encoder::new(queue, LAYERS, &|name| {
        let tensor = tensors.tensor(name)?;
        ensure!(tensor.dtype() == Dtype::F32, "{name} is not of `f32`");
        Ok(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
    })
}

/// The tokens of each sentence. A long one loses its end.
pub fn tokenise(sentences: &[String]) -> Result<Vec<Vec<u32>>> {
    let mut tokenizer =
        Tokenizer::from_file(file(MODEL, "tokenizer.json")?).map_err(Error::from_boxed)?;
    let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::from_boxed)?;
    let encode = |sentence: &String| {
        Ok(tokenizer.encode(&**sentence, true).map_err(Error::from_boxed)?.get_ids().into())
    };
    sentences.iter().map(encode).collect()
}
