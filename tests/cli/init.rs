use serde_json::{Value, json};

use crate::support::*;

const KOTLIN: &str = r#"plugins { alias(libs.plugins.android.application) }
android {
    namespace = "com.shop.code"
    defaultConfig {
        // applicationId = "com.old"
        applicationId = "com.shop"
    }
    buildTypes {
        getByName("debug") {
            ndk { debugSymbolLevel = "FULL" }
            applicationIdSuffix = ".debug"
        }
        release { isMinifyEnabled = true }
    }
}
"#;

fn services(packages: &[&str]) -> String {
    let client = |(number, package)| json!({"client_info": {"mobilesdk_app_id": format!("1:7:android:{number}"), "android_client_info": {"package_name": package}}});
    json!({"client": packages.iter().enumerate().map(client).collect::<Value>()}).to_string()
}

#[test]
fn the_config_has_what_the_checkout_says_and_loads() {
    let sandbox = Sandbox::new();
    sandbox.write("build.gradle.kts", "plugins {\n id(\"com.android.application\") apply false\n}");
    sandbox
        .write("app/build.gradle.kts", KOTLIN)
        .write("app/google-services.json", services(&["com.shop.debug", "com.shop"]));
    sandbox.write("wear/build.gradle", "android { defaultConfig { applicationId 'com.shop.wear' } }");
    assert_has(sandbox.out(&["init"]), &["app: com.shop", "Other apps are built by wear", "self-check: ", "adb: "]);
    let keys = [
        "  package: com.shop\n",
        "debug_package: com.shop.debug\n",
        "mapping: app/build/outputs/mapping/release/mapping.txt\n",
        "firebase_app: \"1:7:android:1\"\n",
    ];
    assert_has(sandbox.read("defrost.yml"), &keys);
    assert_eq!(sandbox.read(".gitignore"), "local.yml\n");
    sandbox.refuses(&["collect"], &["adb is not there"]);
}

#[test]
fn the_id_is_found_however_the_script_sets_it() {
    let built = ("app/build/outputs/apk/release/output-metadata.json", r#"{"applicationId": "com.shop"}"#);
    let manifest = ("app/src/main/AndroidManifest.xml", "<manifest\n package=\"com.shop\">");
    let cases = [
        ("\u{feff}android {\r\n defaultConfig {\r\n  applicationId \"com.shop\"\r\n }\r\n}", ("none", "")),
        ("def appId = 'com.shop'\nandroid { defaultConfig {\n applicationId appId\n} }", ("none", "")),
        ("apply plugin: 'com.android.application'\nandroid { namespace 'com.shop' }", ("none", "")),
        ("apply plugin: 'com.android.application'", manifest),
        ("android { namespace 'com.code'\n defaultConfig { applicationId Versions.id } }", built),
    ];
    for (script, (path, contents)) in cases {
        let report = Sandbox::new().write("app/build.gradle", script).write(path, contents).json(&["init"]);
        assert_eq!(report["app"]["package"], "com.shop", "{script}");
    }
}

#[test]
fn an_id_that_is_computed_is_asked_for_and_never_guessed() {
    let sandbox = Sandbox::new();
    sandbox.refuses(&["init"], &["no Gradle module", "--package"]);
    sandbox.write(
        "app/build.gradle",
        "android { namespace 'com.code'\n defaultConfig { applicationId \"com.${brand}\" } }",
    );
    sandbox.refuses(&["init"], &["`app`", "--package"]);
    assert!(!sandbox.path("defrost.yml").exists());
    assert_eq!(sandbox.json(&["init", "--package", "com.shop"])["app"]["package"], "com.shop");
}

#[test]
fn nothing_is_overwritten_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("app/build.gradle.kts", KOTLIN).write("echolot.yml", "# mine").write(".gitignore", "build/\r\n*.iml");
    assert_has(sandbox.out(&["init"]), &["echolot.yml is there already"]);
    assert_eq!(sandbox.json(&["init"])["files"], json!([]));
    assert_eq!(sandbox.read(".gitignore"), "build/\r\n*.iml\r\nlocal.yml\r\n");
    assert!(!sandbox.path("defrost.yml").exists());
}

#[test]
fn the_doctor_reports_the_tools_and_passes_without_them() {
    let sandbox = Sandbox::new();
    let tools = &sandbox.json(&["doctor"])["tools"];
    assert_eq!(each(tools, "name"), json!(["adb", "git", "editor", "data folder"]));
    assert_eq!(each(tools, "is_usable"), json!([false, true, false, true]));
    assert_has(
        sandbox.write("defrost.yml", "ui: {editor: git -x}").out(&["doctor"]),
        &["editor: `git -x` from ui.editor\n"],
    );
}
