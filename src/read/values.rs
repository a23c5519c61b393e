//! The kinds of value that options and records are made of.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::json::{Document, Json, Kind, well_formed};

/// A string that is not empty, without the white space that comes with pasting.
pub struct Name(pub String);

/// A whole number, 1 or more. A plain `u64` takes 0 too.
#[derive(Clone, Copy)]
pub struct Count(pub u64);

/// Milliseconds, 1 or more.
#[derive(Clone, Copy)]
pub struct Duration(pub u64);

/// A number that is not negative, times 10^`POWER`.
#[derive(Clone, Copy)]
pub struct Amount<const POWER: i64>(pub u64);

/// A number that is not negative, as its text.
pub struct Number(pub String);

/// A string, as its JSON text.
pub struct RawString(pub String);

/// Any value, as its text. It is empty for a missing key.
pub struct RawJson(pub String);

/// An object's members, in order.
pub struct Members<T>(pub Vec<(String, T)>);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = |json: Json| Some(json.text().trim().to_owned()).filter(|name| !name.is_empty());
        checked(deserializer, "a string that is not empty", read).map(Self)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked(deserializer, "a whole number, 1 or more", |json| json.count().filter(|&count| count > 0))
            .map(Self)
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = |json: Json| json.decimal()?.scaled(0).filter(|&duration| duration > 0);
        checked(deserializer, "a number of milliseconds, 1 or more", read).map(Self)
    }
}

impl<'de, const POWER: i64> Deserialize<'de> for Amount<POWER> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked(deserializer, "a number, 0 or more", |json| json.decimal()?.scaled(POWER)).map(Self)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked(deserializer, "a number, 0 or more", |json| json.decimal()?.scaled(0).map(|_| json.to_json()))
            .map(Self)
    }
}

impl<'de> Deserialize<'de> for RawString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked(deserializer, "a string", |json| (json.kind() == Kind::String).then(|| json.raw().to_owned()))
            .map(Self)
    }
}

impl<'de> Deserialize<'de> for RawJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&str>::deserialize(deserializer).map(|json| Self(well_formed(json)))
    }
}

/// Reads a value by `read`. If that gives `None`, the error says that the value must be `what`.
pub fn checked<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    what: &str,
    read: fn(Json) -> Option<T>,
) -> Result<T, D::Error> {
    let json = <&str>::deserialize(deserializer)?;
    read(Document::trusted(json).root()).ok_or_else(|| Error::invalid_value(Unexpected::Other(json), &what))
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor(PhantomData))
    }
}

struct MembersVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for MembersVisitor<T> {
    type Value = Members<T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Members<T>, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = object.next_entry()? {
            members.push(member);
        }
        Ok(Members(members))
    }
}
