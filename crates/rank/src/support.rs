//! How far an item's features are those of a set of items. A score says that the seeds reach an
//! item, even by one weak link; support says how much of the item they account for.

use super::{
    part::{Beyond, Surroundings},
    side::{Links, Weighting},
};

/// A hub is a feature that this share of the items have, and at least this many.
const HUB_SHARE: f32 = 0.1;
const HUB_ITEMS: f32 = 20.0;
/// No more than this share of a hub's items are taken to be members by chance: where most items are
/// members, a hub of members still tells.
const MOST_BY_CHANCE: f32 = 0.5;

/// What a hub, such as a portal that everyone clicks, has by chance: the share of members among all
/// the items.
#[derive(Debug, Clone, Copy)]
pub struct Chance {
    share: f32,
    hub: f32,
}

impl Chance {
    /// `whole` is what the whole graph adds, if the items are only a part of it.
    pub fn new(membership: &[f32], whole: Option<&Surroundings>) -> Self {
        let members: f64 = membership
            .iter()
            .map(|&membership| f64::from(membership))
            .sum();
        let items = whole.map_or(membership.len() as f32, |whole| whole.items);
        Self {
            share: (members as f32 / items).min(MOST_BY_CHANCE),
            hub: HUB_ITEMS.max(HUB_SHARE * items),
        }
    }

    /// A feature's share of members, from 0 to 1. That of a hub counts only as far as it is above
    /// chance.
    pub fn discount(self, share: f32, holders: f32) -> f32 {
        if holders < self.hub {
            share
        } else {
            ((share - self.share) / (1.0 - self.share)).max(0.0)
        }
    }
}

/// For each item, from 0 to 1: the mean, over its features, of the `membership` of the other items
/// that have the feature. Rare features weigh more. Each feature is taken to have one more item,
/// which is no member, so a feature that the item shares with one member alone counts half, and one
/// that it shares with nobody counts nothing.
///
/// `part` is what the whole graph adds, if the links are only a part of it.
pub fn support(
    links: &Links,
    membership: &[f32],
    part: Option<(&Surroundings, &Beyond)>,
) -> Vec<f32> {
    #[derive(Clone, Copy, Default)]
    struct Item {
        membership: f32,
        supported: f32,
        weight: f32,
    }
    let mut items: Vec<Item> = membership
        .iter()
        .map(|&membership| Item {
            membership,
            ..Item::default()
        })
        .collect();
    let mut count = items.len() as f32;
    if let Some((whole, beyond)) = part {
        count = whole.items;
        items
            .iter_mut()
            .zip(&beyond.squares)
            .for_each(|(item, &absent)| item.weight = absent);
    }
    let chance = Chance::new(membership, part.map(|(whole, _)| whole));
    let rarities: [f32; 16] =
        std::array::from_fn(|holders| Weighting::LogIdf.rarity(count, holders as f32));
    for (feature, row) in links.indptr().iter_outer_sz().enumerate() {
        let present = &links.indices()[row.clone()];
        let holders = match part {
            None => present.len() as f32,
            Some((whole, beyond)) => {
                let absent = beyond.holders.get(feature).unwrap_or(&0.0);
                present
                    .iter()
                    .map(|&item| whole.mass(item as usize))
                    .sum::<f32>()
                    + absent
            }
        };
        let rarity = rarities
            .get(holders as usize)
            .copied()
            .unwrap_or_else(|| Weighting::LogIdf.rarity(count, holders));
        let members: f32 = present
            .iter()
            .map(|&item| items[item as usize].membership)
            .sum();
        for (&item, &times) in present.iter().zip(&links.data()[row]) {
            let item = &mut items[item as usize];
            let weight = Weighting::LogIdf.weigh(times, rarity).powi(2);
            item.supported +=
                weight * chance.discount((members - item.membership) / holders, holders);
            item.weight += weight;
        }
    }
    items
        .iter()
        .map(|item| {
            if item.weight > 0.0 {
                item.supported / item.weight
            } else {
                0.0
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_supports_an_item_as_far_as_its_other_holders_are_members() {
        // Items 0 to 3 share a feature, 3 and 4 share another, and 5 has one of its own.
        let links = Links::new(
            (3, 6),
            vec![0, 4, 6, 7],
            vec![0, 1, 2, 3, 3, 4, 5],
            vec![1.0; 7],
        );
        let found = support(&links, &[1.0, 1.0, 0.0, 0.0, 0.0, 1.0], None);
        assert_eq!(
            [found[0], found[2], found[4], found[5]],
            [0.25, 0.5, 0.0, 0.0]
        );
        let [common, rare] = [2.5f32, 4.0].map(|ratio| ratio.ln().powi(2));
        assert!(
            (found[3] - 0.5 * common / (common + rare)).abs() < 1e-6,
            "{found:?}"
        );
    }

    #[test]
    fn a_feature_that_every_item_has_supports_none() {
        let links = Links::new((1, 40), vec![0, 40], (0..40).collect(), vec![1.0; 40]);
        let membership: Vec<f32> = (0..40).map(|item| f32::from(item < 16)).collect();
        assert_eq!(support(&links, &membership, None), [0.0; 40]);
    }
}
