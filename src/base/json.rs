//! Reading others' JSON, in which every field is optional and a number may be a string.

use std::str::FromStr;

use serde_json::{Map, Value};

pub fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// The first of a field's spellings that has a value.
pub fn field<'a>(json: &'a Value, names: &[&str]) -> &'a Value {
    names.iter().map(|name| &json[*name]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

pub fn text(json: &Value, names: &[&str]) -> Option<String> {
    match field(json, names) {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub fn number<T: FromStr>(json: &Value, names: &[&str]) -> Option<T> {
    text(json, names)?.parse().ok()
}

/// A copy with nothing but these dotted paths. A path goes through a list to each of its objects.
pub fn only(json: &Value, paths: &[&str]) -> Value {
    match json {
        Value::Array(items) => items.iter().filter(|item| item.is_object()).map(|item| only(item, paths)).collect(),
        Value::Object(fields) => {
            let mut kept = Map::new();
            for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
                let inner: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(key)?.strip_prefix('.')).collect();
                if paths.contains(&key.as_str()) {
                    kept.insert(key.clone(), value.clone());
                } else if !inner.is_empty() {
                    kept.insert(key.clone(), only(value, &inner));
                }
            }
            kept.into()
        }
        plain => plain.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn only_the_named_paths_are_kept_through_lists() {
        let event = json!({"id": 1, "ids": 2, "threads": [{"name": "a", "vars": 3}], "user": {"id": 4}});
        assert_eq!(super::only(&event, &["id", "threads.name"]), json!({"id": 1, "threads": [{"name": "a"}]}));
    }
}
