//! What the host asks of an agent.

use crate::model::dialect::Dialect;

pub trait Agent: Sync {
    fn dialect(&self) -> &'static Dialect;
}
