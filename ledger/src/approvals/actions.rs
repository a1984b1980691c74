//! One tenant's actions, for its people to list, read and decide.

use std::sync::Arc;

use toolroute::agent::{Action, ActionState, EventKind};

use super::decision::Decision;
use crate::record::action::StoredAction;
use crate::record::audit::OperationRecord;
use crate::record::effect::Twin;
use crate::record::entry::{Entry, Kind};
use crate::record::time::milliseconds;
use crate::shared::Shared;
use crate::store::backlog::{self, Among, Search};
use crate::store::database::Transaction;
use crate::store::{actions, effects, history, operations};
use crate::{Error, ErrorKind};

/// A page is short, because each action comes with its arguments.
const PAGE: usize = 25;

/// One page of a list of actions, newest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionPage {
    /// The actions on this page.
    pub actions: Vec<Action>,
    /// Where the next page starts, if there are more.
    pub next_cursor: Option<String>,
    #[cfg_attr(not(feature = "console"), expect(dead_code))]
    pub(crate) previous_cursor: Option<String>,
}

/// One tenant's actions, from [`Ledger::actions`](crate::Ledger::actions). It never shows another's.
///
/// Unlike the audit, **an action holds its private values in the clear**, for the approver.
#[derive(Clone, Debug)]
pub struct Actions {
    pub(crate) shared: Arc<Shared>,
    pub(crate) tenant: String,
}

/// What a person needs to know before they settle an operation, or allow its repeat.
#[cfg_attr(not(feature = "console"), expect(dead_code))]
pub(crate) struct Repeats {
    /// The number of the latest attempt that ran.
    pub holder: i64,
    /// How often a person has allowed a repeat of this operation, or of a twin that refuses duplicates.
    pub allowances: i64,
    pub refuses_duplicates: bool,
    /// The operation with this effect, perhaps this one, that has a live allowance.
    pub allowed: Option<Twin>,
}

impl Actions {
    /// The action with this id, if it is the tenant's.
    pub async fn get(&self, id: &str) -> Result<Option<Action>, Error> {
        let action = self.shared.action(id).await?;
        Ok(action.filter(|action| action.proposal().principal.tenant() == self.tenant))
    }

    /// A page of the actions that wait for a decision.
    pub async fn pending(&self, cursor: Option<&str>) -> Result<ActionPage, Error> {
        self.search(
            &Search {
                among: Among::Pending,
                after: cursor,
                ..Search::default()
            },
            PAGE,
        )
        .await
    }

    /// A page of all actions.
    pub async fn list(&self, cursor: Option<&str>) -> Result<ActionPage, Error> {
        self.search(
            &Search {
                after: cursor,
                ..Search::default()
            },
            PAGE,
        )
        .await
    }

    /// Lets a pending action run once, until the grant expires. It runs nothing: its caller repeats the call.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] for another tenant's action, and [`ErrorKind::Conflict`] unless it is pending.
    pub async fn grant(&self, id: &str, decision: &Decision) -> Result<Action, Error> {
        let granted = |action: &StoredAction| {
            (action.state() == ActionState::Pending).then(|| EventKind::Granted {
                person: decision.person.clone(),
                interface: decision.interface.clone(),
                expires: action.now + decision.valid_for,
            })
        };
        self.decide(id, decision, &granted).await
    }

    /// Refuses a pending action, or withdraws a grant that has had no effect.
    ///
    /// # Errors
    ///
    /// As for [`grant`](Self::grant).
    pub async fn refuse(&self, id: &str, decision: &Decision) -> Result<Action, Error> {
        let refused = |action: &StoredAction| {
            action.is_open().then(|| EventKind::Refused {
                person: decision.person.clone(),
                interface: decision.interface.clone(),
            })
        };
        self.decide(id, decision, &refused).await
    }

    /// Lets one call run that this operation would otherwise hold up, or refuse as a duplicate.
    ///
    /// The allowance lasts as long as a grant would. An effect has one allowance at a time, so this
    /// replaces any other. The call needs its own approval if the catalog asks for one, and a key
    /// that this operation did not run under. The audit names the person on both operations.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] for another tenant's operation, and [`ErrorKind::Conflict`] for
    /// one that stands in no call's way.
    pub async fn allow_repeat(&self, operation_id: &str, decision: &Decision) -> Result<(), Error> {
        self.allow_repeat_after(None, operation_id, decision).await
    }

