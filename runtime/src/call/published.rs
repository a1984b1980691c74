//! What a model reads of an operation, where that depends on the channel.

use toolroute_model::definition::{OPERATION_KEY, OperationDefinition};
use toolroute_model::publish;
use toolroute_model::schema::Types;

use super::invocation::Channel;

pub(crate) fn description(operation: &OperationDefinition, channel: Channel) -> String {
    let mut description = publish::description(operation);
    if channel == Channel::Agent && operation.approval.asks_a_person() {
        description.push_str(" A call runs only after a person approves it.");
    }
    description
}

/// The agent makes each operation key itself, so its model is not asked for one.
pub(crate) fn input_schema(
    types: &Types,
    operation: &OperationDefinition,
    channel: Channel,
) -> String {
    let mut input = operation.input.clone();
    if channel == Channel::Agent && operation.idempotency.takes_key() {
        input.properties.shift_remove(OPERATION_KEY);
    }
    publish::input_schema(types, operation, &input)
}
