//! One name for a version of Android, whether a report gives its API level or its number.

/// Each release as `Build.VERSION.RELEASE` begins, and its API levels.
#[rustfmt::skip]
const RELEASES: &[(&str, &[u32])] = &[
    ("5.1", &[22]), ("5", &[21]), ("6", &[23]), ("7.1", &[25]), ("7", &[24]), ("8.1", &[27]), ("8", &[26]), ("9", &[28]),
    ("10", &[29]), ("11", &[30]), ("12", &[31, 32]), ("13", &[33]), ("14", &[34]), ("15", &[35]), ("16", &[36]),
];

pub fn of_api_level(level: u32) -> String {
    RELEASES.iter().find(|(_, levels)| levels.contains(&level)).map_or_else(|| format!("API {level}"), name)
}

/// From `14` or `8.1.0`.
pub fn of_release(release: &str) -> String {
    let is_it = |known: &str| release.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    RELEASES.iter().find(|(known, _)| is_it(known)).map_or_else(|| format!("Android {release}"), name)
}

fn name((release, levels): &(&str, &[u32])) -> String {
    let levels: Vec<_> = levels.iter().map(u32::to_string).collect();
    format!("Android {release} (API {})", levels.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_and_its_release_have_one_name() {
        for (level, release) in [(34, "14"), (27, "8.1.0"), (26, "8.0.0"), (32, "12")] {
            assert_eq!(of_api_level(level), of_release(release));
        }
        assert_eq!(
            [of_api_level(34), of_api_level(99), of_release("140")],
            ["Android 14 (API 34)", "API 99", "Android 140"]
        );
    }
}
