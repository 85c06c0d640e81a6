//! Two people's changes to one note. Whatever either typed is kept, once.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// Stands for the editor's cursor, so that it moves with the text around it. It cannot be typed or pasted.
pub const CURSOR: char = '\0';
/// After this the difference is coarser, and still right.
const PATIENCE: Duration = Duration::from_millis(200);

pub fn without_cursor(text: &str) -> String {
    text.replace(CURSOR, "")
}

pub fn merged(base: &str, ours: &str, theirs: &str) -> String {
    if theirs == base {
        return ours.to_owned();
    }
    let base: Vec<_> = base.chars().collect();
    let ours = Changes::between(&base, ours);
    let theirs = Changes::between(&base, theirs);
    let mut text = String::new();
    for at in 0..=base.len() {
        text += &side_by_side(&ours.inserted[at], &theirs.inserted[at]);
        if at < base.len() && ours.keeps[at] && theirs.keeps[at] {
            text.push(base[at]);
        }
    }
    text
}

/// Typed at the same place, they get a line each.
fn side_by_side(ours: &str, theirs: &str) -> String {
    if without_cursor(ours).is_empty() || theirs.is_empty() || theirs.starts_with('\n') {
        format!("{ours}{theirs}")
    } else if ours.starts_with('\n') {
        format!("{theirs}{ours}")
    } else {
        format!("{theirs}\n{ours}")
    }
}

struct Changes {
    /// For each character of the base.
    keeps: Vec<bool>,
    /// Before each character of the base, and after the last.
    inserted: Vec<String>,
}

impl Changes {
    fn between(base: &[char], text: &str) -> Self {
        let text: Vec<_> = text.chars().collect();
        let mut changes = Self { keeps: vec![false; base.len()], inserted: vec![String::new(); base.len() + 1] };
        let deadline = Some(Instant::now() + PATIENCE);
        let mut at = 0;
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, base, &text, deadline) {
            let (tag, old, new) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                changes.keeps[at..at + old.len()].fill(true);
            } else {
                changes.inserted[at].extend(&text[new]);
            }
            at += old.len();
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn changes_in_different_places_are_both_made_and_in_one_place_get_a_line_each() {
        let cases = [
            ("", "mine", "yours", "yours\nmine"),
            ("a b", "a b c", "z a b", "z a b c"),
            ("he", "hel", "he\not", "hel\not"),
            ("one two", "one", "one two!", "one!"),
            ("ab", "ab\0", "x ab", "x ab\0"),
        ];
        for (base, ours, theirs, expected) in cases {
            assert_eq!(merged(base, ours, theirs), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn one_sides_change_alone_comes_through_as_it_is(base in "[ab \n]{0,12}", text in "[abc \n]{0,12}") {
            prop_assert_eq!(&merged(&base, &base, &text), &text);
            prop_assert_eq!(&merged(&base, &text, &base), &text);
        }

        #[test]
        fn two_who_type_in_turns_keep_a_line_each(first in "[ab ]{1,12}", second in "[ab ]{1,12}") {
            let mut stored = String::new();
            let mut editors = [CURSOR.to_string(), CURSOR.to_string()];
            for (one, other) in first.chars().zip(second.to_uppercase().replace(' ', "_").chars()) {
                for (editor, key) in editors.iter_mut().zip([one, other]) {
                    let typed = editor.replace(CURSOR, &format!("{key}{CURSOR}"));
                    *editor = merged(&without_cursor(editor), &typed, &stored);
                    stored = without_cursor(editor);
                }
            }
            let count = first.len().min(second.len());
            prop_assert_eq!(stored, format!("{}\n{}", &first[..count], second[..count].to_uppercase().replace(' ', "_")));
        }
    }
}
