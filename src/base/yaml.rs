//! Reading the YAML that users write, with errors that name the file and line.

use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result};

pub fn parse<T: DeserializeOwned + Default>(file: &str, text: &str) -> Result<T> {
    let fail = |error: serde_yaml::Error| {
        let message = error.to_string();
        let repeated = message.split_once("duplicate entry with key ").and_then(|(_, key)| key.split('"').nth(1));
        let line = error.location().map(|at| at.line());
        let line = repeated.and_then(|key| second_use(text, key, line.unwrap_or(1))).or(line);
        let cause = message.split(" at line ").next().unwrap_or_default();
        mistake(file, line, cause, "Correct that line; quote values that start with `#`, `?`, `*` or `[`.")
    };
    // Typed maps keep the last of two equal keys without a word; `Value` refuses them.
    match serde_yaml::from_str::<serde_yaml::Value>(text).map_err(fail)? {
        serde_yaml::Value::Null => Ok(T::default()),
        _ => serde_yaml::from_str(text).map_err(fail),
    }
}

pub fn mistake(file: &str, line: Option<usize>, cause: &str, remedy: &str) -> Error {
    Error::new(cause, remedy).in_file(line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}")))
}

/// The lines, counted from 1, on which `key` is set.
pub fn lines_of<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_key = move |before_colon: &str| {
        before_colon.rsplit(['{', ',']).next().is_some_and(|name| name.trim().trim_matches(['"', '\'']) == key)
    };
    let sets_key = move |line: &str| line.rsplit(':').skip(1).any(is_key);
    text.lines().zip(1..).filter(move |(line, _)| sets_key(line)).map(|(_, number)| number)
}

/// The parser points at the start of the map; the mistake is where the key comes again.
fn second_use(text: &str, key: &str, map_start: usize) -> Option<usize> {
    lines_of(text, key).filter(|&line| line >= map_start).nth(1)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;

    use super::*;

    type Settings = BTreeMap<String, Vec<String>>;

    fn settings() -> impl Strategy<Value = Settings> {
        btree_map("k[a-z_]{1,8}", vec("\\PC{0,12}", 0..3), 1..6)
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn settings_come_back_with_either_line_end(settings in settings(), end in "\r?\n") {
            let text = serde_yaml::to_string(&settings).unwrap().replace('\n', &end);
            prop_assert_eq!(parse::<Settings>("a.yml", &text).unwrap(), settings);
        }

        #[test]
        fn a_key_that_comes_twice_is_refused_at_its_second_line(settings in settings()) {
            let text = serde_yaml::to_string(&settings).unwrap();
            let twice = format!("{text}{}: []\n", settings.keys().next().unwrap());
            let message = parse::<Settings>("a.yml", &twice).unwrap_err().to_string();
            prop_assert!(message.starts_with(&format!("a.yml:{}:", text.lines().count() + 1)), "{}", message);
        }

        #[test]
        fn any_mix_of_its_signs_loads_or_names_the_file(text in r#"([-:&*!|>?#,'"{}\[\] \t\na1]|<<|---){0,60}"#) {
            if let Err(error) = parse::<Settings>("a.yml", &text) {
                prop_assert!(error.to_string().starts_with("a.yml"), "{}", error);
            }
        }
    }
}
