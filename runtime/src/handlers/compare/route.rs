//! Sends each sample call of one route to its handler's extractors.

use std::collections::HashSet;

use futures_util::FutureExt;
use toolroute_model::definition::Encoding;
use toolroute_model::schema::{Place, Schema};

use super::answer::answer_notes;
use super::arguments::missing_input;
use super::call::SampleCall;
use super::extractor::{Extractor, Rejection};
use super::lost::{lost_value, may_be_lost};
use super::outline::{
    body_left_out, misplaced_input, no_multipart_body, obstacle, swapped_parameters, take_input,
};
use super::refused::refusals;
use super::renamed::merge_renamed_fields;
use super::report::{Note, Report, Verdict};
use super::rust_types::{Reported, check_rust_types};
use super::unread::{Decoded, Fate};
use crate::generated::operation::{Operation, Route};
use crate::handlers::cases::{Case, MAX_CASES, cases};
use crate::handlers::findings::Finding;
use crate::handlers::members::{Member, ancestors, is_within, members};
use crate::handlers::record::parameter::{Parameter, Reads, Source};
use crate::handlers::record::signature::Handler;
use crate::handlers::request::{Mounted, SampleRequest};
use crate::wire::input::read_input;

/// All that there is to say about `handler` as the handler of `route`.
pub(crate) fn compare(
    operation: Operation,
    route: Route,
    handler: &Handler,
    mounted_path: Option<String>,
    reported: &mut Reported,
) -> Vec<(Verdict, Finding)> {
    let mut report = Report::new(operation, handler);
    if operation.0.definition().unchecked.is_some() {
        return report.finish();
    }
    if handler.parameters.is_some() {
        let mounted = Mounted::new(operation, route, mounted_path);
        Comparison::new(&mounted, handler, &mut report).run();
        merge_renamed_fields(&mut report.notes);
        blame_generated_struct(&mut report, handler);
    } else {
        let name = handler.signature.route_name;
        let note = match handler.signature.is_marked {
            true => Note::unchecked("", "the function is generic, so its types cannot be named"),
            false => Note::unchecked("", "`mounted!` names no types for it")
                .paste("name the function", &format!("{name} = FUNCTION")),
        };
        let help = "list the extractors that read its arguments, which may be none";
        report.add(note.paste(help, &format!("{name}(EXTRACTORS)")));
    }
    check_rust_types(operation, &mut report, reported);
    report.notes.extend(answer_notes(operation, handler));
    report.finish()
}

/// A generated struct decodes JSON arguments, and no query, form or path. What it says of those is no help.
fn blame_generated_struct(report: &mut Report<'_>, handler: &Handler) {
    let (module, request) = handler.input;
    let reads_generated = |parameter: &Parameter| {
        let Reads::Typed(typed) = parameter.reads else {
            return false;
        };
        let name = typed.value.full().strip_prefix(module);
        let name = name.and_then(|name| name.strip_prefix("::"));
        name.is_some_and(|name| typed.source != Source::Json || !name.contains("::"))
    };
    let extractor = (report.notes.iter()).find_map(|note| note.extractor.filter(reads_generated));
    if let Some(extractor) = extractor.filter(|_| !request.is_empty()) {
        let verdict = match report.has_mismatch() {
            true => Verdict::Mismatch,
            false => Verdict::Unchecked,
        };
        let problem = "the handler reads a generated type with an extractor that does not know where the catalog sends each argument";
        report.notes = vec![take_input(
            Note::new(verdict, "", problem).about(extractor),
            handler,
        )];
    }
}

struct Comparison<'a, 'r> {
    mounted: &'a Mounted,
    handler: &'a Handler,
    report: &'a mut Report<'r>,
    /// The typed extractors that can read this route's calls.
    extractors: Vec<Extractor>,
    /// The places whose extractor cannot. That has been reported, so their arguments are not.
    blocked: Vec<Place>,
    /// Whether the handler takes this operation's own `Input`, which reads all that it sends.
    has_own_input: bool,
    /// Each `Input` of another operation.
    other_inputs: Vec<(Parameter, Operation)>,
    /// The members whose fate is known. Two branches of a union may each have one with the same path.
    judged: HashSet<(String, Vec<usize>)>,
    /// The members that are not read, so that those inside them need no finding.
    unread: HashSet<String>,
    /// The members of which each value must be followed. For the others, acceptance is enough.
    may_be_lost: HashSet<String>,
}

