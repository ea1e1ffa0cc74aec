//! Sentence embeddings from a BERT encoder, such as all-MiniLM-L6-v2. Sentences of any lengths share a batch, with no padding.

#[cfg(all(feature = "hub", not(offload_device)))]
pub mod hub;
mod kernels;

use std::f32::consts::FRAC_1_SQRT_2;

use anyhow::{Result, ensure};
use offload::{Buffer, Grid, Queue, Shaped};
use offload_algorithms::prelude::*;
use offload_kernel::math::erf;

pub use kernels::MAX_TOKENS;
use kernels::{HEAD, QUERIES, ROW_THREADS};

type Matrix = Shaped<Buffer<f32>, 2>;

/// Gives the elements of a tensor, by its name in the model's file.
pub type Tensors<'a> = &'a dyn Fn(&str) -> Result<Vec<f32>>;

/// A model on a device.
pub struct Encoder {
    queue: Queue,
    words: Matrix,
    positions: Matrix,
    segment: Buffer<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    project: Linear,
    merge: Linear,
    first_norm: Norm,
    expand: Linear,
    contract: Linear,
    second_norm: Norm,
}

/// Its weights have a row for each input.
struct Linear(Matrix, Buffer<f32>);

/// A scale and a bias.
struct Norm([Buffer<f32>; 2]);

impl Encoder {
    /// Uploads a model of so many layers, whose heads are 32 wide.
    pub fn new(queue: Queue, layers: usize, tensor: Tensors<'_>) -> Result<Self> {
        let norm = |name: &str| -> Result<_> {
            let part =
                |part| anyhow::Ok(queue.upload(&tensor(&format!("{name}.LayerNorm.{part}"))?)?);
            Ok(Norm([part("weight")?, part("bias")?]))
        };
        let first_norm = norm("embeddings")?;
        let width = first_norm.0[0].len();
        ensure!(
            width > 0 && width % HEAD == 0,
            "the model's width of {width} is not a number of heads"
        );
        let table = |name: &str| -> Result<Matrix> {
            let values = tensor(&format!("embeddings.{name}_embeddings.weight"))?;
            Ok(queue.upload(&values)?.into_shaped([values.len() / width, width])?)
        };
        let layer = |number| -> Result<_> {
            let name = |name: &str| format!("encoder.layer.{number}.{name}");
            let linear =
                |names: &[&str]| Linear::joining(&queue, tensor, names.iter().map(|it| name(it)));
            Ok(Layer {
                project: linear(&[
                    "attention.self.query",
                    "attention.self.key",
                    "attention.self.value",
                ])?,
                merge: linear(&["attention.output.dense"])?,
                first_norm: norm(&name("attention.output"))?,
                expand: linear(&["intermediate.dense"])?,
                contract: linear(&["output.dense"])?,
                second_norm: norm(&name("output"))?,
            })
        };
        Ok(Self {
            words: table("word")?,
            positions: table("position")?,
            segment: table("token_type")?.into_buffer(),
            layers: (0..layers).map(layer).collect::<Result<_>>()?,
            norm: first_norm,
            queue,
        })
    }

    /// A vector of length 1 for each sentence, which is the numbers of from 1 to [`MAX_TOKENS`] tokens.
    pub fn embed(&self, sentences: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let (queue, device, width) = (&self.queue, self.queue.device(), self.words.shape()[1]);
        let (mut tokens, mut spans, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for sentence in sentences {
            ensure!(
                (1..=MAX_TOKENS).contains(&sentence.len()),
                "a sentence has 1 to {MAX_TOKENS} tokens"
            );
            let (start, len) = (u32::try_from(tokens.len())?, sentence.len() as u32);
            tokens.extend(sentence.iter().zip(0..).map(|(&word, position)| [word, position]));
            spans.push([start, len]);
            parts.extend((0..len).step_by(QUERIES).map(|first| [start, len, first]));
        }
        let (tokens, spans, parts) =
            (queue.upload(&tokens)?, queue.upload(&spans)?, queue.upload(&parts)?);
        let matrix = |rows: usize, columns: usize| {
            anyhow::Ok(queue.uncleared(rows * columns)?.into_shaped([rows, columns])?)
        };
        let (rows, each_row) = (tokens.len(), Grid::new(tokens.len(), ROW_THREADS));
        let normalise = |Norm([scale, bias]): &Norm, x: &mut Matrix| {
            queue.launch(&device.kernel(kernels::layer_norm)?, each_row, (scale, bias, x))
        };

        let mut x = matrix(rows, width)?;
        let arguments = (&tokens, &self.words, &self.positions, &self.segment, &mut x);
        queue.launch(&device.kernel(kernels::look_up)?, each_row, arguments)?;
        normalise(&self.norm, &mut x)?;
        for Layer { project, merge, first_norm, expand, contract, second_norm } in &self.layers {
            let (mut projected, mut mixed) = (matrix(rows, 3 * width)?, matrix(rows, width)?);
            let product = queue.matmul(&x, &project.0);
            product
                .map_with(&project.1, |sum, at, bias| sum + bias[at.column])
                .write(&mut projected)?;
            let grid = Grid::new((parts.len(), width / HEAD), (QUERIES, 2));
            queue.launch(
                &device.kernel(kernels::attend)?,
                grid,
                (&parts, &projected, &mut mixed),
            )?;
            merge.add_to(queue, &mixed, &mut x)?;
            normalise(first_norm, &mut x)?;

            let mut inner = matrix(rows, expand.1.len())?;
            let product = queue.matmul(&x, &expand.0);
            product
                .map_with(&expand.1, |sum, at, bias| gelu(sum + bias[at.column]))
                .write(&mut inner)?;
            contract.add_to(queue, &inner, &mut x)?;
            normalise(second_norm, &mut x)?;
        }
        let (mut pooled, grid) = (matrix(spans.len(), width)?, Grid::new(spans.len(), ROW_THREADS));
        queue.launch(&device.kernel(kernels::pool)?, grid, (&spans, &x, &mut pooled))?;
        Ok(queue.download(pooled.flat())?.chunks(width).map(Vec::from).collect())
    }
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + erf(x * FRAC_1_SQRT_2))
}

impl Linear {
    /// One layer with the outputs of several. The file has a row for each output.
    fn joining(
        queue: &Queue,
        tensor: Tensors<'_>,
        names: impl Iterator<Item = String>,
    ) -> Result<Self> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            weights.extend(tensor(&format!("{name}.weight"))?);
            bias.extend(tensor(&format!("{name}.bias"))?);
        }
        let (inputs, outputs) = (weights.len() / bias.len().max(1), bias.len());
        ensure!(inputs * outputs == weights.len(), "a layer's weights do not fit its bias");
        let turned = Vec::from_iter(
            (0..weights.len()).map(|at| weights[at % outputs * inputs + at / outputs]),
        );
        Ok(Self(queue.upload(&turned)?.into_shaped([inputs, outputs])?, queue.upload(&bias)?))
    }

    fn add_to(&self, queue: &Queue, input: &Matrix, sum: &mut Matrix) -> offload::Result<()> {
        queue
            .matmul(input, &self.0)
            .map_with(&self.1, |sum, at, bias| sum + bias[at.column])
            .add_to(sum)
    }
}
