//! No text makes the reader, the checker or an emitter panic.

use std::time::{Duration, Instant};

use fastrand::Rng;
use toolroute_corpus::{awkward_catalog, count, random_catalog};

use crate::process;

const PIECES: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ": ",
    ", ",
    "\n",
    "\r",
    "\t",
    "  ",
    "- ",
    "&a ",
    "*a",
    "<<: ",
    "? ",
    "|",
    ">-",
    "#",
    "'",
    "\"",
    "\\",
    "!",
    "---\n",
    "~",
    "null",
    "é",
    "🙂",
    "\u{202e}",
    "\u{feff}",
    "\u{85}",
    "/",
    "/**",
    "{id}",
    "{key.id}",
    "..",
    "%",
    "-1",
    "0",
    "1e999",
    "0.5",
    "99999999999999999999999999999999999999999",
    "-170141183460469231731687303715884105728",
    "deny ",
    "self",
    "A",
];

fn words(text: &str) -> Vec<&str> {
    text.split_inclusive(|character: char| !character.is_alphanumeric() && character != '_')
        .collect()
}

/// Changes a few words or lines, with those of other catalogs, so that many results get past the parser.
fn mutate(rng: &mut Rng, seeds: &[String]) -> String {
    let (text, donor) = (rng.choice(seeds).unwrap(), rng.choice(seeds).unwrap());
    let (mut parts, donations) = match rng.bool() {
        true => (words(text), words(donor)),
        false => (
            text.split_inclusive('\n').collect(),
            donor.split_inclusive('\n').collect(),
        ),
    };
    for _ in 0..rng.usize(1..4) {
        let (index, donation) = (rng.usize(..parts.len()), *rng.choice(&donations).unwrap());
        let like = donations
            .iter()
            .cycle()
            .skip(rng.usize(..donations.len()))
            .take(20)
            .find(|other| other.chars().last() == parts[index].chars().last());
        match rng.u8(..6) {
            0 => parts[index] = "",
            1 => parts.insert(index, rng.choice(PIECES).unwrap()),
            2 => parts[index] = rng.choice(PIECES).unwrap(),
            3 => parts.insert(index, donation),
            _ => parts[index] = like.unwrap_or(&donation),
        }
    }
    parts.concat()
}

#[test]
fn no_mutation_of_a_catalog_panics() {
    let mut seeds: Vec<_> = crate::diagnostics::cases()
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    seeds.extend((0..8).map(|seed| format!("{:#}", random_catalog(seed, 2))));
    let (mut rng, started, time) = (
        Rng::with_seed(7),
        Instant::now(),
        Duration::from_secs(count(0, 600) as u64),
    );
    let (mut runs, mut accepted) = (0, 0);

    while runs < 2_000 || started.elapsed() < time {
        let text = mutate(&mut rng, &seeds);
        let (report, output) = std::panic::catch_unwind(|| process(&text))
            .unwrap_or_else(|_| panic!("this panicked: {text:?}"));
        assert!(
            output.is_some() || report.contains("error: ") && report.contains("help: "),
            "{text:?}"
        );
        runs += 1;
        accepted += usize::from(output.is_some());
    }

    println!("{runs} catalogs, {accepted} accepted");
    assert!(accepted > runs / 100, "too few reach the emitters");
}

#[test]
fn generated_catalogs_are_accepted_and_give_the_same_bytes_twice() {
    let random = (0..count(10, 300) as u64).map(|seed| random_catalog(seed, 6));
    for catalog in random.chain((0..count(1, 20) as u64).map(awkward_catalog)) {
        let (report, output) = process(&catalog.to_string());

        assert!(output.is_some(), "{report}");
        assert!(output == process(&format!("{catalog:#}")).1);
    }
}
