//! Checks the URL, the token and the certificates that a client is given.

use std::fmt;
use std::net::IpAddr;

use axum::http::HeaderValue;
use reqwest::Url;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls_platform_verifier::Verifier;

use super::error::{Error, ErrorKind};

/// Installs no provider: the process's default is the application's to choose.
pub(super) fn tls(pems: &[Vec<u8>], secure: bool) -> Result<rustls::ClientConfig, Error> {
    let mut roots = Vec::new();
    for pem in pems {
        let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
        let found = found.ok().filter(|found| !found.is_empty());
        roots.extend(found.ok_or_else(|| invalid("the root certificates are not in PEM form"))?);
    }
    let installed = rustls::crypto::CryptoProvider::get_default().cloned();
    // Deprecated for its lack of post-quantum key exchange, which an installed provider can add.
    #[allow(deprecated)]
    let provider = installed.unwrap_or_else(|| rustls::crypto::ring::default_provider().into());
    let config = rustls::ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(invalid)?;
    // Plain HTTP must work on a machine that has no certificates.
    let config = if secure {
        let verifier = Verifier::new_with_extra_roots(roots, provider).map_err(invalid)?;
        config
            .dangerous()
            .with_custom_certificate_verifier(std::sync::Arc::new(verifier))
    } else {
        config.with_root_certificates(rustls::RootCertStore::empty())
    };
    Ok(config.with_no_client_auth())
}

pub(super) fn invalid(reason: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Configuration, reason.to_string())
}

pub(super) fn parse_url(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| invalid("the URL must be whole, as in `https://api.example.com/mcp`"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(invalid(
            "the URL holds a user or password: pass the credential as a bearer token",
        ));
    }
    Ok(url)
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub(super) fn authorization(token: &str) -> Result<HeaderValue, Error> {
    // Tokens get pasted with their scheme, and read from files with their newline.
    let token = token.trim();
    let token = token.strip_prefix("Bearer ").unwrap_or(token);
    let mut value = HeaderValue::try_from(format!("Bearer {token}"))
        .ok()
        .filter(|_| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()))
        .ok_or_else(|| invalid("the bearer token must be one word of printable ASCII"))?;
    value.set_sensitive(true);
    Ok(value)
}