impl<'a, 'r> Comparison<'a, 'r> {
    fn new(mounted: &'a Mounted, handler: &'a Handler, report: &'a mut Report<'r>) -> Self {
        let parameters = handler.parameters.as_deref().unwrap_or_default();
        let inputs = parameters
            .iter()
            .filter_map(|&parameter| match parameter.reads {
                Reads::Input(input) => Some((parameter, input.operation)),
                _ => None,
            });
        let (own_inputs, other_inputs): (Vec<_>, _) =
            inputs.partition(|(_, of)| *of == mounted.operation);
        Self {
            mounted,
            handler,
            report,
            extractors: (parameters.iter())
                .filter_map(|&parameter| Extractor::new(parameter, mounted))
                .collect(),
            blocked: Vec::new(),
            has_own_input: !own_inputs.is_empty(),
            other_inputs,
            judged: HashSet::new(),
            unread: HashSet::new(),
            may_be_lost: HashSet::new(),
        }
    }

    fn run(mut self) {
        self.check_outline();
        if self.has_own_input && self.extractors.is_empty() {
            return;
        }
        let entry = self.mounted.operation.0;
        let cases = cases(
            entry.types(),
            entry.definition(),
            !self.other_inputs.is_empty(),
        );
        let mut has_sent = false;
        for case in &cases.list {
            // How wide an integer is does not matter once it has a finding.
            if case.is_unbounded && self.report.covers(&case.focus) {
                continue;
            }
            if let Some(request) = self.mounted.request(&case.json) {
                self.send(case, &request);
                has_sent = true;
            }
        }
        let help = "give the arguments that have a `pattern` or tight bounds some `examples`";
        if !has_sent {
            self.report
                .add(Note::unchecked("", "the check could not build a valid call").help(help));
        } else if cases.is_cut_short {
            let problem = format!(
                "its arguments have more than {MAX_CASES} forms, and only that many were tried"
            );
            self.report.add(Note::unchecked("", problem));
        }
        let reached: HashSet<_> = self.judged.iter().map(|(path, _)| path).collect();
        for path in cases.declared.iter().filter(|path| !reached.contains(path)) {
            if !self.has_own_input && !self.report.covers(path) && !self.report.has_mismatch() {
                let problem = format!(
                    "no call that the check built shows whether the handler reads `{path}`"
                );
                self.report.add(Note::unchecked(path, problem).help(help));
            }
        }
    }

    fn check_outline(&mut self) {
        let mounted = self.mounted;
        if let Some(note) = missing_input(mounted, &self.extractors) {
            self.report.add(note);
            self.extractors
                .retain(|extractor| extractor.place == Place::Path);
        }
        for &parameter in self.handler.parameters.iter().flatten() {
            if let Some(note) = no_multipart_body(mounted, parameter) {
                self.report.add(note);
                self.blocked.push(Place::Body);
            }
            if let Some(note) = misplaced_input(mounted, self.handler, parameter) {
                self.report.add(note);
                self.other_inputs.clear();
                self.blocked
                    .extend([Place::Path, Place::Query, Place::Header, Place::Body]);
            }
        }
        self.extractors
            .retain(|extractor| match obstacle(mounted, extractor) {
                Some(note) => {
                    self.report.add(note);
                    self.blocked.push(extractor.place);
                    false
                }
                None => true,
            });
        if let Some(note) = swapped_parameters(mounted) {
            self.report.add(note);
        }
        let encoding = mounted.operation.0.definition().body_encoding();
        if self.has_own_input && matches!(encoding, Encoding::Multipart | Encoding::Raw) {
            let problem =
                format!("`Input` cannot read a {encoding} body, so every call would be refused");
            self.report
                .add(Note::mismatch("", problem).help("take axum's `Multipart` or `Bytes`"));
        }
    }

    fn send(&mut self, case: &Case, request: &SampleRequest<'_>) {
        let mut results = Vec::new();
        for &extractor in &self.extractors {
            if extractor.place != Place::Body || request.has_body() {
                results.push((extractor, extractor.run(request)));
            } else if let Some(note) = body_left_out(&extractor) {
                self.report.add(note);
            }
        }
        self.send_to_other_inputs(case, request);
        let is_accepted = results.iter().all(|(_, result)| result.is_ok());
        if case.is_variation && is_accepted && !self.may_be_lost.contains(&case.focus) {
            return;
        }
        let members = members(self.mounted, &request.arguments);
        let (mut trees, mut spoiled) = (Vec::new(), Vec::new());
        for (extractor, result) in results {
            let mut tree = extractor.tree(request);
            if let Err(rejection) = result {
                let call = SampleCall {
                    mounted: self.mounted,
                    extractor: &extractor,
                    case,
                    members: &members,
                };
                let problems = extractor.typed.decoder.problems(&mut tree);
                let mut found = refusals(&call, &problems);
                if problems.is_empty() && !self.report.covers(&case.focus) {
                    found
                        .notes
                        .push(unexplained(case, rejection).about(extractor.parameter));
                }
                found
                    .notes
                    .into_iter()
                    .for_each(|note| self.report.add(note));
                spoiled.extend(
                    found
                        .spoiled
                        .into_iter()
                        .map(|path| (extractor.place, path)),
                );
            }
            extractor.typed.decoder.trace(&tree);
            trees.push((extractor, tree));
        }
        let decoded = Decoded {
            mounted: self.mounted,
            handler: self.handler,
            trees: &trees,
            members: &members,
        };
        if is_accepted {
            self.look_for_lost_values(case, &decoded);
        }
        if case.is_variation && is_accepted {
            return;
        }
        for member in &members {
            let is_spoiled = (spoiled.iter())
                .any(|(place, path)| *place == member.place && is_within(&member.path, path));
            if !is_spoiled {
                self.judge(member, &decoded);
            }
        }
    }

