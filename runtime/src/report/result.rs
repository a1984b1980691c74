//! Reads a tool's result: first its flags, and then its content.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::value::RawValue;
use toolroute_model::json::Json;

use super::answer::Fault;
use super::content::{Content, JsonText, Media, Output};
use crate::protocol::client::incoming::object;
use crate::protocol::client::results::{CallMeta, CallResult, Stated};

/// A result whose flags have been read, and whose content has not.
pub(super) struct ReceivedResult<'a> {
    pub is_error: bool,
    pub stated: Option<Stated>,
    content: Option<&'a RawValue>,
    structured: Option<&'a RawValue>,
}

impl<'a> ReceivedResult<'a> {
    pub fn parse(result: &'a RawValue) -> Result<Self, Fault> {
        fn nested<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Result<Option<T>, Fault> {
            raw.map(|raw| object(raw.get()).ok_or(Fault::Malformed))
                .transpose()
        }

        let wire: CallResult = object(result.get()).ok_or(Fault::Malformed)?;
        match wire.result_type.as_deref() {
            None | Some("complete") => {}
            Some("input_required") => return Err(Fault::InputRequired),
            Some(_) => return Err(Fault::Malformed),
        }
        Ok(Self {
            is_error: wire.is_error.unwrap_or(false),
            stated: nested(nested::<CallMeta>(wire.meta)?.and_then(|meta| meta.stated))?,
            content: wire.content,
            structured: wire.structured_content,
        })
    }

    /// `None` if the content is missing, or an item is not what its type says.
    pub fn output(&self) -> Option<Output> {
        let items: Vec<&RawValue> = serde_json::from_str(self.content?.get()).ok()?;
        let mut content = Vec::new();
        for raw in items {
            match (item(raw)?, content.last_mut()) {
                (Content::Json(json), Some(Content::Media(media)))
                    if media.metadata.is_none() && describes_media(&json) =>
                {
                    media.metadata = Some(json);
                }
                (item, _) => content.push(item),
            }
        }
        Some(Output {
            content,
            structured: self.structured.map(JsonText::from_raw),
            note: None,
            is_from_toolroute: false,
        })
    }
}

fn describes_media(json: &JsonText) -> bool {
    let json = Json::assume(json.as_str().trim_ascii());
    json.get("mimeType").is_some() && json.get("size").is_some()
}

fn item(raw: &RawValue) -> Option<Content> {
    #[derive(Deserialize)]
    struct Tagged<'a> {
        r#type: String,
        #[serde(borrow)]
        resource: Option<&'a RawValue>,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Payload<'a> {
        text: Option<String>,
        #[serde(borrow, alias = "blob")]
        data: Option<&'a RawValue>,
        mime_type: Option<String>,
        uri: Option<String>,
    }

    let media = |payload: Payload| {
        let data: Cow<str> = Json::from(payload.data?).as_str()?;
        Some(Content::Media(Media {
            bytes: STANDARD.decode(&*data).ok()?,
            mime_type: (payload.mime_type).unwrap_or_else(|| "application/octet-stream".into()),
            uri: payload.uri,
            metadata: None,
        }))
    };

    let tagged: Tagged = object(raw.get())?;
    match tagged.r#type.as_str() {
        "text" => object::<Payload>(raw.get())?.text.map(Content::from_text),
        "image" | "audio" => media(object(raw.get())?),
        "resource" => {
            let payload: Payload = object(tagged.resource?.get())?;
            match payload.text {
                Some(text) => Some(Content::from_text(text)),
                None => media(payload),
            }
        }
        _ => Some(Content::Unsupported(JsonText::from_raw(raw))),
    }
}
