//! An inverted index that scores with BM25F: BM25 over several fields, each with its own weight.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use indexmap::IndexSet;

use super::fields::{FIELDS, WEIGHTS, for_each_text};
use super::ids::{FINDING_TERMS, can_come_first, subject_of_id};
use super::synonyms::synonyms;
use super::terms::for_each_term;
use crate::definition::OperationDefinition;
use crate::schema::Types;

/// BM25's `k1` and `b`, at their usual values: how soon repeats of a term stop counting, and how
/// much less a term counts in a long field.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// What a synonym or a longer or shorter form of a word counts for, against the word itself.
const RELATED_WEIGHT: f32 = 0.5;
/// The fewest bytes of a term that can stand for a longer one, as `repo` does for `repository`.
const MIN_PREFIX: usize = 4;
const MAX_COMPLETIONS: usize = 8;
/// The share of the best match's score that goes to the tool that finds the id which it needs.
const FINDER_SHARE: f32 = 0.5;
/// More than any query can score by its terms, so that a tool that it names comes first.
const NAMED_BONUS: f32 = 1e5;

/// Some operations, ready to be searched.
pub struct Index {
    terms: BTreeMap<String, Term>,
    positions_by_name: HashMap<String, usize>,
    /// For each operation, what it needs an id of.
    id_subjects: Vec<Option<String>>,
    /// For each operation, how clearly it is one that finds things without an id, from 0 to 1.
    finder_strengths: Vec<f32>,
}

#[derive(Default)]
struct Term {
    /// The inverse document frequency.
    rarity: f32,
    /// The position of each operation that has the term, and how strongly it has it, from 0 to 1.
    postings: Vec<(u32, f32)>,
}

/// An operation that a query matches.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The position among the operations that were indexed.
    pub position: usize,
    score: f32,
}

/// How often one operation has each term in each field, and how many terms each field has.
#[derive(Default)]
struct Counts {
    by_term: HashMap<String, [f32; FIELDS]>,
    lengths: [f32; FIELDS],
}

impl Counts {
    fn new(types: &Types, operation: &OperationDefinition) -> Self {
        let mut counts = Self::default();
        for_each_text(types, operation, |field, text| {
            for_each_term(text, |term| {
                counts.by_term.entry(term.to_owned()).or_default()[field as usize] += 1.0;
                counts.lengths[field as usize] += 1.0;
            });
        });
        counts
    }
}