    /// Looks at the member that `case` is about, and at each that is sent for the first time.
    fn look_for_lost_values(&mut self, case: &Case, decoded: &Decoded<'_>) {
        for member in decoded.members {
            let mut readers = (decoded.trees.iter()).filter(|(own, _)| own.place == member.place);
            // What one of two extractors loses, the other may read.
            let (Some((extractor, tree)), None) = (readers.next(), readers.next()) else {
                continue;
            };
            if may_be_lost(tree, member)
                && (self.may_be_lost.insert(member.path.clone()) || member.path == case.focus)
                && let Some(note) = lost_value(self.mounted, (extractor, tree), member, case)
            {
                self.report.add(note);
            }
        }
    }

    fn judge(&mut self, member: &Member<'_>, decoded: &Decoded<'_>) {
        let key = (member.path.clone(), member.holders.clone());
        if self.judged.contains(&key) {
            return;
        }
        let is_settled = self.has_own_input
            || self.blocked.contains(&member.place)
            || self
                .other_inputs
                .iter()
                .any(|(_, other)| input_reads(*other, member))
            || ancestors(&member.path)
                .any(|path| path != member.path && self.unread.contains(path));
        match if is_settled {
            Fate::Read
        } else {
            decoded.fate(member)
        } {
            Fate::Read => {}
            Fate::NotSent => return,
            Fate::Reported(note) => {
                self.unread.insert(member.path.clone());
                self.report.add(*note);
            }
        }
        self.judged.insert(key);
    }

    /// `Input<T>` validates each request by `T`'s schema, whichever operation sent it.
    fn send_to_other_inputs(&mut self, case: &Case, request: &SampleRequest<'_>) {
        for &(parameter, other) in &self.other_inputs {
            let Some(Err(rejection)) = read_input(other, request.routed()).now_or_never() else {
                continue;
            };
            for (pointer, message) in rejection.violations() {
                let steps = pointer
                    .split('/')
                    .skip(1)
                    .map(|step| match step.parse::<usize>() {
                        Ok(_) => "[]".to_owned(),
                        Err(_) => format!(".{step}"),
                    });
                let path = steps.collect::<String>();
                let path = path.strip_prefix('.').unwrap_or(&path);
                let subject = if path.is_empty() {
                    "the request".to_owned()
                } else {
                    format!("`{path}`")
                };
                let problem = format!(
                    "the handler takes the `Input` of `{}`, for which {subject} {message}",
                    other.name()
                );
                let is_narrower = case.is_unbounded && case.focus == path;
                let verdict = if is_narrower {
                    Verdict::Unchecked
                } else {
                    Verdict::Mismatch
                };
                let help = format!(
                    "operations on one route share a handler, so the `input` of `{}` must admit all that this one sends",
                    other.name()
                );
                self.report.add(
                    Note::new(verdict, path, problem)
                        .about(parameter)
                        .help(help),
                );
            }
        }
    }
}

/// Whether the `Input` of `other` hands `member` to the handler, given that it accepts the request.
fn input_reads(other: Operation, member: &Member<'_>) -> bool {
    let (definition, wire) = (other.0.definition(), member.schema.wire_name(&member.path));
    let has_name =
        |(name, schema): (&String, &Schema)| schema.wire_name(name).eq_ignore_ascii_case(wire);
    match member.place {
        _ if member.is_supplied() || !member.is_top_level => true,
        Place::Header => definition.input.properties.iter().any(has_name),
        _ => !definition.supplied.iter().any(has_name),
    }
}

/// The real extractor refused a call that the check's own deserializer accepts.
fn unexplained(case: &Case, rejection: Rejection) -> Note {
    let subject = match case.focus.as_str() {
        "" => "a call with only the required arguments".to_owned(),
        focus => format!("a valid value of `{focus}`"),
    };
    match rejection {
        Rejection::Panicked => Note::unchecked(
            &case.focus,
            format!("the handler's extractor panicked on {subject}"),
        ),
        Rejection::Refused(answer) => {
            let verdict = if case.is_unbounded {
                Verdict::Unchecked
            } else {
                Verdict::Mismatch
            };
            Note::new(
                verdict,
                &case.focus,
                format!("the handler's extractor refuses {subject}"),
            )
            .because(&answer)
        }
    }
}
