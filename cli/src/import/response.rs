//! An operation's `output`, from its first successful JSON response.

use toolroute_model::definition::Encoding;
use toolroute_model::output::{NOTE, is_wrapped};
use toolroute_model::schema::Schema;

use super::endpoints::Endpoint;
use super::media::encoding_of;
use super::node::Lookup;
use super::schema::Converter;

/// The `output`, or `None` if the specification does not say what a JSON answer holds.
pub fn output<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
) -> Result<Option<Schema>, String> {
    let successes = endpoint
        .operation
        .map("responses")
        .filter(|(status, _)| status.starts_with('2'));
    for (_, response) in successes {
        let mut content = converter.document.follow(response)?.map("content");
        let Some((_, media)) =
            content.find(|(media_type, _)| encoding_of(media_type) == Encoding::Json)
        else {
            continue;
        };
        let Some(node) = converter.document.follow(media)?.get("schema") else {
            continue;
        };
        converter.is_response = true;
        let mut output = converter.schema(Some(node), "output");
        converter.is_response = false;
        let object = output.resolve(&converter.types);
        if !is_wrapped(&converter.types, &output) && object.properties.contains_key(NOTE) {
            // The named type keeps the member, since it may also stand deeper in an answer.
            let mut object = object.clone();
            object.properties.shift_remove(NOTE);
            converter.inherit_notes(&std::mem::replace(&mut output, object), "output");
            let omission = format!("the answer's member `{NOTE}`, whose name toolroute uses");
            converter.notes.omissions.push(omission);
        }
        return Ok(Some(output));
    }
    Ok(None)
}
