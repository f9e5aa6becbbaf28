//! Declares a stored type together with its conversions to and from the model's.

use crate::base::{text::Text, time::Millis};
use alloc::{
    boxed::Box,
    collections::{BTreeMap, VecDeque},
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::time::Duration;

/// A type that is the stored form of `Model`.
pub trait Stores<Model> {
    fn store(model: &Model) -> Self;
    fn load(self) -> Model;
}

/// A JSON object. Each line is a key, the model's field, and the stored type of its value.
///
/// An `optional` key is left out while its value is the default, so a later release can add one. The `unstored` fields
/// start from their defaults. `upgrade` names a function that completes what an earlier release stored.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        $stored:ident for $model:path;
        $(required { $($key:literal $field:ident: $type:ty),* $(,)? })?
        $(optional { $($optional_key:literal $optional:ident: $optional_type:ty),* $(,)? })?
        $(unstored { $($unstored:ident),* $(,)? })?
        $(upgrade $upgrade:ident)?
    ) => {
        $(#[$attribute])*
        #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $stored {
            $($(#[serde(rename = $key)] $field: $type,)*)?
            $($(
                #[serde(rename = $optional_key, default, skip_serializing_if = "super::mapping::is_default")]
                $optional: $optional_type,
            )*)?
        }

        impl super::Stores<$model> for $stored {
            fn store(model: &$model) -> Self {
                Self {
                    $($($field: super::Stores::store(&model.$field),)*)?
                    $($($optional: super::Stores::store(&model.$optional),)*)?
                }
            }

            fn load(self) -> $model {
                type Model = $model;
                $($upgrade)?(Model {
                    $($($field: super::Stores::load(self.$field),)*)?
                    $($($optional: super::Stores::load(self.$optional),)*)?
                    $($($unstored: Default::default(),)*)?
                })
            }
        }
    };
}

/// One of several words, each with or without data. Each line is the word and the model's variant.
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $stored:ident for $model:ty {
            $(
                $(#[$variant_attribute:meta])*
                $word:literal $variant:ident
                $(($($value:ident: $value_type:ty),*))?
                $({ $($key:literal $field:ident: $field_type:ty),* })?
            ),* $(,)?
        }
        $(unstored { $($unstored:ident),* } as $stand_in:ident)?
    ) => {
        #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub enum $stored {$(
            $(#[$variant_attribute])*
            #[serde(rename = $word)]
            $variant $(($($value_type),*))? $({ $(#[serde(rename = $key)] $field: $field_type),* })?,
        )*}

        impl super::Stores<$model> for $stored {
            fn store(model: &$model) -> Self {
                type Model = $model;
                match model {
                    $(Model::$variant $(($($value),*))? $({ $($field),* })? => Self::$variant
                        $(($(super::Stores::store($value)),*))? $({ $($field: super::Stores::store($field)),* })?,)*
                    $($(Model::$unstored { .. })|* => Self::$stand_in,)?
                }
            }

            fn load(self) -> $model {
                type Model = $model;
                match self {
                    $(Self::$variant $(($($value),*))? $({ $($field),* })? => Model::$variant
                        $(($(super::Stores::load($value)),*))? $({ $($field: super::Stores::load($field)),* })?,)*
                }
            }
        }
    };
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The types whose JSON has none of the model's names in it.
macro_rules! stored_as_they_are {
    ($($plain:ty),*) => {$(
        impl Stores<$plain> for $plain {
            fn store(model: &$plain) -> Self {
                model.clone()
            }

            fn load(self) -> $plain {
                self
            }
        }
    )*};
}

stored_as_they_are!(bool, u8, u32, u64, usize, f32, f64, String, Text, Millis, Duration, Arc<[(Text, Text)]>);

impl<M, S: Stores<M>> Stores<Option<M>> for Option<S> {
    fn store(model: &Option<M>) -> Self {
        model.as_ref().map(S::store)
    }

    fn load(self) -> Option<M> {
        self.map(S::load)
    }
}

impl<M, S: Stores<M>> Stores<Box<M>> for Box<S> {
    fn store(model: &Box<M>) -> Self {
        Self::new(S::store(model))
    }

    fn load(self) -> Box<M> {
        Box::new(S::load(*self))
    }
}

impl<M, S: Stores<M>> Stores<Arc<M>> for Box<S> {
    fn store(model: &Arc<M>) -> Self {
        Self::new(S::store(model))
    }

    fn load(self) -> Arc<M> {
        Arc::new(S::load(*self))
    }
}

impl<M, S: Stores<M>> Stores<Vec<M>> for Vec<S> {
    fn store(model: &Vec<M>) -> Self {
        model.iter().map(S::store).collect()
    }

    fn load(self) -> Vec<M> {
        self.into_iter().map(S::load).collect()
    }
}

impl<M, S: Stores<M>> Stores<VecDeque<M>> for Vec<S> {
    fn store(model: &VecDeque<M>) -> Self {
        model.iter().map(S::store).collect()
    }

    fn load(self) -> VecDeque<M> {
        self.into_iter().map(S::load).collect()
    }
}

impl<K: Clone + Ord, M, S: Stores<M>> Stores<BTreeMap<K, M>> for BTreeMap<K, S> {
    fn store(model: &BTreeMap<K, M>) -> Self {
        model.iter().map(|(key, value)| (key.clone(), S::store(value))).collect()
    }

    fn load(self) -> BTreeMap<K, M> {
        self.into_iter().map(|(key, value)| (key, value.load())).collect()
    }
}

impl<M, N, S: Stores<M>, T: Stores<N>> Stores<(M, N)> for (S, T) {
    fn store((first, second): &(M, N)) -> Self {
        (S::store(first), T::store(second))
    }

    fn load(self) -> (M, N) {
        (self.0.load(), self.1.load())
    }
}
