//! Whether a file is compiled against Android, by its source set and its Gradle module.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::files;
use crate::base::text::{Prose, lit, pattern, prose};
use crate::input;

/// A file that imports from Android compiles against it, however its module came by that.
pub fn check_has_android(root: &Path, path: &str, source: &[u8]) -> Result<(), Prose> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^import +(static +)?android\."));
    if IMPORT.is_match(&input::decode(source)) {
        return Ok(());
    }
    let parts: Vec<_> = path.split('/').collect();
    let source_set = parts.windows(2).find(|pair| pair[0] == "src").map(|pair| pair[1]);
    if let Some(set) = source_set.filter(|set| set.ends_with("Main") && !set.starts_with("android")) {
        return Err(prose!("it is in {}, where android.os.Trace would not compile", lit(set)));
    }
    let scripts = Path::new(path).ancestors().skip(1).flat_map(|it| SCRIPTS.map(|name| it.join(name)));
    let Some(script) = scripts.into_iter().find(|script| root.join(script).is_file()) else { return Ok(()) };
    let has_manifest = root.join(script.with_file_name("src/main/AndroidManifest.xml")).is_file();
    if has_manifest || applies_android(&input::read_text(&root.join(&script)).unwrap_or_default()) {
        return Ok(());
    }
    Err(prose!(
        "its module is not an Android one by {}, so android.os.Trace would not compile",
        lit(files::with_slashes(&script))
    ))
}

const SCRIPTS: [&str; 2] = ["build.gradle.kts", "build.gradle"];

/// By an `android` block or a plugin's name. A dependency on `androidx.annotation` is no sign.
fn applies_android(script: &str) -> bool {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]*/\*(?s:.*?)\*/|//.*"));
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*android(Library|Target)?\s*[{(]"));
    static PLUGINS: LazyLock<Regex> = LazyLock::new(|| pattern(r"plugins\s*\{[^}]*|apply[ (]+plugin.*"));
    static ANDROID: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\bandroid[-._]?(application|library|feature|dynamic|test)|kotlin\W*android"));
    let script = COMMENT.replace_all(script, "");
    let mut plugins = PLUGINS.find_iter(&script).flat_map(|block| block.as_str().lines());
    BLOCK.is_match(&script) || plugins.any(|line| ANDROID.is_match(line) && !line.contains("false"))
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
