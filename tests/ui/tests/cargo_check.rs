//! A user's crate with a real build script fails `cargo check` in our words, on any Rust release.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

const MANIFEST: &str = r#"
[package]
name = "user"
edition = "2021"

[workspace]

[dependencies]
axum = { version = "0.8", default-features = false }
toolroute = { path = 'ROOT/runtime' }

[build-dependencies]
toolroute-codegen = { path = 'ROOT/codegen' }
"#;

const BUILD_SCRIPT: &str = r#"fn main() { toolroute_codegen::build("catalog.yaml"); }"#;

/// What `cargo check` prints for a crate with this catalog and this source. It must fail.
fn errors(catalog: &str, source: &str) -> String {
    let (has_passed, log) = check(MANIFEST, catalog, source);
    assert!(!has_passed, "{log}");
    log
}

/// Whether `cargo check` passes, and what it prints.
fn check(manifest: &str, catalog: &str, source: &str) -> (bool, String) {
    // The cases share one folder, so that the dependencies are checked once.
    static FOLDER: Mutex<()> = Mutex::new(());
    let _turn = FOLDER.lock().unwrap_or_else(|poison| poison.into_inner());
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (root, folder) = (
        here.join("../.."),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("user"),
    );
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    fs::create_dir_all(folder.join("src")).unwrap();
    for (file, text) in [
        (
            "Cargo.toml",
            manifest.replace("ROOT", &root.display().to_string()),
        ),
        // The workspace's versions are already downloaded.
        ("Cargo.lock", read(&root.join("Cargo.lock"))),
        ("build.rs", BUILD_SCRIPT.to_owned()),
        (
            "catalog.yaml",
            read(&here.join(format!("catalogs/{catalog}.yaml"))),
        ),
        ("src/main.rs", source.to_owned()),
    ] {
        fs::write(folder.join(file), text).unwrap();
    }

    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--offline",
            "--quiet",
            "--color=never",
            "--target-dir=target",
        ])
        .current_dir(&folder)
        .output()
        .unwrap();

    let log = String::from_utf8(output.stderr).unwrap();
    (output.status.success(), log)
}

#[track_caller]
fn assert_says(log: &str, texts: &[&str]) {
    for text in texts {
        assert!(log.contains(text), "{text} is not in {log}");
    }
}

#[test]
fn an_operation_without_rest_stops_the_build() {
    let log = errors("no_rest", "fn main() {}");

    assert_says(
        &log,
        &[
            "an operation needs `rest`, and `get_order` has none",
            "--> catalog.yaml:5:5",
            "add `rest: METHOD /path`",
        ],
    );
}

#[test]
fn each_other_gap_in_the_routes_stops_the_build() {
    for (catalog, rule) in [
        ("scope_left_out", "a `rest` map names each scope, and `clerk` is missing"),
        ("parameter_without_argument", "each path parameter needs an argument, and `{order}` has none"),
        ("route_under_ceremony", "a ceremony can never be a tool, and `GET /office/staff` falls under `ANY /office/**` of `back_office`"),
    ] {
        assert_says(&errors(catalog, "fn main() {}"), &[rule, "--> catalog.yaml:", "= help: "]);
    }
}

#[test]
fn an_operation_without_a_handler_does_not_compile() {
    let log = errors("shop", include_str!("../cases/no_handler.rs"));

    assert_says(
        &log,
        &[
            "`get_order` has no handler",
            "nothing serves `GET /orders/{id}`",
            "#[toolroute::handler(get_order)]",
        ],
    );
}

#[test]
fn each_route_without_a_handler_has_one_short_error_whose_signature_compiles() {
    let source = r#"
        toolroute::catalog!(pub mod catalog = "mailroom", state = ());
        use std::string::{String as AttachmentId, String as InboxId, String as MessageId};
        impl axum::extract::FromRequestParts<()> for catalog::Scope {
            type Rejection = ();
            async fn from_request_parts(_: &mut axum::http::request::Parts, _: &()) -> Result<Self, ()> { Err(()) }
        }
        fn main() {
            let _ = (catalog::tools(catalog::router(), ()), catalog::check_handlers());
        }
    "#;
    let mailroom = "../../../catalog";
    let routes = include_str!("../../../generated/catalog.rs").lines();
    let routes = routes.skip_while(|line| !line.contains("check_handlers = "));
    let routes = routes.filter(|line| line.contains(" /v1/")).count();

    let log = errors(mailroom, source);
    let signatures = log
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("#[toolroute::handler(") || line.starts_with("async fn "));
    let pasted = format!("{source}{}", Vec::from_iter(signatures).join("\n"));
    let (has_passed, log_after) = check(MANIFEST, mailroom, &pasted);

    assert_eq!(log.matches("error[").count(), routes, "{log}");
    let errors = log.lines().skip_while(|line| !line.starts_with("error"));
    assert!(errors.count() <= 12 * routes + 3, "{log}");
    assert!(has_passed, "{log_after}");
}

#[test]
fn the_dependency_can_have_another_name() {
    let manifest = MANIFEST.replace("toolroute = { ", "tools = { package = 'toolroute', ");
    let source = r#"
        tools::catalog!(pub mod catalog = "linted", state = ());
        #[tools::handler(move_order::owner)]
        async fn move_order(_: tools::Input<catalog::MoveOrder>) {}
        tools::served!(move_order::clerk = move_order);
        tools::mounted!(list_orders());
        impl axum::extract::FromRequestParts<()> for catalog::Scope {
            type Rejection = ();
            async fn from_request_parts(_: &mut axum::http::request::Parts, _: &()) -> Result<Self, ()> { Err(()) }
        }
        fn main() {
            let _ = (catalog::router(), catalog::check_handlers());
        }
    "#;

    let (has_passed, log) = check(&manifest, "linted", source);

    assert!(has_passed && !log.contains("src/main.rs"), "{log}");
}

#[test]
fn the_input_of_another_route_does_not_compile() {
    let log = errors(
        "checked",
        include_str!("../cases/input_of_another_route.rs"),
    );

    assert_says(
        &log,
        &["`show_message` serves `get_message`, but takes the `Input` of `get_inbox`"],
    );
}

#[test]
fn a_file_of_another_release_says_how_to_renew_it() {
    let version = env!("CARGO_PKG_VERSION");
    let stamp = format!("runtime::generated_by!(\"{version}\");");
    for (other_stamp, other) in [
        ("runtime::generated_by!(\"0.2.999\");", "0.2.999"),
        ("runtime::generated_by!(\"0.1.0\");", "0.1.0"),
        ("runtime::calls! { GetNote GET_NOTE, }", "0.1.0"),
    ] {
        let file = include_str!("../../../generated/catalog.rs").replace(&stamp, other_stamp);

        let source = format!("use ::toolroute;\nuse String as InboxId; use String as MessageId; use String as AttachmentId;\n{file}\nfn main() {{}}");

        let log = errors("shop", &source);

        assert_says(
            &log,
            &[&format!(
                "generated by toolroute {other}, and is being compiled with toolroute {version}; renew it with `toolroute generate`"
            )],
        );
    }
}
