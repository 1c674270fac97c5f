//! The two kinds of layer that the networks are made of: an affine map, and a maxout with layer
//! normalisation.

use super::{
    arrays::Model,
    folder::{Decoded, ensure},
};

/// Rows are multiplied in blocks of exactly this many. The library picks its kernel by the shape of
/// a product, and kernels round differently, so a fixed shape keeps a row's result independent of
/// the batch that it is in.
const BLOCK: usize = 48;

/// y = Wx + b
pub struct Linear {
    pub inputs: usize,
    pub outputs: usize,
    /// One row for each input, the layout that the library multiplies without repacking.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has one row of `inputs` numbers for each number in `bias`.
    pub fn new(inputs: usize, weights: &[f32], bias: Vec<f32>) -> Decoded<Self> {
        let outputs = bias.len();
        ensure(
            !weights.is_empty() && weights.len() == inputs * outputs,
            "the sizes of two layers do not fit",
        )?;
        let weights = (0..inputs)
            .flat_map(|input| weights[input..].iter().step_by(inputs))
            .copied()
            .collect();
        Ok(Linear {
            inputs,
            outputs,
            weights,
            bias,
        })
    }

    pub fn load(model: &Model, layer: &str, nth: usize, inputs: usize) -> Decoded<Self> {
        Linear::new(
            inputs,
            &model.param(layer, nth, "W")?.values,
            model.param(layer, nth, "b")?.values,
        )
    }

    /// Maps consecutive rows.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut mapped = Vec::with_capacity(rows.len() / self.inputs * self.outputs);
        self.for_each(rows.chunks_exact(self.inputs), |row| {
            mapped.extend_from_slice(row)
        });
        mapped
    }

    pub fn apply_one(&self, row: &[f32], output: &mut [f32]) {
        self.multiply(1, row, output);
    }

    /// Hands each mapped row to `take`, in order.
    pub fn for_each<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f32]>,
        mut take: impl FnMut(&[f32]),
    ) {
        let mut block = vec![0.0; BLOCK * self.inputs];
        let mut output = vec![0.0; BLOCK * self.outputs];
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let mut count = 0;
            for (slot, row) in block.chunks_exact_mut(self.inputs).zip(&mut rows) {
                slot.copy_from_slice(row);
                count += 1;
            }
            self.multiply(BLOCK, &block, &mut output);
            output
                .chunks_exact(self.outputs)
                .take(count)
                .for_each(&mut take);
        }
    }

    fn multiply(&self, count: usize, rows: &[f32], output: &mut [f32]) {
        assert!(rows.len() == count * self.inputs && output.len() == count * self.outputs);
        output
            .chunks_exact_mut(self.outputs)
            .for_each(|row| row.copy_from_slice(&self.bias));
        let to = output.as_mut_ptr();
        let left = rows.as_ptr();
        let right = self.weights.as_ptr();
        let m = count;
        let n = self.outputs;
        let k = self.inputs;
        let serial = gemm::Parallelism::None;
        let wide = n as isize;
        let step = k as isize;
        // SAFETY: the assertion keeps the m × k and m × n matrices inside their slices, `new` made
        // the weights k × n, and the output is borrowed exclusively.
        #[rustfmt::skip]
        unsafe {
            gemm::gemm(m, n, k, to, 1, wide, true, left, 1, step, right, 1, wide, 1.0, 1.0, false, false, false, serial)
        };
    }
}

/// Takes the greatest of several affine maps, then normalises: (y − mean) / deviation · gain +
/// shift.
pub struct Maxout {
    /// The outputs of one piece after another.
    pieces: Linear,
    gain: Vec<f32>,
    shift: Vec<f32>,
}