impl Index {
    pub fn new<'a>(
        types: &Types,
        operations: impl IntoIterator<Item = &'a OperationDefinition>,
    ) -> Self {
        let (mut counted, mut positions_by_name) = (Vec::new(), HashMap::new());
        let operations = Vec::from_iter(operations);
        for operation in &operations {
            positions_by_name.insert(operation.name.clone(), counted.len());
            counted.push(Counts::new(types, operation));
        }
        // Empty fields are left out, or the one tool with `keywords` would count as very long.
        let usual_lengths: [f32; FIELDS] = std::array::from_fn(|field| {
            let lengths = counted.iter().map(|counts| counts.lengths[field]);
            let filled = lengths.clone().filter(|&length| length > 0.0).count();
            (lengths.sum::<f32>() / filled.max(1) as f32).max(1.0)
        });
        let total = counted.len() as f32;
        let mut terms = BTreeMap::<String, Term>::new();
        for (position, Counts { by_term, lengths }) in (0..).zip(counted) {
            for (term, occurrences) in by_term {
                let weigh = |field: usize| {
                    let excess = lengths[field] / usual_lengths[field] - 1.0;
                    WEIGHTS[field] * occurrences[field] / (1.0 + LENGTH_PENALTY * excess)
                };
                let frequency: f32 = (0..FIELDS).map(weigh).sum();
                let strength = frequency / (frequency + SATURATION);
                (terms.entry(term).or_default().postings).push((position, strength));
            }
        }
        for term in terms.values_mut() {
            let having = term.postings.len() as f32;
            term.rarity = ((total - having + 0.5) / (having + 0.5)).ln_1p();
        }
        let mut finder_strengths = vec![0.0; operations.len()];
        let finding = FINDING_TERMS.iter().filter_map(|&term| terms.get(term));
        for &(position, strength) in finding.flat_map(|term| &term.postings) {
            let position = position as usize;
            if can_come_first(operations[position]) {
                finder_strengths[position] = strength.max(finder_strengths[position]);
            }
        }
        Self {
            terms,
            positions_by_name,
            id_subjects: operations.into_iter().map(subject_of_id).collect(),
            finder_strengths,
        }
    }

    /// The best `limit` matches among the positions that `is_allowed` accepts, best first.
    /// Equal matches keep the order in which they were indexed.
    pub fn search(
        &self,
        query: &str,
        limit: usize,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Vec<Hit> {
        let mut scores = self.scores(query);
        let mut hits = highest(&scores, limit, &is_allowed);
        let is_candidate = |position: usize| scores[position] > 0.0 && is_allowed(position);
        if let Some(&best) = hits.first().filter(|best| best.score < NAMED_BONUS)
            && let Some(finder) = self.finder_for(best.position, is_candidate)
        {
            // The finder moves up, but never past the match that it serves.
            scores[finder] =
                (scores[finder] + FINDER_SHARE * best.score).min(best.score.next_down());
            hits = highest(&scores, limit, &is_allowed);
        }
        hits
    }

    /// The candidate that most clearly finds what the operation at `position` needs an id of.
    fn finder_for(&self, position: usize, is_candidate: impl Fn(usize) -> bool) -> Option<usize> {
        let subject = self.terms.get(self.id_subjects[position].as_ref()?)?;
        let finders = (subject.postings.iter())
            .map(|&(position, strength)| {
                (
                    position as usize,
                    strength * self.finder_strengths[position as usize],
                )
            })
            .filter(|&(position, strength)| strength > 0.0 && is_candidate(position));
        let best = finders.min_by(|one, other| other.1.total_cmp(&one.1));
        best.map(|(position, _)| position)
    }

    fn scores(&self, query: &str) -> Vec<f32> {
        let mut words = IndexSet::new();
        for_each_term(query, |term| words.extend([term.to_owned()]));
        let mut scores = vec![0.0; self.positions_by_name.len()];
        // A word counts once for an operation, by the best of its forms that the operation has.
        let mut of_word = scores.clone();
        for word in &words {
            let exact = self.terms.get(word);
            // A rare synonym must not count for more than the word that was asked for.
            let ceiling = exact.map_or(f32::MAX, |term| term.rarity);
            let related =
                (self.related(word)).map(|term| (term, RELATED_WEIGHT * term.rarity.min(ceiling)));
            for (term, weight) in related.chain(exact.map(|term| (term, term.rarity))) {
                for &(position, strength) in &term.postings {
                    let score = &mut of_word[position as usize];
                    *score = (weight * strength).max(*score);
                }
            }
            for (score, gain) in scores.iter_mut().zip(&mut of_word) {
                *score += std::mem::take(gain);
            }
        }
        self.named_in(query)
            .for_each(|position| scores[position] += NAMED_BONUS);
        scores
    }

    /// The synonyms of `word`, the terms that start with it, and those that it starts with.
    fn related<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a Term> {
        // A longer number is another number, and pairs of characters overlap already.
        let has_forms =
            word.len() >= MIN_PREFIX && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let longer = (self
            .terms
            .range::<str, _>((Bound::Excluded(word), Bound::Unbounded)))
        .take_while(move |(term, _)| has_forms && term.starts_with(word))
        .take(MAX_COMPLETIONS)
        .map(|(_, term)| term);
        let shorter = (MIN_PREFIX..word.len())
            .filter(move |_| has_forms)
            .map(|end| &word[..end]);
        (shorter.chain(synonyms(word).map(|synonym| -> &str { synonym })))
            .filter_map(|term| self.terms.get(term))
            .chain(longer)
    }

    /// The operations whose names `query` spells out. A name of one word must be the whole query.
    fn named_in(&self, query: &str) -> impl Iterator<Item = usize> {
        (query.split(|character: char| !character.is_ascii_alphanumeric() && character != '_'))
            .filter(move |word| word.contains('_') || *word == query.trim())
            .filter_map(|name| self.positions_by_name.get(name).copied())
    }
}

fn highest(scores: &[f32], limit: usize, is_allowed: impl Fn(usize) -> bool) -> Vec<Hit> {
    let mut best = Vec::<Hit>::new();
    for (position, &score) in scores.iter().enumerate() {
        let worst = best.last().filter(|_| best.len() == limit);
        if score > worst.map_or(0.0, |hit| hit.score) && is_allowed(position) {
            let rank = best.partition_point(|hit| hit.score >= score);
            best.insert(rank, Hit { position, score });
            best.truncate(limit);
        }
    }
    best
}
