//! The JSON in which inputs and the monitor are kept on disk.
//!
//! Each stored type names its keys and words as strings, beside the field or variant that they stand for. So the model
//! can be renamed and rearranged freely, and a field that is added to it does not compile until it is listed here.
//! A string or a type that has been released never changes: `tests/stored/` holds what each release wrote.

#[macro_use]
mod mapping;

mod checkpoint;
mod inputs;
mod usage;

use super::{
    event::Route, input::Input, monitor::Monitor, process::Process, self_report::Status, usage::Usage, vitals::Vitals,
};
use mapping::Stores;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Makes the stored form the only JSON that a type has.
macro_rules! serialised_as {
    ($($model:ty => $stored:ty,)*) => {$(
        impl Serialize for $model {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$stored>::store(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $model {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$stored>::deserialize(deserializer).map(Stores::load)
            }
        }
    )*};
}

serialised_as! {
    Input => inputs::Input,
    Monitor => checkpoint::Monitor,
    Process => inputs::Process,
    Route => inputs::Route,
    Status => inputs::Status,
    Vitals => inputs::Vitals,
    Usage => usage::Usage,
}
