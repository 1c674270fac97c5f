//! Decodes the containers that a pipeline keeps its numbers in: Thinc's MessagePack models, NumPy
//! arrays, and MessagePack maps with a million entries.

use std::{collections::HashMap, fmt, io::Read, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, MapAccess, Visitor},
};

use super::folder::{Decoded, ensure};

pub struct Array {
    pub shape: Vec<usize>,
    /// In row-major order.
    pub values: Vec<f32>,
}

impl Array {
    fn new(shape: Vec<usize>, values: Vec<f32>) -> Decoded<Self> {
        let size = shape
            .iter()
            .try_fold(1usize, |size, &side| size.checked_mul(side));
        ensure(
            size == Some(values.len()),
            "an array is not as long as its shape says",
        )?;
        Ok(Array { shape, values })
    }

    /// Reads a `.npy` file of little-endian floats, narrowing doubles.
    pub fn from_npy(mut reader: impl Read) -> Decoded<Self> {
        let header = npyz::NpyHeader::from_reader(&mut reader)?;
        ensure(
            header.order() == npyz::Order::C,
            "an array is not in row-major order",
        )?;
        let kind = header.dtype().descr();
        let mut values = Vec::new();
        let mut block = Vec::new();
        while reader.by_ref().take(1 << 16).read_to_end(&mut block)? > 0 {
            append_floats(&mut values, kind.trim_matches('\''), &block)?;
            block.clear();
        }
        Array::new(
            header.shape().iter().map(|&side| side as usize).collect(),
            values,
        )
    }

    /// The shape, if it has `N` sides and none is zero.
    pub fn sides<const N: usize>(&self) -> Decoded<[usize; N]> {
        let sides = self.shape[..]
            .try_into()
            .ok()
            .filter(|_| !self.values.is_empty());
        sides.ok_or_else(|| format!("an array has the unexpected shape {:?}", self.shape).into())
    }
}

fn append_floats(values: &mut Vec<f32>, kind: &str, bytes: &[u8]) -> Decoded<()> {
    match kind {
        "<f4" => values.extend(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes)),
        ),
        "<f8" => values.extend(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f64::from_le_bytes(bytes) as f32),
        ),
        _ => return Err(format!("an array holds {kind}, not little-endian floats").into()),
    }
    Ok(())
}

/// A Thinc model: three parallel lists over its layers, in breadth-first order.
#[derive(Deserialize)]
pub struct Model<'a> {
    #[serde(borrow)]
    nodes: Vec<Node<'a>>,
    attrs: Vec<HashMap<&'a str, &'a [u8]>>,
    params: Vec<HashMap<&'a str, Option<Packed<'a>>>>,
}

#[derive(Deserialize)]
struct Node<'a> {
    name: &'a str,
}

#[derive(Deserialize)]
struct Packed<'a> {
    r#type: &'a str,
    shape: Vec<usize>,
    data: &'a [u8],
}

impl Model<'_> {
    pub fn count(&self, layer: &str) -> usize {
        self.nodes.iter().filter(|node| node.name == layer).count()
    }

    /// A parameter of the `nth` layer that is called `layer`.
    pub fn param(&self, layer: &str, nth: usize, name: &str) -> Decoded<Array> {
        let packed = self
            .find(&self.params, layer, nth, name)?
            .as_ref()
            .ok_or("the model is untrained")?;
        let mut values = Vec::new();
        append_floats(&mut values, packed.r#type, packed.data)?;
        Array::new(packed.shape.clone(), values)
    }

    pub fn attr<T: DeserializeOwned>(&self, layer: &str, nth: usize, name: &str) -> Decoded<T> {
        Ok(rmp_serde::from_slice(self.find(
            &self.attrs,
            layer,
            nth,
            name,
        )?)?)
    }

    fn find<'m, T>(
        &self,
        list: &'m [HashMap<&str, T>],
        layer: &str,
        nth: usize,
        name: &str,
    ) -> Decoded<&'m T> {
        let entries = self
            .nodes
            .iter()
            .zip(list)
            .filter(|(node, _)| node.name == layer)
            .nth(nth);
        entries
            .and_then(|(_, entries)| entries.get(name))
            .ok_or_else(|| format!("no {layer} layer has {name}").into())
    }
}

/// A map's entries as a list, so that a table for them is allocated once at its final size.
pub struct Entries<K, V>(pub Vec<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Entries<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<K, V>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Collect<K, V> {
            type Value = Entries<K, V>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Entries)
            }
        }

        deserializer.deserialize_map(Collect(PhantomData))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn npy(values: &[f64]) -> Vec<u8> {
        let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2), }\n";
        let mut bytes = [
            b"\x93NUMPY\x01\x00",
            &[header.len() as u8, 0][..],
            header.as_bytes(),
        ]
        .concat();
        bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        bytes
    }

    #[test]
    fn doubles_are_read_with_their_shape() {
        let array = Array::from_npy(&npy(&[0.5, -2.0])[..]).unwrap();
        assert_eq!(array.sides().unwrap(), [1, 2]);
        assert_eq!(array.values, [0.5, -2.0]);
    }

    #[test]
    fn an_array_cut_off_anywhere_is_an_error() {
        let bytes = npy(&[0.5, -2.0]);
        assert!((0..bytes.len()).all(|end| Array::from_npy(&bytes[..end]).is_err()));
    }
}
