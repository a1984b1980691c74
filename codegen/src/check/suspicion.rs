//! Warnings about tools that are valid, and probably not what was meant.

use std::collections::{BTreeSet, HashSet};

use heck::ToSnakeCase;
use toolroute_model::definition::OperationDefinition;
use toolroute_model::plan::Plan;
use toolroute_model::route::{Method, Route};
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::secrets::{ends_with_words, looks_like_secret};

use super::Checker;
use super::arguments::Arguments;
use crate::written::{self, Spanned};

/// What a route does, and the path segments that give it away.
const CEREMONIES: &[(&str, &[&str])] = &[
    (
        "sign-in",
        &[
            "login", "logout", "log_in", "signin", "sign_in", "signout", "sign_out", "signup",
            "sign_up", "register", "auth", "oauth", "oauth2", "sso", "saml", "mfa", "2fa", "totp",
        ],
    ),
    (
        "credentials",
        &[
            "password",
            "passwords",
            "password_reset",
            "token",
            "tokens",
            "access_keys",
            "ssh_keys",
            "gpg_keys",
            "deploy_keys",
            "credential_lists",
            "secret",
            "keys",
            "api_key",
            "api_keys",
            "apikeys",
            "signing_keys",
            "credentials",
            "secrets",
        ],
    ),
    (
        "team management",
        &[
            "members",
            "memberships",
            "invitations",
            "invites",
            "collaborators",
            "roles",
            "permissions",
            "transfer_ownership",
        ],
    ),
    (
        "administration",
        &["admin", "administration", "impersonate", "sudo"],
    ),
];

/// Words that give a segment away at its end too, as in `forgot-password`.
const ENDINGS: &[&str] = &[
    "login",
    "logout",
    "signup",
    "password",
    "token",
    "tokens",
    "secret",
    "secrets",
    "credentials",
    "api_key",
    "api_keys",
    "access_keys",
    "ssh_keys",
    "gpg_keys",
    "deploy_keys",
    "invitations",
    "permissions",
];

/// What `path` seems to be for, if that is something that needs a person.
pub fn looks_like_ceremony(path: &str) -> Option<&'static str> {
    let word = |segment: &str| match segment.split('.').next() {
        Some(stem) if !segment.contains('{') => stem.to_snake_case(),
        _ => String::new(),
    };
    let words: Vec<_> = path.split('/').map(word).collect();
    let known = words.iter().find_map(|word| {
        let ending = ENDINGS
            .iter()
            .copied()
            .find(|ending| ends_with_words(word, ending));
        let word = ending.unwrap_or(word);
        CEREMONIES.iter().find(|(_, known)| known.contains(&word))
    });
    let purpose = known.map(|(purpose, _)| *purpose);
    purpose.or_else(|| receives_webhooks(path, &words).then_some("a webhook receiver"))
}

/// `/webhook`, `/stripe-webhook` and `/webhooks/stripe` receive; `/webhooks/{id}` manages.
fn receives_webhooks(path: &str, words: &[String]) -> bool {
    let names_one = |word: &String| {
        ["webhook", "callback"]
            .iter()
            .any(|ending| ends_with_words(word, ending))
    };
    let mut following = words.iter().zip(path.split('/').skip(1));
    words.last().is_some_and(names_one)
        || following.any(|(word, next)| {
            ["webhook", "webhooks", "hooks", "callbacks"].contains(&word.as_str())
                && (!next.is_empty() && !next.contains('{') || next == "{provider}")
        })
}

impl Checker<'_> {
    pub(super) fn suspect_route(
        &mut self,
        route: &Spanned<&Route>,
        written: &written::Operation,
        operation: &OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        if let Some(purpose) =
            looks_like_ceremony(route.value.path()).filter(|_| written.reviewed.is_absent())
        {
            let help = "move the route under `ceremonies`; if an agent may call it, say why with `reviewed: REASON`";
            self.diagnostics.warning(
                route.span,
                format!("this route looks like a ceremony: {purpose}"),
                help,
            );
        }
        if route.value.method != Method::Patch {
            return;
        }
        let places = Plan::new(operation, route.value).places;
        for ((name, schema), place) in operation.input.properties.iter().zip(places) {
            let object = schema.resolve(&self.definition.types);
            let has_default = schema.default.is_some()
                || object
                    .properties
                    .values()
                    .any(|inner| inner.default.is_some());
            if has_default && matches!(place, Place::Body | Place::Payload) {
                let rule = format!(
                    "a default in `{name}` is always sent, so this PATCH overwrites what the caller left out"
                );
                self.diagnostics.warning(
                    arguments
                        .key(name, "default")
                        .unwrap_or(arguments.span(name)),
                    rule,
                    "use `optional: true` in place of the default",
                );
            }
        }
    }

    pub(super) fn suspect_output(&mut self, written: &written::Operation, output: &Schema) {
        let types = &self.definition.types;
        let (mut pending, mut seen, mut secrets) = (vec![output], HashSet::new(), BTreeSet::new());
        while let Some(schema) = pending.pop().filter(|_| written.reviewed.is_absent()) {
            let is_text =
                |member: &Schema| matches!(member.resolve(types).kind, Kind::String | Kind::Bytes);
            let members = schema.properties.iter();
            secrets.extend(
                members
                    .filter(|(name, own)| is_text(own) && looks_like_secret(name))
                    .map(|(name, _)| name),
            );
            pending.extend(schema.children());
            pending.extend(
                schema
                    .target(types)
                    .filter(|_| seen.insert(schema.kind.as_str())),
            );
        }
        for name in secrets {
            self.diagnostics.warning(
                written.at.key("output"),
                format!("`{name}` looks like a secret, and this `output` shows it to a model"),
                "remove that member; if an agent must see it, say why with `reviewed: REASON`",
            );
        }
    }

    pub(super) fn suspect_arguments(
        &mut self,
        written: &written::Operation,
        operation: &OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        let types = &self.definition.types;
        let is_exposed = |name: &str, schema: &Schema| {
            matches!(schema.resolve(types).kind, Kind::String | Kind::Bytes)
                && !schema.is_private(types)
                && (looks_like_secret(name)
                    || schema.wire.as_deref().is_some_and(looks_like_secret))
        };
        for (name, schema) in operation
            .input
            .properties
            .iter()
            .filter(|_| written.reviewed.is_absent() && !operation.input.private)
        {
            if is_exposed(name, schema) {
                let help =
                    "a model should not handle credentials; if this one must, add `private: true`";
                self.diagnostics.warning(
                    arguments.span(name),
                    format!("`{name}` looks like a secret"),
                    help,
                );
            }
        }
    }
}