    /// Takes back the unused allowance of a repeat of this operation's effect.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] for another tenant's operation, and [`ErrorKind::Conflict`] if there is no such allowance.
    pub async fn withdraw_repeat(
        &self,
        operation_id: &str,
        decision: &Decision,
    ) -> Result<(), Error> {
        decision.check()?;
        let database = &self.shared.database;
        let (mut transaction, _) =
            operations::begin(database, operation_id, Some(&self.tenant)).await?;
        let withdrawing = async {
            let allowed = self
                .repeats_in(&mut transaction, operation_id, true)
                .await?
                .allowed;
            let message = "this effect has no allowance that is still unused";
            let twin = allowed.ok_or(Error::new(ErrorKind::Conflict, message))?;
            set_allowance(&mut transaction, &twin.id, decision, Kind::RepeatWithdrawn).await
        };
        database.limited(withdrawing).await?;
        transaction.commit().await
    }

    /// The operation under this action's key, once any channel has sent that key.
    ///
    /// Its `approval` says whether it was the grant that ran it.
    pub async fn operation_of(&self, action_id: &str) -> Result<Option<OperationRecord>, Error> {
        match self.stored(action_id).await? {
            Some(action) => {
                history::by_key_digest(
                    &self.shared.database,
                    Some(&self.tenant),
                    &action.key_digest,
                )
                .await
            }
            None => Ok(None),
        }
    }

    /// The action that made this operation's key, if one did.
    pub async fn of_operation(&self, operation_id: &str) -> Result<Option<Action>, Error> {
        let database = &self.shared.database;
        let finding = async {
            actions::id_for_operation(&mut database.snapshot().await?, operation_id).await
        };
        match database.limited(finding).await? {
            Some(id) => self.get(&id).await,
            None => Ok(None),
        }
    }

    async fn stored(&self, id: &str) -> Result<Option<StoredAction>, Error> {
        let database = &self.shared.database;
        let action =
            database.limited(async { actions::find(&mut database.snapshot().await?, id).await });
        Ok(action
            .await?
            .filter(|action| action.proposal.principal.tenant() == self.tenant))
    }

    pub(crate) async fn search(
        &self,
        search: &Search<'_>,
        limit: usize,
    ) -> Result<ActionPage, Error> {
        let database = &self.shared.database;
        let finding = async {
            backlog::search(
                &mut database.snapshot().await?,
                &self.tenant,
                search,
                limit + 1,
            )
            .await
        };
        let mut ids = database.limited(finding).await?;
        let has_more = ids.len() > limit;
        ids.truncate(limit);
        let (has_newer, has_older) = match search.before {
            Some(_) => {
                ids.reverse();
                (has_more, true)
            }
            None => (search.after.is_some(), has_more),
        };
        let mut actions = Vec::new();
        for id in &ids {
            actions.extend(self.get(id).await?);
        }
        Ok(ActionPage {
            actions,
            next_cursor: ids.last().filter(|_| has_older).cloned(),
            previous_cursor: ids.first().filter(|_| has_newer).cloned(),
        })
    }

    /// `event_for` gives nothing if the action cannot take the decision.
    async fn decide(
        &self,
        id: &str,
        decision: &Decision,
        event_for: &(impl Fn(&StoredAction) -> Option<EventKind> + Sync),
    ) -> Result<Action, Error> {
        decision.check()?;
        let decide = |mut transaction: Transaction| async move {
            let action = actions::lock(&mut transaction, id).await?;
            let action = action.filter(|action| action.proposal.principal.tenant() == self.tenant);
            let mut action = action.ok_or_else(|| Error::no_such("action"))?;
            let Some(event) = event_for(&action) else {
                let state = format!("{:?}", action.state()).to_lowercase();
                return Err(Error::new(
                    ErrorKind::Conflict,
                    format!("the action is `{state}`, and cannot take this decision"),
                ));
            };
            actions::append(&mut transaction, &mut action, event).await?;
            if let Some(seen) = &decision.seen {
                actions::keep_seen(&mut transaction, id, seen).await?;
            }
            let tool = self.shared.tool(&action.proposal.operation);
            let decided = actions::with_history(&mut transaction, action, tool.as_slice()).await?;
            transaction.commit().await.map(|()| decided)
        };
        self.shared.database.in_turn(id, None, decide).await
    }

    /// If `earlier` is set and is not the number of allowances so far, another has come first, and this adds none.
    pub(crate) async fn allow_repeat_after(
        &self,
        earlier: Option<i64>,
        operation_id: &str,
        decision: &Decision,
    ) -> Result<(), Error> {
        decision.check()?;
        let database = &self.shared.database;
        let (mut transaction, _) =
            operations::begin(database, operation_id, Some(&self.tenant)).await?;
        let allowing = async {
            let repeats = self
                .repeats_in(&mut transaction, operation_id, true)
                .await?;
            if earlier.is_some_and(|earlier| earlier != repeats.allowances) {
                return Ok(());
            }
            if !repeats.refuses_duplicates {
                let message = "this operation refuses no duplicate, so a repeat needs no allowance";
                return Err(Error::new(ErrorKind::Conflict, message));
            }
            if let Some(twin) = repeats.allowed.filter(|twin| twin.id != operation_id) {
                set_allowance(&mut transaction, &twin.id, decision, Kind::RepeatWithdrawn).await?;
            }
            set_allowance(
                &mut transaction,
                operation_id,
                decision,
                Kind::RepeatAllowed,
            )
            .await
        };
        database.limited(allowing).await?;
        transaction.commit().await
    }

