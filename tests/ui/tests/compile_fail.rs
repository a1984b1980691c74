//! Each mistake fails to compile, with a message that names the operation and the fix.

/// The snapshots hold rustc's own wording, which drifts between releases.
#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots are from Rust 1.95")]
#[test]
fn mistakes_fail_to_compile() {
    let cases = trybuild::TestCases::new();
    cases.pass("cases/pass/*.rs");
    cases.compile_fail("cases/*.rs");
}