impl Maxout {
    pub fn load(model: &Model, nth: usize, inputs: usize, width: usize) -> Decoded<Self> {
        let weights = model.param("maxout", nth, "W")?;
        let bias = model.param("maxout", nth, "b")?;
        let gain = model.param("layernorm", nth, "G")?;
        let shift = model.param("layernorm", nth, "b")?;
        let [_, pieces] = bias.sides()?;
        let fits = weights.shape == [width, pieces, inputs] && bias.shape[0] == width;
        ensure(
            fits && gain.shape == [width] && shift.shape == [width],
            "a maxout layer has the wrong size",
        )?;
        let by_piece = |values: &[f32], length: usize| -> Vec<f32> {
            let rows =
                (0..pieces).flat_map(|piece| values.chunks(length).skip(piece).step_by(pieces));
            rows.flatten().copied().collect()
        };
        let pieces = Linear::new(
            inputs,
            &by_piece(&weights.values, inputs),
            by_piece(&bias.values, 1),
        )?;
        Ok(Maxout {
            pieces,
            gain: gain.values,
            shift: shift.values,
        })
    }

    pub fn apply<'a>(&self, rows: impl Iterator<Item = &'a [f32]>) -> Vec<f32> {
        let width = self.gain.len();
        let mut output = Vec::with_capacity(rows.size_hint().0 * width);
        self.pieces.for_each(rows, |pieces| {
            let start = output.len();
            output.extend_from_slice(&pieces[..width]);
            let row = &mut output[start..];
            for piece in pieces[width..].chunks_exact(width) {
                row.iter_mut()
                    .zip(piece)
                    .for_each(|(best, &value)| *best = best.max(value));
            }
            let mean = sum(row, |value| value) / width as f32;
            let variance = sum(row, |value| (value - mean) * (value - mean)) / width as f32;
            let scale = (variance + 1e-8).sqrt().recip();
            for ((value, gain), shift) in row.iter_mut().zip(&self.gain).zip(&self.shift) {
                *value = (*value - mean) * scale * gain + shift;
            }
        });
        output
    }
}

/// Adds in eight lanes, since the compiler may not reorder a plain sum to vectorise it.
fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = chunks.iter().fold([0.0; 8], |lanes, chunk| {
        std::array::from_fn(|lane| lanes[lane] + term(chunk[lane]))
    });
    lanes
        .into_iter()
        .chain(rest.iter().map(|&value| term(value)))
        .sum()
}

pub fn add(total: &mut [f32], values: &[f32]) {
    total
        .iter_mut()
        .zip(values)
        .for_each(|(total, value)| *total += value);
}

/// The index of the first greatest score, or 0 if there is none.
pub fn best<T: PartialOrd>(scores: impl IntoIterator<Item = (usize, T)>) -> usize {
    scores
        .into_iter()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map_or(0, |(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_multiplied_and_biased() {
        let layer = Linear::new(3, &[1.0, 10.0, 100.0, 1.0, 1.0, 1.0], vec![0.0, 0.5]).unwrap();
        assert_eq!(
            layer.apply(&[1.0, 2.0, 3.0, 2.0, 3.0, 4.0]),
            [321.0, 6.5, 432.0, 9.5]
        );
    }

    #[test]
    fn a_row_maps_to_the_same_bits_in_any_batch() {
        let wave = |length: usize| {
            (0..length)
                .map(|index| (index as f32).sin())
                .collect::<Vec<_>>()
        };
        let layer = Linear::new(600, &wave(600 * 37), wave(37)).unwrap();
        let rows = wave(600 * (BLOCK + 5));
        let alone: Vec<f32> = rows.chunks(600).flat_map(|row| layer.apply(row)).collect();
        assert_eq!(alone, layer.apply(&rows));
    }

    #[test]
    fn maxout_normalises_the_greatest_pieces() {
        let pieces = Linear::new(1, &[1.0, 0.0, -1.0, 5.0], vec![0.0; 4]).unwrap();
        let layer = Maxout {
            pieces,
            gain: vec![2.0, 2.0],
            shift: vec![0.0, 1.0],
        };
        assert_eq!(layer.apply([1.0].chunks(1)), [-2.0, 3.0]);
    }

    #[test]
    fn weights_of_the_wrong_size_are_refused() {
        assert!(Linear::new(3, &[1.0; 5], vec![0.0; 2]).is_err());
    }
}
