//! How a figure moves over a series.

use serde::Serialize;

/// Why a path is listed, likeliest leak first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Shape {
    /// Up at every step.
    Steady,
    /// Its own state says that it should be gone.
    Destroyed,
    /// Up more than once, and never down.
    Rising,
    /// Up once.
    Jump,
    /// Up and down.
    Churn,
    /// Merely large.
    Retainer,
    /// It leads to the class that was asked about.
    Path,
}

/// The likeliest leak sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trend {
    /// The later half of the series gains a quarter as fast as the earlier half, or less.
    pub levels_off: bool,
    pub shape: Shape,
}

/// From the first value to the peak.
pub fn gain(values: &[u64]) -> u64 {
    values.iter().max().map_or(0, |peak| peak - values[0])
}

/// Dump by dump.
pub fn add(totals: &mut [u64], values: &[u64]) {
    for (total, value) in totals.iter_mut().zip(values) {
        *total += value;
    }
}

impl Trend {
    /// `None` for a figure that never rises.
    pub fn of(values: &[u64]) -> Option<Self> {
        let steps = values.len().checked_sub(1)?;
        // A dip that is small beside the gain is work in flight.
        let noise = gain(values) / 10;
        let ups = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
        let shape = match ups {
            0 => return None,
            _ if values.windows(2).any(|pair| pair[1] + noise < pair[0]) => Shape::Churn,
            1 => Shape::Jump,
            _ if ups == steps => Shape::Steady,
            _ => Shape::Rising,
        };
        let late_steps = steps / 2;
        let middle = steps - late_steps;
        let early = u128::from(values[middle].saturating_sub(values[0])) * late_steps as u128;
        let late = u128::from(values[steps].saturating_sub(values[middle])) * middle as u128;
        Some(Self { shape, levels_off: shape == Shape::Churn || 4 * late <= early })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_levels_off_or_goes_on() {
        let cases: [(&[u64], Shape, bool); 8] = [
            (&[100, 200, 300], Shape::Steady, false),
            (&[100, 300, 350], Shape::Steady, true),
            (&[100, 400, 400], Shape::Jump, true),
            (&[200, 200, 400], Shape::Jump, false),
            (&[100, 300, 100], Shape::Churn, true),
            (&[100, 200, 300, 300], Shape::Rising, true),
            (&[100, 200, 199, 300, 400], Shape::Rising, false),
            (&[100, 200], Shape::Jump, true),
        ];
        for (values, shape, levels_off) in cases {
            assert_eq!(Trend::of(values), Some(Trend { shape, levels_off }), "{values:?}");
        }
        assert_eq!([Trend::of(&[3, 2, 2]), Trend::of(&[3]), Trend::of(&[])], [None; 3]);
    }
}
