//! Tiles whose areas are as their weights, laid out to be nearly square (Bruls, Huizing and van Wijk).

use serde::Serialize;

const MOST_TILES: usize = 48;
/// Width to height, as in the style sheet.
const ASPECT: f64 = 4.0;
/// The classes `heat-0` to `heat-4`.
const HOTTEST: usize = 4;

#[derive(Serialize)]
pub(super) struct Tile<'a> {
    pub path: &'a str,
    pub weight: usize,
    /// The class that colours it.
    pub tone: String,
    pub caption: String,
}

#[derive(Serialize)]
pub(super) struct Treemap<'a> {
    /// Each with its left, top, width and height, in percent.
    tiles: Vec<(Tile<'a>, [f64; 4])>,
    more: usize,
}

pub(super) fn heat(value: usize, most: usize) -> String {
    format!("heat-{}", (value * HOTTEST).div_ceil(most.max(1)))
}

pub(super) fn lay_out(mut tiles: Vec<Tile<'_>>) -> Treemap<'_> {
    tiles.retain(|it| it.weight > 0);
    tiles.sort_by_key(|it| (std::cmp::Reverse(it.weight), it.path));
    let more = tiles.len().saturating_sub(MOST_TILES);
    tiles.truncate(MOST_TILES);
    let total = tiles.iter().map(|it| it.weight).sum::<usize>() as f64;
    let boxes = squarify(&Vec::from_iter(tiles.iter().map(|it| it.weight as f64 * ASPECT / total)));
    let percent = |[x, y, width, height]: [f64; 4]| {
        [x / ASPECT, y, width / ASPECT, height].map(|it| (it * 1e4).round() / 100.0)
    };
    Treemap { tiles: tiles.into_iter().zip(boxes.into_iter().map(percent)).collect(), more }
}

/// `areas` fall, and fill a box of height 1.
fn squarify(mut areas: &[f64]) -> Vec<[f64; 4]> {
    let (mut corner, mut size, mut boxes) = ([0.0, 0.0], [ASPECT, 1.0], Vec::new());
    while !areas.is_empty() {
        // A strip runs along the shorter side of what is left, and grows while its tiles get squarer.
        let along = usize::from(size[1] <= size[0]);
        let thickness = |count: usize| areas[..count].iter().sum::<f64>() / size[along];
        let worst = |count: usize| {
            (areas[0] / thickness(count).powi(2)).max(thickness(count).powi(2) / areas[count - 1])
        };
        let count = (1..areas.len()).find(|&it| worst(it + 1) > worst(it)).unwrap_or(areas.len());
        let (thickness, mut at) = (thickness(count), corner);
        for area in &areas[..count] {
            let mut own = [thickness; 2];
            own[along] = area / thickness;
            boxes.push([at[0], at[1], own[0], own[1]]);
            at[along] += own[along];
        }
        corner[1 - along] += thickness;
        size[1 - along] -= thickness;
        areas = &areas[count..];
    }
    boxes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_have_their_share_of_the_area_and_do_not_overlap() {
        let weights = [3, 0, 40, 7, 25, 1, 24];
        let tile = |weight| Tile { path: "", weight, tone: String::new(), caption: String::new() };
        let tiles = lay_out(weights.map(tile).into()).tiles;
        assert_eq!(tiles.len(), 6);
        for (at, (tile, [x, y, width, height])) in tiles.iter().enumerate() {
            assert!(
                (width * height / 100.0 - tile.weight as f64).abs() < 0.02
                    && x + width < 100.02
                    && y + height < 100.02
            );
            let is_apart = |[left, top, wide, high]: [f64; 4]| {
                (left + wide - x).min(x + width - left).min(top + high - y).min(y + height - top) < 0.02
            };
            assert!(tiles[..at].iter().all(|it| is_apart(it.1)));
        }
    }
}
