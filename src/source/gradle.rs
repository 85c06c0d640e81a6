//! What a checkout's Gradle scripts say of its app. A script is a program, so only what it states outright is found.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use crate::base::files;
use crate::base::files::last_part;
use crate::base::json::{list, text};
use crate::base::text::pattern;
use crate::input;

pub const SCRIPTS: [&str; 2] = ["build.gradle.kts", "build.gradle"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct GradleApp {
    /// From the root, as `mapping` is.
    pub module: String,
    pub package: Option<String>,
    /// With the debug build's suffix, if it has one.
    pub debug_package: Option<String>,
    pub mapping: Option<String>,
    pub firebase_app: Option<String>,
}

/// The modules that build an app, the likeliest first.
pub fn apps(root: &Path) -> Vec<GradleApp> {
    let mut apps: Vec<_> = input::modules(root).filter_map(|module| app_in(root, &module)).collect();
    apps.sort_by_key(|app| (app.package.is_none(), last_part(&app.module) != "app", app.module.len()));
    apps
}

fn app_in(root: &Path, module: &Path) -> Option<GradleApp> {
    static ID: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\bapplicationId\b(?:\.set)?[\s=(]*(?:["']([\w.]+)["']|(\w+)\s*$)?"#));
    static PLUGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)android[-._]?application"));
    static NAMESPACE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bnamespace[\s=(]*["']([\w.]+)["']"#));
    static MANIFEST: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\spackage="([\w.]+)""#));
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\bdebug["')\s]*\{(?:[^{}]|\{[^{}]*\})*?\bapplicationIdSuffix[\s=(]*["']\.?([\w.]+)["']"#)
    });
    let script = SCRIPTS.iter().find_map(|name| input::read_text(&module.join(name)).ok())?;
    let script = without_comments(&script);
    let first = |regex: &Regex, text: &str| Some(regex.captures(text)?.get(1)?.as_str().to_owned());
    let ids = || script.lines().filter_map(|line| ID.captures(line));
    if ids().next().is_none() && !plugin_lines(&script).any(|line| PLUGIN.is_match(line)) {
        return None;
    }
    let stated = ids()
        .find_map(|id| id.get(1).map(|it| it.as_str().to_owned()).or_else(|| constant(&script, id.get(2)?.as_str())));
    // These are the id only where the script sets none.
    let default = || {
        let manifest = || first(&MANIFEST, &input::read_text(&module.join("src/main/AndroidManifest.xml")).ok()?);
        first(&NAMESPACE, &script).or_else(manifest).filter(|_| ids().next().is_none())
    };
    let package = stated.or_else(default).or_else(|| id_of_a_built_release(module));
    let from_root = |path: &Path| files::with_slashes(path.strip_prefix(root).unwrap_or(path));
    Some(GradleApp {
        module: from_root(module),
        debug_package: package.as_ref().zip(first(&SUFFIX, &script)).map(|(id, suffix)| format!("{id}.{suffix}")),
        mapping: mapping(module, &script).map(|path| from_root(&path)),
        firebase_app: package.as_ref().and_then(|package| firebase_app(module, package)),
        package,
    })
}

/// `val appId = "com.example"`.
fn constant(script: &str, name: &str) -> Option<String> {
    let assignment = |line: &str| {
        let (left, right) = line.split_once('=')?;
        let value = right.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
        (left.split_whitespace().last() == Some(name) && !value.contains('$')).then(|| value.to_owned())
    };
    script.lines().find_map(assignment)
}

fn json(path: &Path) -> Option<Value> {
    serde_json::from_str(&input::read_text(path).ok()?).ok()
}

fn outputs(module: &Path, folder: &str, name: &str) -> Vec<std::path::PathBuf> {
    let mut found = input::expand(&[module.join("build/outputs").join(folder)]);
    found.retain(|path| path.ends_with(name));
    found.sort_by_key(|path| {
        !path.strip_prefix(module).unwrap_or(path).to_string_lossy().to_lowercase().contains("release")
    });
    found
}

fn id_of_a_built_release(module: &Path) -> Option<String> {
    outputs(module, "apk", "output-metadata.json")
        .iter()
        .find_map(|path| Some(json(path)?["applicationId"].as_str()?.to_owned()))
}

/// One that has been built, or else where a minified release will put it. With flavours that cannot be told.
fn mapping(module: &Path, script: &str) -> Option<std::path::PathBuf> {
    static MINIFIES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)minifyEnabled[\s=(]*true"));
    let will_be_built = MINIFIES.is_match(script) && !script.contains("productFlavors");
    let expected = will_be_built.then(|| module.join("build/outputs/mapping/release/mapping.txt"));
    outputs(module, "mapping", "mapping.txt").into_iter().next().or(expected)
}

fn firebase_app(module: &Path, package: &str) -> Option<String> {
    firebase_apps(module).into_iter().find(|(its, _)| its == package).map(|(_, id)| id)
}

/// That of this package in any module. With no package, the only one that there is.
pub fn firebase_app_under(root: &Path, package: Option<&str>) -> Option<String> {
    let mut apps = input::modules(root).flat_map(|module| firebase_apps(&module));
    let (_, first) = apps.find(|(its, _)| package.is_none_or(|package| its == package))?;
    (package.is_some() || apps.all(|(_, id)| id == first)).then_some(first)
}

/// Each package in a module's google-services.json files, and its id.
fn firebase_apps(module: &Path) -> Vec<(String, String)> {
    let source_sets = module.join("src").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<_> = source_sets.chain([module.to_owned()]).collect();
    folders.sort();
    let app = |client: &Value| {
        let info = &client["client_info"];
        text(&info["android_client_info"], &["package_name"]).zip(text(info, &["mobilesdk_app_id"]))
    };
    let services = folders.iter().filter_map(|folder| json(&folder.join("google-services.json")));
    services.flat_map(|services| list(&services["client"]).iter().filter_map(app).collect::<Vec<_>>()).collect()
}

fn without_comments(script: &str) -> Cow<'_, str> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]*/\*(?s:.*?)\*/|(?:^|\s)//.*"));
    COMMENT.replace_all(script, "\n")
}

/// Without those that a root script only declares.
fn plugin_lines(script: &str) -> impl Iterator<Item = &str> {
    static PLUGINS: LazyLock<Regex> = LazyLock::new(|| pattern(r"plugins\s*\{[^}]*|apply[ (]+plugin.*"));
    PLUGINS.find_iter(script).flat_map(|block| block.as_str().lines()).filter(|line| !line.contains("false"))
}

/// By an `android` block or a plugin's name. A dependency on `androidx.annotation` is no sign.
pub(super) fn applies_android(script: &str) -> bool {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*android(Library|Target)?\s*[{(]"));
    static ANDROID: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\bandroid[-._]?(application|library|feature|dynamic|test)|kotlin\W*android"));
    let script = without_comments(script);
    BLOCK.is_match(&script) || plugin_lines(&script).any(|line| ANDROID.is_match(line))
}

#[cfg(test)]
mod tests {
    use super::applies_android;

    #[test]
    fn a_module_is_androids_by_its_plugins_and_not_by_its_dependencies() {
        let with = [
            "plugins { id(\"com.android.application\") }",
            "plugins {\n alias(libs.plugins.shop.android.feature)\n}",
            "plugins { alias(libs.plugins.androidLibrary) }",
            "apply plugin: 'com.android.library'",
            "plugins { id 'shop.module' }\nandroid {\n}",
        ];
        let without = [
            "plugins { id(\"java-library\") }\ndependencies { api(\"androidx.annotation:annotation:1.8\") }",
            "plugins {\n kotlin(\"jvm\")\n id(\"com.android.lint\")\n // id(\"com.android.library\")\n}",
            "plugins { alias(libs.plugins.nowinandroid.jvm.library) }",
        ];
        assert_eq!(with.map(applies_android), [true; 5]);
        assert_eq!(without.map(applies_android), [false; 3]);
    }
}
