//! Lets a walk step over a long array or object without reading it.
//!
//! [`Json::items`] reads each child to find its end, so a walk that descends reads the deepest
//! text once for every level above it. With an outline, its time does not depend on the depth.

use super::scan::take_value;
use super::view::Json;

/// A shorter text is cheaper to read again than to outline.
const SHORTEST_TEXT: usize = 1024;

/// Shorter arrays and objects are left out, which keeps an outline small.
const SHORTEST_CONTAINER: u32 = 64;

/// Where each long array and object of one JSON text ends.
///
/// It knows them by address, so use it only while the text lives.
#[derive(Default)]
pub struct Outline {
    address: usize,
    /// The start and the end of each, in order of their starts.
    spans: Vec<(u32, u32)>,
}

impl Outline {
    #[inline]
    pub fn new(json: Json<'_>) -> Self {
        let text = json.text();
        if text.len() < SHORTEST_TEXT || u32::try_from(text.len()).is_err() {
            return Self::default();
        }
        Self::of_long(json)
    }

    fn of_long(json: Json<'_>) -> Self {
        let address = json.text().as_ptr().addr();
        let (mut spans, mut open) = (Vec::new(), Vec::new());
        for token in json.tokens() {
            let offset = (token.as_ptr().addr() - address) as u32;
            match token {
                "[" | "{" => {
                    open.push(spans.len());
                    spans.push((offset, offset));
                }
                "]" | "}" => match open.pop() {
                    Some(index) if offset - spans[index].0 < SHORTEST_CONTAINER => {
                        spans.truncate(index);
                    }
                    Some(index) => spans[index].1 = offset + 1,
                    None => {}
                },
                _ => {}
            }
        }
        Self { address, spans }
    }

    /// Outlines `json` instead, if it is long and no part of the present text.
    pub fn cover(&mut self, json: Json<'_>) {
        let text = json.text();
        if text.len() >= SHORTEST_TEXT && json.is_container() && self.length_at(text).is_none() {
            *self = Self::new(json);
        }
    }

    /// The length of the array or object with which `text` starts.
    fn length_at(&self, text: &str) -> Option<usize> {
        let offset = u32::try_from(text.as_ptr().addr().checked_sub(self.address)?).ok()?;
        let index = (self.spans).binary_search_by_key(&offset, |span| span.0);
        let (start, end) = self.spans[index.ok()?];
        Some((end - start) as usize)
    }

    /// As [`Json::items`].
    pub fn items<'a>(&self, json: Json<'a>) -> impl Iterator<Item = Json<'a>> {
        let mut children = Children::of_array(json);
        std::iter::from_fn(move || children.next_value(self))
    }

    /// As [`Json::members`].
    pub fn members<'a>(&self, json: Json<'a>) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let mut children = Children::of_object(json);
        std::iter::from_fn(move || children.next_member(self))
    }
}

/// A position among the children of an array or object, for a walk that cannot keep the outline borrowed.
pub struct Children<'a>(&'a str);

impl<'a> Children<'a> {
    pub fn of_array(json: Json<'a>) -> Self {
        Self(json.text().strip_prefix('[').unwrap_or_default())
    }

    pub fn of_object(json: Json<'a>) -> Self {
        Self(json.text().strip_prefix('{').unwrap_or_default())
    }

    #[inline(always)]
    pub fn next_value(&mut self, outline: &Outline) -> Option<Json<'a>> {
        take_value(&mut self.0, |text| outline.length_at(text)).map(Json::assume)
    }

    #[inline(always)]
    pub fn next_member(&mut self, outline: &Outline) -> Option<(Json<'a>, Json<'a>)> {
        Some((self.next_value(outline)?, self.next_value(outline)?))
    }
}
