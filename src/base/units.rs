//! Numbers as people read them, the same in every locale.

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub fn bytes(count: u64) -> String {
    let mut value = count as f64;
    for unit in ["KiB", "MiB", "GiB"] {
        value /= 1024.0;
        if count >= 1024 && (value < 1024.0 || unit == "GiB") {
            return format!("{value:.1} {unit}");
        }
    }
    format!("{count} B")
}

/// A change, with its sign, in the unit that `format` writes.
pub fn signed(change: i64, format: impl Fn(u64) -> String) -> String {
    format!("{}{}", ["-", "", "+"][(change.signum() + 1) as usize], format(change.unsigned_abs()))
}

/// One block for each value, scaled to their own range. It says nothing of size, so print the ends beside it.
pub fn sparkline(values: &[u64]) -> String {
    sparkline_of_at_least(values, 1)
}

/// Its height stands for `span` or more.
pub fn sparkline_of_at_least(values: &[u64], span: u64) -> String {
    const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let low = values.iter().min().unwrap_or(&0);
    let high = values.iter().max().unwrap_or(&0);
    values
        .iter()
        .map(|value| BLOCKS[((value - low) as f64 * 7.0 / (high - low).max(span) as f64).round() as usize])
        .collect()
}

/// Milliseconds below a second and seconds from there, with no trailing zeros.
pub fn duration(ns: i64) -> String {
    let ms = ns as f64 / 1e6;
    let (number, unit) = match ms.abs() {
        1000.0.. => (format!("{:.2}", ms / 1000.0), "s"),
        1.0.. => (format!("{ms:.1}"), "ms"),
        _ => (format!("{ms:.3}"), "ms"),
    };
    format!("{} {unit}", number.trim_end_matches('0').trim_end_matches('.'))
}

pub fn duration_of_ms(ms: f64) -> String {
    duration((ms * 1e6) as i64)
}

/// Nanoseconds as milliseconds, to the microsecond.
pub fn milliseconds(ns: f64) -> f64 {
    (ns / 1e3).round() / 1e3
}

/// Zero for no values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).map_or(0.0, |upper| (values[(values.len() - 1) / 2] + upper) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_takes_the_unit_that_fits() {
        assert_eq!([bytes(1023), bytes(1024), bytes(56_916_000)], ["1023 B", "1.0 KiB", "54.3 MiB"]);
        assert_eq!([duration(0), duration(100_000_000), duration(10_000_000_000)], ["0 ms", "100 ms", "10 s"]);
        assert_eq!([grouped(999), grouped(1_234_567)], ["999", "1,234,567"]);
    }
}
