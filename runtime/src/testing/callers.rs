//! Who `Coverage` calls as: a caller for each scope, and strangers.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap, HeaderValue, Request, header};

use crate::Tools;
use crate::call::Identity;

/// Authenticates each caller, and adds a finding for each that is refused and each scope that has none.
pub(super) async fn identify(
    tools: &Tools,
    callers: &[Parts],
    findings: &mut Vec<String>,
) -> Vec<Identity> {
    let judge = match tools.authenticating_path() {
        Some(path) => format!("GET {path}"),
        None => "Scope".to_owned(),
    };
    let mut identities = Vec::new();
    for (caller, number) in callers.iter().zip(1..) {
        match crate::call::identify(tools, caller).await {
            Ok(identity) => identities.push(identity),
            Err(refusal) => findings.push(format!(
                "`{judge}` answers {} to caller number {number}",
                refusal.status()
            )),
        }
    }
    let scopes = &tools.catalog().scopes;
    for index in 0..scopes.len().max(1) {
        if identities
            .iter()
            .all(|identity| identity.caller.kind().0 != index)
        {
            let scope = scopes.get_index(index).map_or("any", |(name, _)| name);
            findings.push(format!(
                "no caller has scope `{scope}`; add one with `bearer` or `caller`"
            ));
        }
    }
    identities
}

/// The host and the peer's address, which a router may need and which are no credential.
pub(super) fn without_credential(
    headers: &HeaderMap,
    extensions: &Extensions,
) -> (HeaderMap, Extensions) {
    let host = headers
        .get(header::HOST)
        .map(|host| (header::HOST, host.clone()));
    let mut kept = Extensions::new();
    if let Some(&peer) = extensions.get::<ConnectInfo<SocketAddr>>() {
        kept.insert(peer);
    }
    (host.into_iter().collect(), kept)
}

/// A finding if the route that `authenticate` names does not refuse a stranger.
pub(super) async fn try_strangers(tools: &Tools, caller: Option<&Parts>) -> Option<String> {
    let path = tools.authenticating_path()?;
    let (mut anonymous, ()) = Request::new(()).into_parts();
    let mut impostor = anonymous.clone();
    if let Some(caller) = caller {
        (anonymous.headers, anonymous.extensions) =
            without_credential(&caller.headers, &caller.extensions);
        impostor = anonymous.clone();
        // The credential may be in any of the caller's headers, such as `X-Api-Key`.
        for name in caller.headers.keys().filter(|name| *name != header::HOST) {
            impostor
                .headers
                .insert(name, HeaderValue::from_static("made-up"));
        }
    }
    (impostor.headers).insert(
        header::AUTHORIZATION,
        HeaderValue::from_static("Bearer made-up"),
    );
    for (stranger, whom) in [
        (anonymous, "without a credential"),
        (impostor, "with a made-up credential"),
    ] {
        let fault = match crate::call::identify(tools, &stranger)
            .await
            .map_err(|refusal| refusal.status())
        {
            Ok(_) => format!("admits a caller {whom}, so anyone can list the tools"),
            // axum-extra's `TypedHeader` answers 400 for a header that is missing.
            Err(status) if matches!(status.as_u16(), 400 | 401 | 403) => continue,
            Err(status) => format!("answers {status} to a caller {whom}"),
        };
        return Some(format!(
            "`authenticate` names `GET {path}`, which {fault}; name a route that answers 401 to a stranger"
        ));
    }
    None
}
