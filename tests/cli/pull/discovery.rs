//! Holds requests and replies to Google's own descriptions of its two APIs.

use serde_json::{Value, json};

use super::server::{Answer, Request};
use crate::support::text_of;

pub struct Discovery([Value; 2]);

impl Discovery {
    /// `None` unless `.ci/run` has said where they are.
    pub fn given() -> Option<Self> {
        let shared = std::env::var("DEFROST_TEST_SHARED").ok()?;
        let read = |name| serde_json::from_str(&text_of(format!("{shared}/corpus/api/{name}.json"))).unwrap();
        Some(Self(["playdeveloperreporting.v1beta1", "firebasecrashlytics.v1alpha"].map(read)))
    }

    pub fn faults(&self, request: &Request, answer: &Answer) -> Vec<String> {
        let in_api = |api| Some((api, methods(api).into_iter().find(|method| serves(method, request))?));
        let Some((api, method)) = self.0.iter().find_map(in_api) else {
            return vec![format!("no method for {}", request.path)];
        };
        let response = &api["schemas"][method["response"]["$ref"].as_str().unwrap()];
        let mut faults = Vec::new();
        for (name, value) in &request.parameters {
            let described = &method["parameters"][name];
            let typed = if described["type"] == "integer" {
                value.parse::<i32>().map_or(Value::Null, Value::from)
            } else {
                json!(value)
            };
            check(api, described, &typed, name, &mut faults);
            // These are expressions, whose names the description gives in words.
            let words = value
                .split(' ')
                .filter(|word| ["filter", "orderBy"].contains(&name.as_str()) && word.starts_with(char::is_alphabetic));
            let is_unknown = |word: &&str| !described["description"].as_str().unwrap().contains(&format!("`{word}`"));
            faults.extend(words.filter(is_unknown).map(|word| format!("{name} has {word}")));
        }
        for field in request.get("readMask").unwrap_or_default().split_terminator(',') {
            if api["schemas"]["Event"]["properties"][field].is_null() {
                faults.push(format!("readMask has {field}"));
            }
        }
        if let Answer::Json(reply, _) = answer {
            check(api, response, reply, "reply", &mut faults);
        }
        faults
    }
}

fn methods(resource: &Value) -> Vec<&Value> {
    let inside = |key: &str| resource[key].as_object().into_iter().flat_map(|fields| fields.values());
    inside("methods").chain(inside("resources").flat_map(methods)).collect()
}

fn serves(method: &Value, request: &Request) -> bool {
    let parts = method["flatPath"].as_str().unwrap().split('/');
    let fits = |(part, ours): (&str, &str)| part == ours || (part.starts_with('{') && part.ends_with('}'));
    let ours = request.path.split('/').skip(1);
    method["httpMethod"] == request.method && parts.clone().count() == ours.clone().count() && parts.zip(ours).all(fits)
}

fn check(api: &Value, schema: &Value, value: &Value, path: &str, faults: &mut Vec<String>) {
    let schema = schema["$ref"].as_str().map_or(schema, |name| &api["schemas"][name]);
    let is_right = match (schema["type"].as_str(), value) {
        (Some("object"), Value::Object(fields)) => {
            for (key, field) in fields {
                let described = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                check(api, described, field, &format!("{path}.{key}"), faults);
            }
            true
        }
        (Some("array"), Value::Array(items)) => {
            for item in items {
                check(api, &schema["items"], item, path, faults);
            }
            true
        }
        (Some("string"), Value::String(text)) => match schema["format"].as_str() {
            Some("int64") => text.parse::<i64>().is_ok(),
            Some("google-datetime") => text.parse::<jiff::Timestamp>().is_ok(),
            _ => schema["enum"].as_array().is_none_or(|names| names.contains(value)),
        },
        (Some("integer" | "number"), Value::Number(_)) | (Some("boolean"), Value::Bool(_)) => true,
        _ => false,
    };
    if !is_right {
        faults.push(format!("{path} is {value}"));
    }
}

#[test]
#[ignore = "needs Google's discovery documents; .ci/run gives it them"]
fn a_wrong_path_parameter_or_field_is_found() {
    let discovery = Discovery::given().expect("the folder with corpus/api");
    let parameters =
        [("pageSize", "x"), ("sort", "1"), ("filter", "type = ANR")].map(|(key, value)| (key.into(), value.into()));
    let path = "/v1beta1/apps/a/errorIssues:search".to_owned();
    let mut request = Request { method: "GET".into(), path, parameters: parameters.into(), headers: Vec::new() };
    let answer = Answer::Json(json!({"errorIssues": [{"errorReportCount": 3, "type": "ANR", "link": ""}]}), Vec::new());
    assert_eq!(discovery.faults(&request, &answer).len(), 6, "{:#?}", discovery.faults(&request, &answer));
    request.method = "POST".into();
    assert!(discovery.faults(&request, &answer)[0].starts_with("no method"));
}
