//! A tool's `output`, beside the specification's 2xx responses.

use toolroute_model::json_schema::Converter;
use toolroute_model::output::{self, Disagreement};
use toolroute_model::schema::{Schema, Types};
use toolroute_model::words;

use crate::diff::Change::{MaybeNarrowed, Narrowed};
use crate::diff::Findings;
use crate::import::Endpoint;
use crate::import::response::{Content, answer_schema, successes};

pub fn compare<'d>(
    declared: (&Schema, &Types),
    endpoint: &Endpoint<'d>,
    converter: &mut Converter<'_, 'd>,
) -> Findings {
    let mut findings = Findings::default();
    let mut add =
        |path: &str, change, message: String| findings.within(path, Findings::one(change, message));
    match answers(endpoint, converter) {
        Ok(Answers::Json(schemas)) => {
            let schemas = Vec::from_iter(&schemas);
            for Disagreement { path, problem, fix } in
                output::compare(declared, (&schemas, &converter.types))
            {
                add(
                    &path,
                    if fix.is_some() {
                        Narrowed
                    } else {
                        MaybeNarrowed
                    },
                    problem,
                );
            }
        }
        Ok(Answers::Other(what)) => add("output", Narrowed, format!("describes JSON, and {what}")),
        Err(reason) => add(
            "output",
            MaybeNarrowed,
            format!("cannot be compared: {reason}"),
        ),
    }
    findings
}

enum Answers {
    Json(Vec<Schema>),
    /// Says what comes in place of JSON.
    Other(String),
}

fn answers<'d>(
    endpoint: &Endpoint<'d>,
    converter: &mut Converter<'_, 'd>,
) -> Result<Answers, String> {
    let successes = successes(converter.document, endpoint)?;
    let mut schemas = Vec::new();
    for success in &successes {
        match success.content {
            Content::Json(node) => schemas.push(answer_schema(converter, node)),
            Content::AnyJson => schemas.push(Schema::default()),
            Content::Other(media_type) => {
                let (status, media_type) = (words::clip(success.status), words::clip(media_type));
                return Ok(Answers::Other(format!(
                    "the {status} answer is a file or a text, of `{media_type}`"
                )));
            }
            Content::Empty | Content::Undescribed => {}
        }
    }
    let fault = converter.take_notes().fault;
    let in_types = || schemas.iter().find_map(|own| converter.fault_in_types(own));
    if let Some(fault) = fault.as_deref().or_else(in_types) {
        return Err(fault.to_owned());
    }
    match (&successes[..], schemas.is_empty()) {
        (_, false) => Ok(Answers::Json(schemas)),
        ([only], _) if matches!(only.content, Content::Empty) => {
            Ok(Answers::Other("the answer has no body".to_owned()))
        }
        _ => Err("the specification describes no 2xx answer's body".to_owned()),
    }
}