    async fn repeats_in(
        &self,
        transaction: &mut Transaction,
        operation_id: &str,
        locks: bool,
    ) -> Result<Repeats, Error> {
        let (holder, mut allowances) =
            effects::counters(transaction, &self.tenant, operation_id).await?;
        let mut twins = Vec::new();
        if let Some(effect) = effects::of_operation(transaction, operation_id).await? {
            if locks {
                transaction.lock(&[&effect.digest]).await?;
            }
            twins = effects::twins(transaction, &effect).await?;
        }
        twins.retain(|twin| twin.refuses_duplicates);
        for twin in twins.iter().filter(|twin| twin.id != operation_id) {
            allowances += effects::counters(transaction, &self.tenant, &twin.id)
                .await?
                .1;
        }
        Ok(Repeats {
            holder,
            allowances,
            refuses_duplicates: twins.iter().any(|twin| twin.id == operation_id),
            allowed: twins.into_iter().find(|twin| twin.allowance.is_some()),
        })
    }
}

/// What only the console asks.
#[cfg(feature = "console")]
impl Actions {
    pub(crate) async fn repeats(&self, operation_id: &str) -> Result<Repeats, Error> {
        let database = &self.shared.database;
        database
            .limited(async {
                self.repeats_in(&mut database.snapshot().await?, operation_id, false)
                    .await
            })
            .await
    }

    /// The digests of calls like this action's, and the operations that could keep it from running,
    /// oldest first. `None` once its arguments are deleted.
    pub(crate) async fn alike(
        &self,
        action_id: &str,
        tool: toolroute::Operation,
    ) -> Result<Option<(crate::record::effect::Likeness, Vec<Twin>)>, Error> {
        use crate::record::action::Origin;
        use crate::record::digest::call_digest;
        use crate::record::effect::{Effect, Likeness};

        let Some(StoredAction {
            proposal,
            key_ids,
            origin,
            ..
        }) = self.stored(action_id).await?
        else {
            return Ok(None);
        };
        let repeated_at = (origin == Origin::HostsRepeat).then_some(proposal.at);
        // The arguments can be megabytes.
        let digesting = tokio::task::spawn_blocking(move || {
            let (caller, arguments) = (&proposal.principal, proposal.arguments.as_deref()?);
            let request = proposal.request.as_deref().unwrap_or_default();
            let likeness = Likeness::of(tool, caller, arguments, request, &key_ids);
            let effect = match Effect::listed(
                tool,
                caller.tenant(),
                toolroute_model::json::Json::assume(arguments),
            ) {
                Some(listed) => Effect { key_ids, ..listed },
                None => {
                    let caller = crate::Caller::new(caller.tenant(), caller.id());
                    Effect::of_call(&call_digest(&caller, tool.name(), arguments, request))
                }
            };
            Some((likeness, effect))
        });
        let Some((mut likeness, effect)) = digesting.await.map_err(|_| Error::damaged())? else {
            return Ok(None);
        };
        let database = &self.shared.database;
        // The agent's proposal also has the arguments of an opaque body, which the stored digest leaves out.
        likeness.exact = actions::likeness(database, action_id)
            .await?
            .unwrap_or(likeness.exact);
        let mut twins = database
            .limited(async { effects::twins(&mut database.snapshot().await?, &effect).await })
            .await?;
        // The host's `repeat` overrides the doubt about earlier runs.
        twins.retain(|twin| !twin.state.is_unsettled() || Some(twin.began.into()) > repeated_at);
        Ok(Some((likeness, twins)))
    }
}

/// Gives or takes back an allowance, as `kind` says, and adds that to the operation's journal.
async fn set_allowance(
    transaction: &mut Transaction,
    id: &str,
    decision: &Decision,
    kind: Kind,
) -> Result<(), Error> {
    let mut operation = operations::by_id(transaction, id).await?;
    let until = transaction.now + milliseconds(decision.valid_for);
    let allowance = (kind == Kind::RepeatAllowed).then_some((decision.person.as_str(), until));
    effects::set_allowance(transaction, id, allowance).await?;
    operation.append_to_latest(
        kind,
        &Entry {
            actor: Some(&decision.person),
            ..Entry::default()
        },
    );
    operations::save(transaction, &mut operation).await
}
